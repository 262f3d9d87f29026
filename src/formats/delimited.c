/* Three steps: find where the numbers start; survey them, which settles the decimal mark and the
 * type; then convert them. Nothing that could be data is dropped on a guess. */
#include "formats/delimited.h"

#include "base/sizes.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_HEADING_LINES = 1000, SHOWN_BYTES = 40 };

static bool is_empty(slice s) {
    return s.begin == s.end;
}

/* How spreadsheets and statistics programs write a missing value: #DIV/0!, #N/A, NA. */
static bool is_placeholder(slice cell) {
    static const char *const words[] = {"na", "n/a", "null", "none", "-", "?"};
    size_t length = (size_t)(cell.end - cell.begin), capitals = 1;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (clt_is_word_nocase(cell.begin, length, words[i])) return true;
    while (capitals < length &&
           (isupper((unsigned char)cell.begin[capitals]) || strchr("/0!?", cell.begin[capitals])))
        capitals++;
    return capitals > 2 && *cell.begin == '#' &&
           (capitals == length || strchr(",;\t", cell.begin[capitals]) ||
            !isupper((unsigned char)cell.begin[capitals - 1]));
}

static bool has_no_cells(slice line) {
    line = trim(line);
    if (!is_empty(line) && (*line.begin == '#' || *line.begin == '`') && !is_placeholder(line))
        return true;
    while (!is_empty(line) && strchr(",;\t\"", *line.begin))
        line = trim((slice){line.begin + 1, line.end});
    return is_empty(line);
}

static bool next_filled_line(delimited *d, slice *line) {
    while (next_line(&d->lines, line))
        if (d->lines.number >= d->first_line && !has_no_cells(*line)) return true;
    return false;
}

typedef struct {
    size_t line;
    char separator;
    size_t leading, cells; /* empty cells at the start; cells up to the last that is filled */
    size_t places;         /* all cells */
    size_t numeric, words;
    bool starts_with_word;
} line_shape;

static line_shape shape_of(const delimited *d, slice line, char separator) {
    line_shape shape = {.line = d->lines.number, .separator = separator};
    slice cell;
    for (size_t index = 0; next_cell(&line, separator, &cell); index++) {
        shape.places++;
        if (is_empty(cell)) continue;
        number value;
        bool is_number = parse_number(cell, '.', &value) || parse_number(cell, ',', &value);
        if (!shape.cells) shape.leading = index, shape.starts_with_word = !is_number;
        shape.cells = index + 1;
        shape.words += !is_number;
        shape.numeric += is_number || isdigit((unsigned char)*cell.begin) || is_placeholder(cell);
    }
    return shape;
}

static void start_at(delimited *d, line_shape data, line_shape header) {
    d->first_line = data.line;
    d->separator = data.separator;
    /* pandas and R save row labels under an empty heading. */
    d->has_labels = header.leading == 1 && !data.leading && header.cells == data.cells;
    d->skipped_cells = d->has_labels ? 1 : data.leading;
    d->columns = data.cells - d->skipped_cells;
}

static char choose_separator(const delimited *d, slice line, char declared, line_shape header) {
    if (declared) return declared;
    char own = separator_of(line, d->decimal == ',');
    /* A lone cell has no separator to show. Under a heading that has one, "1,5" is one number. */
    bool heading_decides =
        (header.separator == ';' || header.separator == '\t') && header.cells == 1;
    if (heading_decides && (!own || own == ',')) return header.separator;
    if (own) return own;
    return d->decimal == ',' ? ';' : ',';
}

/* Titles and headings are passed over. But a line as wide as the data that has numbers in it is
 * taken for data with a mistake, which the survey then reports. */
