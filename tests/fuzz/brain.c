// Any bytes as a brain file. One that compiles must run, and so must the source that a save holds.
#include "fuzz.h"
#include "mutator.h"
#include "json/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cw_arena arena = {0};
    cw_error error;
    cw_brain_report report = {0};
    const char *text = (const char *)data;
    const cJSON *json = cw_json_parse(&arena, text, size, (cw_json_options){.file = true}, &error);
    const cw_brain *brain = json ? cw_brain_check(json, NULL, &report) : NULL;
    cw_arena_free(&arena);
    if (brain) {
        const cw_brain *again = cw_brain_compile_text(brain->source, NULL, &error);
        require(again, "a brain's source compiles");
        require(simulate(brain, false) == simulate(again, true), "its source behaves as it does");
        cw_brain_release(again);
        cw_brain_release(brain);
    } else if (json) {
        require(report.errors.count, "a refusal has a cause");
        cw_json_locate(text, size, &report.errors.items[0].error);
        require(report.errors.items[0].error.line, "a refusal has a place");
    }
    cw_brain_report_free(&report);
    return 0;
}
