#include "wire/column_writer.h"

static cw_packed numbers_of(const cw_column_writer *column) {
    return (cw_packed){column->packing, column->items.length / cw_packed_size(column->packing),
                       column->items.bytes};
}

static void write_items(cw_writer *json, cw_packed numbers, uint32_t width) {
    for (size_t index = 0; index < numbers.count; index += width) {
        if (width == 3) {
            cw_write_vec3(json, cw_packed_vector(&numbers, index / 3));
        } else if (numbers.packing == CW_PACKED_BOOL) {
            cw_write_bool(json, cw_packed_number(&numbers, index) != 0);
        } else {
            cw_write_number(json, cw_packed_number(&numbers, index));
        }
    }
}

cw_writer *cw_column_json(cw_column_writer *column) {
    if (column->width) {
        cw_writer json = {0};
        write_items(&json, numbers_of(column), column->width);
        cw_writer_free(&column->items);
        *column = (cw_column_writer){.items = json};
    }
    return &column->items;
}

void cw_column_add_slowly(cw_column_writer *column, cw_packing packing, uint32_t width,
                          const void *item) {
    if (column->items.length) {
        write_items(cw_column_json(column), (cw_packed){packing, width, item}, width);
        return;
    }
    column->packing = packing;
    column->width = width;
    cw_write_bytes(&column->items, item, width * cw_packed_size(packing));
}

void cw_put_column(cw_writer *output, const char *key, cw_column_writer *column) {
    if (column->width) {
        cw_write_key(output, key);
        cw_write_packed(output, numbers_of(column));
    } else {
        cw_put_array(output, key);
        cw_write_bytes(output, column->items.bytes, column->items.length);
        cw_write_end_array(output);
    }
    column->items.length = 0;
    column->width = 0;
}
