#include "check/twin/probe.h"

/* The parentheses keep a value with commas in it as one argument. */
void write_probe(const text *reply, text *code) {
    clt_print(code, "#define CK_QUOTE(x) #x\n#define CK_EXPAND(x) CK_QUOTE(x)\n__constant char "
                    "ck_text[] = \"\"\n");
    EACH_PART(at, reply) {
        if (*at == REPLY_QUESTION && strcmp(at + 1, GENERIC_PROBE) != 0)
            clt_print(code,
                      "#ifdef %s\n\"%s=\" CK_EXPAND((%s)) \"\\n\"\n#else\n\"%s\\n\"\n#endif\n",
                      at + 1, at + 1, at + 1, at + 1);
    }
    clt_print(
        code,
        ";\n__kernel void ck_probe(__global char *out) {\nint *any = 0;\n"
        "out[0] = __builtin_types_compatible_p(__typeof__(any), __private int *) ? '0' : '1';\n"
        "for (uint i = 0; i < sizeof ck_text && i + 2 < %d; i++) out[i + 1] = ck_text[i];\n}\n",
        PROBE_ROOM);
}

void take_answers(const char *output, text *answers) {
    if (!*output) return;
    clt_print(answers, "%c" GENERIC_PROBE "=%c%c", REQUEST_MACRO, *output, '\0');
    for (const char *line = output + 1, *end; (end = strchr(line, '\n')); line = end + 1) {
        int name = (int)strcspn(line, "=\n"), value = (int)(end - line) - name - 3;
        clt_print(answers, "%c%.*s", REQUEST_MACRO, name, line);
        if (value >= 0) clt_print(answers, "=%.*s", value, line + name + 2);
        clt_append(answers, "", 1);
    }
}