static bool find_data(delimited *d) {
    line_shape header = {0}, doubtful = {0};
    char declared = 0;
    slice line;
    for (size_t seen = 0; seen < MOST_HEADING_LINES && next_filled_line(d, &line); seen++) {
        if (line.end - line.begin == 5 && memcmp(line.begin, "sep=", 4) == 0) {
            declared = line.begin[4];
            continue;
        }
        line_shape shape = shape_of(d, line, choose_separator(d, line, declared, header));
        bool labelled = header.leading == 1 && header.cells == shape.cells && !shape.leading &&
                        shape.starts_with_word && shape.words == 1;
        if (!shape.words && shape.cells < header.cells && shape.places >= header.cells)
            return complain(
                d->lines.in->complaint,
                "line %zu has %zu values, but the heading on line %zu names %zu columns",
                shape.line, shape.cells, header.line, header.cells);
        if (!shape.words || labelled) {
            bool is_data = doubtful.cells == shape.cells &&
                           (doubtful.separator == shape.separator || shape.cells == 1);
            start_at(d, is_data ? doubtful : shape, is_data ? (line_shape){0} : header);
            return true;
        }
        if (!shape.numeric)
            header = shape;
        else if (doubtful.cells != shape.cells)
            doubtful = shape;
    }
    if (doubtful.line) start_at(d, doubtful, (line_shape){0});
    return doubtful.line || complain(d->lines.in->complaint, "there is no row of numbers in it");
}

/* Appends `"cell" <what>`, after its place. */
static void describe_cell(const delimited *d, size_t column, slice cell, const char *what,
                          text *to) {
    size_t length = (size_t)(cell.end - cell.begin);
    clt_print(to, "row %zu", d->row + 1);
    if (d->lines.number != d->row + 1) clt_print(to, " (line %zu)", d->lines.number);
    clt_print(to, ", column %zu: \"", column + 1);
    clt_append_printable(to, cell.begin, min_size(length, SHOWN_BYTES));
    clt_print(to, "%s\" %s", length > SHOWN_BYTES ? "..." : "", what);
}

static bool refuse_cell(const delimited *d, size_t column, slice cell, const char *what) {
    text why = {0};
    describe_cell(d, column, cell, what, &why);
    complain(d->lines.in->complaint, "%s", clt_string(&why));
    clt_text_free(&why);
    return false;
}

typedef bool cell_visitor(delimited *d, size_t column, slice cell, void *context);

static bool visit_row(delimited *d, slice line, cell_visitor *visit, void *context) {
    size_t filled = 0;
    slice cell;
    for (size_t index = 0; next_cell(&line, d->separator, &cell); index++) {
        if (is_empty(cell) || (index == 0 && d->has_labels)) continue;
        if (index < d->skipped_cells)
            return refuse_cell(
                d, index, cell,
                "has an empty cell above it in row 1, but every cell needs a number");
        if (index != d->skipped_cells + filled && filled < d->columns)
            return refuse_cell(d, d->skipped_cells + filled, (slice){cell.begin, cell.begin},
                               "is empty, but every cell needs a number");
        if (filled++ < d->columns && !visit(d, index, cell, context)) return false;
    }
    if (filled != d->columns)
        return complain(d->lines.in->complaint,
                        "row %zu (line %zu) has %zu value%s, but row 1 has %zu", d->row + 1,
                        d->lines.number, filled, clt_plural(filled), d->columns);
    d->row++;
    return true;
}

/* What the cells so far mean with a decimal point, [0], and with a decimal comma, [1]. */
typedef struct {
    bool possible[2], fractional[2];
    text ambiguity; /* the first cell that both read, differently */
    char ambiguous_mark;
} survey;

static bool is_fractional(number value) {
    return value.kind == NUMBER_FLOAT && (value.f != floor(value.f) || fabs(value.f) > INT32_MAX);
}

