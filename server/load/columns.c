#include "server/load/columns.h"

#include "wire/packed.h"

static void put_packed(cw_writer *writer, const char *fact, const void *floats, size_t count) {
    cw_write_key(writer, fact);
    cw_write_packed(writer, (cw_packed){CW_PACKED_F32, count, floats});
}

void cw_put_floats(cw_writer *writer, const char *fact, const float *values, size_t count,
                   bool packed) {
    if (packed) {
        put_packed(writer, fact, values, count);
        return;
    }
    cw_put_array(writer, fact);
    for (size_t i = 0; i < count; i++) {
        cw_write_float(writer, values[i]);
    }
    cw_write_end_array(writer);
}

void cw_put_vectors(cw_writer *writer, const char *fact, const cw_vec3 *values, size_t count,
                    bool packed) {
    if (packed) {
        put_packed(writer, fact, values, 3 * count);
        return;
    }
    cw_put_array(writer, fact);
    for (size_t i = 0; i < count; i++) {
        cw_write_vec3(writer, values[i]);
    }
    cw_write_end_array(writer);
}
