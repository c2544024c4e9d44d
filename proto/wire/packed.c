#include "wire/packed.h"

#include "base/arena.h"
#include "wire/base64.h"

static const char *const keys[] = {[CW_PACKED_F32] = "f32",
                                   [CW_PACKED_F64] = "f64",
                                   [CW_PACKED_I32] = "i32",
                                   [CW_PACKED_BOOL] = "bool"};

static bool read_packing(const cJSON *object, cw_packing *packing, cw_error *error) {
    const cJSON *member = object->child;
    for (size_t i = 0; member && !member->next && i < CW_COUNT_OF(keys); i++) {
        if (strcmp(member->string, keys[i]) == 0 && cJSON_IsString(member)) {
            *packing = (cw_packing)i;
            return true;
        }
    }
    return cw_fail(error, CW_INVALID,
                   "expected a list, or an object with one of the keys 'f32', 'f64', 'i32' and "
                   "'bool' and base64 as its value");
}

bool cw_read_packed(cw_arena *arena, const cJSON *object, cw_packed *packed, cw_error *error) {
    if (!read_packing(object, &packed->packing, error)) {
        return false;
    }
    const char *text = object->child->valuestring;
    size_t length = strlen(text);
    // With this much room, the decoder never reallocates the arena's memory.
    cw_writer bytes = {.bytes = cw_arena_take(arena, length + 1), .capacity = length + 1};
    if (!cw_base64_decode(text, length, &bytes)) {
        return cw_fail(error, CW_INVALID, "expected base64, padded and without white space");
    }
    size_t size = cw_packed_size(packed->packing);
    if (bytes.length % size) {
        return cw_fail(error, CW_INVALID, "%zu bytes are not a whole number of %s values",
                       bytes.length, keys[packed->packing]);
    }
    packed->bytes = bytes.bytes;
    packed->count = bytes.length / size;
    return true;
}

void cw_write_packed(cw_writer *writer, cw_packed packed) {
    cw_write_begin_object(writer);
    cw_write_key(writer, keys[packed.packing]);
    CW_WRITE_LITERAL(writer, "\"");
    cw_base64_encode(packed.bytes, packed.count * cw_packed_size(packed.packing), writer);
    CW_WRITE_LITERAL(writer, "\"");
    cw_write_end_object(writer);
}
