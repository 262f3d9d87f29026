/* A file of suppressions, which are then matched with a finding. */
#include "fuzz.h"

#include "check/report/suppressions.h"

void fuzz(feed in) {
    text contents = take_text(&in, REST), why = {0};
    put_file("suppressions", &contents);
    json_t *list = json_array();
    json_t *finding = json_pack("{ss s{ss ss} s{ss} s[{ss}]}", "rule", "leak", "kernel", "name",
                                "blur", "file", "/a b/k.cl", "host", "file", "/src/host.c", "stack",
                                "module", "/lib/libfft.so.1");
    REQUIRE(read_suppressions(list, "suppressions", &why) == !why.length && is_printable(&why));
    REQUIRE(!is_suppressed(list, finding) || json_array_size(list));
    json_decref(finding);
    json_decref(list);
    clt_text_free(&contents);
    clt_text_free(&why);
}
