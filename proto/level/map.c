// The grids of the Moving AI Lab's benchmarks: a header, the word "map", and the rows.
#include "level/foreign.h"

static bool read_size(cw_text_cursor *cursor, size_t *size) {
    double number = 0;
    size_t start = cursor->at;
    if (!cw_text_number(cursor, "", CW_LEVEL_MAX_CELLS, &number)) {
        return false;
    }
    if (number < 1 || number != floor(number)) {
        return cw_text_fail(cursor, start, "a size is a whole number, at least 1");
    }
    *size = (size_t)number;
    return !cw_text_has_more(cursor) || cw_text_expected(cursor, "the end of the line");
}

static bool read_header(cw_text_cursor *cursor, size_t *width, size_t *height) {
    for (cw_text_skip_blank(cursor); !cw_text_take_word(cursor, "map");
         cw_text_skip_blank(cursor)) {
        bool is_width = cw_text_take_word(cursor, "width");
        if (is_width || cw_text_take_word(cursor, "height")) {
            if (!read_size(cursor, is_width ? width : height)) {
                return false;
            }
        } else if (!cw_text_take_word(cursor, "type")) {
            return cw_text_expected(cursor, "'type', 'height', 'width' or 'map'");
        }
        cw_text_line(cursor);
    }
    if (!*width || !*height) {
        return cw_text_fail(cursor, cursor->at, "the header has no %s",
                            *width ? "height" : "width");
    }
    return !cw_text_has_more(cursor) || cw_text_expected(cursor, "the end of the line");
}

static bool convert_row(cw_text_cursor *cursor, size_t width, cw_writer *row) {
    size_t start = cursor->at;
    cw_text_span line = cw_text_line(cursor);
    char *cells = cw_writer_reserve(row, line.length);
    for (size_t i = 0; i < line.length; i++) {
        char cell = line.bytes[i];
        if (!cell || !strchr(".GS@OTW", cell)) {
            cursor->at = start + i;
            return cw_text_expected(cursor, "one of . G S (floor) or @ O T W (wall)");
        }
        cells[i] = strchr(".GS", cell) ? '.' : '#';
    }
    return line.length == width ||
           cw_text_fail(cursor, start, "the row has %zu cells, but the width is %zu", line.length,
                        width);
}

bool cw_convert_map(cw_text_cursor *cursor, cw_writer *writer) {
    size_t width = 0;
    size_t height = 0;
    bool sound = read_header(cursor, &width, &height);
    cw_writer row = {0};
    size_t rows = 0;
    cw_put_object(writer, "grid");
    cw_put_array(writer, "rows");
    for (; sound && cw_text_skip_blank(cursor); rows++) {
        sound = rows < height ? convert_row(cursor, width, &row)
                              : cw_text_fail(cursor, cursor->at,
                                             "there are more rows than the height, %zu", height);
        if (sound) {
            cw_write_text_span(writer, row.bytes, width);
        }
    }
    cw_write_end_array(writer);
    cw_write_end_object(writer);
    cw_writer_free(&row);
    return sound && (rows == height ||
                     cw_text_fail(cursor, cursor->at, "there are %zu rows, but the height is %zu",
                                  rows, height));
}
