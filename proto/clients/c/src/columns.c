#include "columns.h"

#include <stdint.h>
#include <string.h>

enum { LONG_COLUMN = 16, LONGEST_ID = 256 };

bool cwc_pack_vector(char value[CWC_VECTOR_BYTES], const float axes[3]) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint32_t exponent = 0x7F800000; // tested by its bits, which -ffast-math leaves alone
    uint32_t bits[3];
    memcpy(bits, axes, sizeof bits);
    *value++ = *CWC_VECTOR;
    uint32_t group = 0;
    for (int byte = 0; byte < 12; byte++) {
        if ((bits[byte / 4] & exponent) == exponent) {
            return false;
        }
        group = group << 8 | (bits[byte / 4] >> byte % 4 * 8 & 0xFF);
        for (int shift = 18; byte % 3 == 2 && shift >= 0; shift -= 6) {
            *value++ = digits[group >> shift & 63];
        }
    }
    *value = '\0';
    return true;
}

void cwc_columns_begin_line(cwc_columns *columns, bool alone) {
    columns->next_list = alone ? 0 : CWC_MOST_ID_LISTS;
}

void cwc_columns_forget_lists(cwc_columns *columns) {
    for (int slot = 0; slot < CWC_MOST_ID_LISTS; slot++) {
        columns->id_lists[slot].length = 0;
    }
}

// Whether they are one fact, or a map and its entry, so that their order matters.
static bool overlap(const char *first, const char *second) {
    while (*first && *first == *second) {
        first++;
        second++;
    }
    return (!*first && (!*second || *second == '.')) || (!*second && *first == '.');
}

static cwc_column *column_for(cwc_columns *columns, const char *fact, bool is_vector) {
    for (cwc_column *column = columns->items; column < columns->items + columns->count; column++) {
        if (overlap(column->fact, fact)) {
            return column->is_vector == is_vector && strcmp(column->fact, fact) == 0 ? column
                                                                                     : NULL;
        }
    }
    if (columns->count == CWC_MOST_COLUMNS) {
        return NULL;
    }
    cwc_column *column = &columns->items[columns->count++];
    *column = (cwc_column){fact, is_vector, false, 0, column->ids, column->values};
    column->ids.length = column->values.length = 0;
    return column;
}

bool cwc_columns_add(cwc_columns *columns, const char *agent, const char *fact, const char *value) {
    bool is_vector = *value == *CWC_VECTOR;
    cwc_column *column = column_for(columns, fact, is_vector);
    if (!column) {
        return false;
    }
    cwc_write(&column->ids, column->count ? ",\"%s\"" : "\"%s\"", agent);
    cwc_append(&column->values, ",", column->count && !is_vector);
    cwc_append(&column->values, value + is_vector, strlen(value + is_vector));
    column->has_bad_id = column->has_bad_id || !*agent || strlen(agent) > LONGEST_ID;
    column->count++;
    return true;
}

static bool equal(const cwc_buffer *first, const cwc_buffer *second) {
    return first->length == second->length &&
           (!first->length || memcmp(first->bytes, second->bytes, first->length) == 0);
}

static void write_ids(cwc_columns *columns, const cwc_column *column, cwc_buffer *output) {
    if (column->count >= LONG_COLUMN && !column->has_bad_id &&
        columns->next_list < CWC_MOST_ID_LISTS) {
        cwc_write(output, "\"id_list\":\"client.%d\",", columns->next_list);
        cwc_buffer *stored = &columns->id_lists[columns->next_list++];
        if (equal(stored, &column->ids)) {
            return;
        }
        stored->length = 0;
        cwc_append(stored, column->ids.bytes, column->ids.length);
        cwc_commit(stored, 0);
    }
    cwc_write(output, "\"ids\":[");
    cwc_append(output, column->ids.bytes, column->ids.length);
    cwc_write(output, "],");
}

// Columns of the same agents share a request.
static void write_request(cwc_columns *columns, cwc_column *first, cwc_buffer *output) {
    write_ids(columns, first, output);
    cwc_write(output, "\"columns\":{");
    for (cwc_column *column = first; column < columns->items + columns->count; column++) {
        if (column->fact && equal(&column->ids, &first->ids)) {
            cwc_write(output, column->is_vector ? "%s\"%s\":{\"f32\":\"" : "%s\"%s\":[",
                      column == first ? "" : ",", column->fact);
            cwc_append(output, column->values.bytes, column->values.length);
            cwc_write(output, column->is_vector ? "\"}" : "]");
            column->fact = NULL;
        }
    }
    cwc_write(output, "}}},");
}

void cwc_columns_write(cwc_columns *columns, const char *world, long long id, cwc_buffer *output) {
    for (cwc_column *column = columns->items; column < columns->items + columns->count; column++) {
        output->failed |= !cwc_commit(&column->ids, 0);
        output->failed |= !cwc_commit(&column->values, 0);
        if (column->fact) {
            cwc_write(output, CWC_NUMBERED_REQUEST "{\"world\":\"%s\",\"partial\":true,",
                      "agent.set", id, world);
            write_request(columns, column, output);
        }
    }
    columns->count = 0;
}

void cwc_columns_free(cwc_columns *columns) {
    for (size_t index = 0; index < CWC_MOST_COLUMNS; index++) {
        cwc_buffer_free(&columns->items[index].ids);
        cwc_buffer_free(&columns->items[index].values);
    }
    for (int slot = 0; slot < CWC_MOST_ID_LISTS; slot++) {
        cwc_buffer_free(&columns->id_lists[slot]);
    }
}
