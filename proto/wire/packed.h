// Packed columns: little-endian numbers as base64, in an object such as {"f32": "AACAPw=="}.
#pragma once

#include "json/read.h"
#include "json/writer.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed numbers are copied as they are");

typedef enum { CW_PACKED_F32, CW_PACKED_F64, CW_PACKED_I32, CW_PACKED_BOOL } cw_packing;

typedef struct {
    cw_packing packing;
    size_t count; // of numbers
    const char *bytes;
} cw_packed;

// Decodes the object into the arena. It does not look at the numbers.
bool cw_read_packed(cw_arena *arena, const cJSON *object, cw_packed *packed, cw_error *error);
void cw_write_packed(cw_writer *writer, cw_packed packed);

static inline size_t cw_packed_size(cw_packing packing) {
    static const size_t sizes[] = {[CW_PACKED_F32] = sizeof(float),
                                   [CW_PACKED_F64] = sizeof(double),
                                   [CW_PACKED_I32] = sizeof(int32_t),
                                   [CW_PACKED_BOOL] = 1};
    return sizes[packing];
}

static inline double cw_packed_number(const cw_packed *packed, size_t index) {
    switch (packed->packing) {
    case CW_PACKED_F32:
        return ((const float *)packed->bytes)[index];
    case CW_PACKED_F64:
        return ((const double *)packed->bytes)[index];
    case CW_PACKED_I32:
        return ((const int32_t *)packed->bytes)[index];
    case CW_PACKED_BOOL:
        break;
    }
    return (unsigned char)packed->bytes[index];
}

// `index` counts vectors.
static inline cw_vec3 cw_packed_vector(const cw_packed *packed, size_t index) {
    if (packed->packing == CW_PACKED_F32) {
        return ((const cw_vec3 *)packed->bytes)[index];
    }
    return (cw_vec3){(float)cw_packed_number(packed, 3 * index),
                     (float)cw_packed_number(packed, 3 * index + 1),
                     (float)cw_packed_number(packed, 3 * index + 2)};
}
