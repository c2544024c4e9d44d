// A mutator for targets that read JSON; include it in one source of each. Changing bytes mostly
// yields syntax errors, so three times in four it replaces a whole value instead: by another from
// the same input, or by one at an edge.
#pragma once

#include "base/random.h"
#include "json/writer.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

typedef struct {
    const char *start;
    size_t length;
} span;

// The value after the first colon or square bracket at or past `at`.
static span value_after(const char *text, size_t size, size_t at) {
    while (at < size && text[at] != ':' && text[at] != '[') {
        at++;
    }
    size_t start = at < size ? at + 1 : size;
    int depth = 0;
    bool quoted = false;
    for (at = start; at < size; at++) {
        quoted ^= text[at] == '"';
        depth += quoted
                     ? 0
                     : (text[at] == '[' || text[at] == '{') - (text[at] == ']' || text[at] == '}');
        if (depth < 0 || (!depth && !quoted && text[at] == ',')) {
            break;
        }
    }
    return (span){text + start, at - start};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const edges[] = {
        "null",   "true",   "0",    "-1", "0.5", "4294967296", "1e308",
        "-1e308", "1e-300", "\"\"", "[]", "{}",  "[1,1]",      "[3e38,-3e38,0]"};
    if (!size || seed % 4 == 0) {
        return LLVMFuzzerMutate(data, size, room);
    }
    const char *text = (const char *)data;
    const char *edge = edges[cw_hash_combine(seed, 0) % CW_COUNT_OF(edges)];
    span replaced = value_after(text, size, cw_hash_combine(seed, 1) % size);
    span other = seed % 4 == 1 ? (span){edge, strlen(edge)}
                               : value_after(text, size, cw_hash_combine(seed, 2) % size);
    size_t before = (size_t)(replaced.start - text);
    cw_writer result = {0};
    cw_write_bytes(&result, text, before);
    cw_write_bytes(&result, other.start, other.length);
    cw_write_bytes(&result, replaced.start + replaced.length, size - before - replaced.length);
    size = result.length < room ? result.length : room;
    memcpy(data, cw_writer_text(&result), size);
    cw_writer_free(&result);
    return size;
}