static bool survey_cell(delimited *d, size_t column, slice cell, void *context) {
    survey *s = context;
    size_t length = (size_t)(cell.end - cell.begin);
    bool has_point = memchr(cell.begin, '.', length), has_comma = memchr(cell.begin, ',', length);
    number values[2] = {{NUMBER_INT, .i = 0}, {NUMBER_INT, .i = 0}};
    bool was_settled = s->possible[0] != s->possible[1];
    s->possible[0] = s->possible[0] && parse_number(cell, '.', &values[0]);
    if (s->possible[0] && !has_point && !has_comma)
        values[1] = values[0];
    else
        s->possible[1] = s->possible[1] && parse_number(cell, ',', &values[1]);
    if (!s->possible[0] && !s->possible[1]) {
        bool other_mark =
            was_settled && (parse_number(cell, '.', values) || parse_number(cell, ',', values));
        return refuse_cell(d, column, cell,
                           other_mark ? "does not have the decimal mark of the rest"
                                      : "is not a number");
    }
    for (size_t i = 0; i < 2; i++)
        s->fractional[i] |= s->possible[i] && is_fractional(values[i]);
    if (s->possible[0] && s->possible[1] && (has_point || has_comma) && !s->ambiguous_mark) {
        s->ambiguous_mark = has_point ? '.' : ',';
        describe_cell(d, column, cell, "could be a fraction or a number of thousands",
                      &s->ambiguity);
    }
    return true;
}

/* Where no cell decides, a mark is decimal if it is the one that goes with the separator. */
static bool settle_decimal(delimited *d, const survey *s) {
    d->decimal = s->possible[0] ? '.' : ',';
    if (!s->possible[0] || !s->possible[1] || !s->ambiguous_mark) return true;
    d->decimal = d->separator == ';' ? ',' : '.';
    return s->ambiguous_mark == d->decimal ||
           complain(d->lines.in->complaint,
                    "%s: say which mark is decimal, with --decimal point or --decimal comma",
                    clt_string(&s->ambiguity));
}

bool open_delimited(delimited *d, input *in, char decimal, layout *l) {
    *d = (delimited){.lines.in = in, .decimal = decimal};
    if (!rewind_lines(&d->lines) || !find_data(d) || !rewind_lines(&d->lines)) return false;
    survey s = {.possible = {decimal != ',', decimal != '.'}};
    slice line;
    while (next_filled_line(d, &line) && visit_row(d, line, survey_cell, &s)) {
    }
    bool whole = !in->complaint->error.length && settle_decimal(d, &s);
    *l = matrix_layout(s.fractional[d->decimal == ','] ? CLEAT_F32 : CLEAT_I32, d->row, d->columns);
    clt_text_free(&s.ambiguity);
    d->row = 0;
    return whole && rewind_lines(&d->lines);
}

typedef struct {
    cleat_type type;
    char *to;
} destination;

static bool store_cell(delimited *d, size_t column, slice cell, void *context) {
    destination *out = context;
    if (!out->to) return true;
    number value;
    if (!parse_number(cell, d->decimal, &value) || !clt_store_nearest(out->type, out->to, value)) {
        char what[64];
        snprintf(what, sizeof what, "does not fit %s", cleat_type_name(out->type));
        return refuse_cell(d, column, cell, what);
    }
    out->to += cleat_type_size(out->type);
    return true;
}

bool read_delimited(delimited *d, cleat_type type, void *to, size_t rows) {
    destination out = {type, to};
    slice line;
    for (size_t i = 0; i < rows; i++)
        if (!next_filled_line(d, &line) || !visit_row(d, line, store_cell, &out))
            return complain(d->lines.in->complaint, "the file changed while it was read");
    return true;
}

void print_delimited(text *to, const layout *l, char separator, const void *values, size_t first,
                     size_t count) {
    size_t columns = layout_columns(l), size = cleat_type_size(l->type);
    for (size_t i = 0; i < count; i++) {
        label digits =
            clt_number_label(clt_load(l->type, (const char *)values + i * size), l->type);
        size_t length = strlen(digits.s);
        digits.s[length] = (char)((first + i + 1) % columns ? separator : '\n');
        clt_append(to, digits.s, length + 1);
    }
}
