// Any text as a statement, a condition and a goal. Batches must agree with the scalar interpreter.
#include "fuzz.h"
#include "json/writer.h"

static const char opening[] =
    "{\"name\":\"fuzz\",\"think\":{\"every\":0},"
    "\"facts\":{\"a\":1.5,\"b\":true,\"v\":[1,2,3],\"foe\":{\"type\":\"agent\"},"
    "\"n\":{\"type\":\"int\",\"min\":-9,\"max\":9},"
    "\"l\":{\"type\":\"list\",\"of\":0,\"max\":3,\"default\":[1,2]},"
    "\"m\":{\"type\":\"map\",\"keys\":[\"x\",\"z\"],\"of\":0},"
    "\"e\":{\"type\":\"enum\",\"values\":[\"x\",\"y\"]}},"
    "\"world_facts\":{\"w\":2},\"other_facts\":{\"a\":0},\"define\":{\"d\":\"a * position.x\"},"
    "\"queries\":{\"q\":{\"within\":5}},";

// What goes before and after the text.
static const char *const uses[][2] = {
    {"\"sensors\":{\"s\":[", "]}}"},
    {"\"machines\":{\"m\":{\"states\":{\"two\":{\"transitions\":[{\"to\":\"one\",\"when\":",
     "}]},\"one\":{}}}}}"},
    {"\"actions\":{\"up\":{\"effects\":[\"n += 1\",\"a *= 2\"]},"
     "\"flip\":{\"effects\":[\"b = not b\",\"e = 'y'\"]}},\"goals\":{\"g\":{\"wants\":",
     "}}}"},
};

static bool try_use(size_t use, const char *expression, size_t length) {
    cw_writer text = {0};
    cw_write_format(&text, "%s%s", opening, uses[use][0]);
    cw_write_text_span(&text, expression, length);
    cw_write_format(&text, "%s", uses[use][1]);
    cw_error error;
    const cw_brain *brain = cw_brain_compile_text(cw_writer_text(&text), NULL, &error);
    cw_writer_free(&text);
    if (!brain) {
        return false;
    }
    require(simulate(brain, false) == simulate(brain, true), "batches agree with scalars");
    cw_brain_release(brain);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size) { // always the first input
        require(try_use(0, "a = 1", 5) && try_use(1, "b", 1) && try_use(2, "b", 1),
                "the brains around the text are sound");
    }
    for (size_t use = 0; use < CW_COUNT_OF(uses); use++) {
        try_use(use, (const char *)data, size);
    }
    return 0;
}
