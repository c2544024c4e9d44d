#include "level/queries.h"

#include "level/text.h"

enum { SCEN_NUMBERS = 7, TABLE_NUMBERS = 6 };

static bool read_numbers(cw_text_cursor *cursor, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        if (!cw_text_number(cursor, "", CW_LEVEL_MAX_COORDINATE, &numbers[i])) {
            return false;
        }
    }
    return true;
}

// "bucket map width height from_x from_z to_x to_z length". A map's name may hold spaces, so the
// numbers are counted from the end.
static bool read_scen_line(cw_text_cursor *cursor, cw_path_query *query) {
    size_t start = cursor->at;
    cw_text_span line = cw_text_line(cursor);
    int words = 0;
    while (line.length && words < SCEN_NUMBERS) {
        bool in_word = line.bytes[--line.length] > ' ';
        words += in_word && line.length && (unsigned char)line.bytes[line.length - 1] <= ' ';
    }
    if (words < SCEN_NUMBERS) {
        return cw_text_fail(cursor, start,
                            "expected 9 fields: bucket, map, width, height, from_x, from_z, to_x, "
                            "to_z and length");
    }
    double numbers[SCEN_NUMBERS];
    cursor->at = start + line.length;
    if (!read_numbers(cursor, numbers, SCEN_NUMBERS)) {
        return false;
    }
    *query = (cw_path_query){{numbers[2], 0, numbers[3]}, {numbers[4], 0, numbers[5]}, numbers[6]};
    return true;
}

static bool read_table_line(cw_text_cursor *cursor, cw_path_query *query) {
    double n[TABLE_NUMBERS];
    if (!read_numbers(cursor, n, TABLE_NUMBERS)) {
        return false;
    }
    *query = (cw_path_query){{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, NAN};
    return !cw_text_has_more(cursor) || cw_text_take_word(cursor, "none") ||
           read_numbers(cursor, &query->length, 1);
}

static bool read_lines(cw_text_cursor *cursor, cw_path_queries *queries) {
    cw_text_skip_blank(cursor);
    bool table = cw_text_take_word(cursor, "from_x");
    if (table && !cw_text_take_word(cursor, "from_y")) {
        return cw_text_expected(cursor, "from_y, from_z, to_x, to_y and to_z");
    }
    if (table || cw_text_take_word(cursor, "version")) {
        cw_text_line(cursor);
    }
    for (; cw_text_skip_blank(cursor); cw_text_line(cursor)) {
        cw_path_query query;
        if (cw_text_peek(cursor) == '#') {
            continue;
        }
        if (!(table ? read_table_line : read_scen_line)(cursor, &query)) {
            return false;
        }
        CW_PUSH(*queries, query);
    }
    return true;
}

bool cw_read_path_queries(const char *bytes, size_t length, cw_path_queries *queries,
                          cw_error *error) {
    cw_arena arena = {0};
    cw_text_cursor cursor = {{length ? bytes : "", length}, 0, error};
    bool sound = cw_decode_file(&arena, &cursor.text, error) && read_lines(&cursor, queries);
    cw_arena_free(&arena);
    return sound;
}
