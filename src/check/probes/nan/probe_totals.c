/* A sum that has become an infinity or a NaN never becomes finite again. So a speculative run need
 * not test a variable that its loop only adds to, until the loop has ended:
 *
 *     for (; k < n; k++) total += a[k] * b[k];
 *     if (total is not finite) ...the run is suspect, and the checked one finds the birth... */
#include "check/probes/nan/probe.h"

static bool has_term(const node *sum, const node *place) {
    sum = bare(sum);
    if (strcmp(text_of(sum), text_of(place)) == 0) return true;
    if (sum->kind == CALL)
        return sum->builtin && is_word(sum, "fma mad") && has_term(sum->last, place);
    if (sum->kind != BINARY || !is_word(sum, "+ -")) return false;
    return has_term(sum->first, place) || has_term(sum->last, place);
}

static bool adds_to_target(const node *update) {
    if (update->kind == STEP || is_word(update, "+= -=")) return true;
    const node *place = bare(update->first);
    return is_word(update, "=") && is_pure(place) && is_pure(update->last) &&
           has_term(update->last, place);
}

static bool only_adds_to(const node *n, const symbol *s) {
    if (is_update(n) && holder_of(n->first) == s && !adds_to_target(n)) return false;
    EACH_CHILD(child, n) if (!only_adds_to(child, s)) return false;
    return true;
}

bool is_total(const builder *b, const symbol *s) {
    if (!b->speculated_variables) return false;
    EACH(symbol, changed, *b->speculated_variables) {
        if (changed == s)
            return is_checked_float(element_behind(b->program, s)) &&
                   only_adds_to(b->proven_loop, s);
    }
    return false;
}

bool is_new_total(const builder *b, const node *formula) {
    const node *update = formula->kind == ASSIGNMENT ? formula : user_of(formula);
    if (update->kind != ASSIGNMENT || (update != formula && !is_word(update, "="))) return false;
    return is_total(b, holder_of(update->first));
}
