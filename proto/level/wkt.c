// Well-known text, as Shapely, PostGIS and JuPedSim write it. Its x and y are a level's x and z.
#include "level/foreign.h"

enum { DEEPEST_COLLECTION = 16 };

typedef struct {
    cw_text_cursor *cursor;
    cw_wkt *wkt;
    bool measured; // a point's third number is a measure, and not a height
} reader;

static bool take(reader *r, char symbol) {
    bool there = cw_text_skip_blank(r->cursor) && cw_text_peek(r->cursor) == symbol;
    r->cursor->at += there;
    return there;
}

static bool take_word(reader *r, const char *word) {
    return cw_text_skip_blank(r->cursor) && cw_text_take_word(r->cursor, word);
}

static bool open_list(reader *r) {
    return take(r, '(') || cw_text_expected(r->cursor, "'('");
}

static bool close_list(reader *r) {
    return take(r, ')') || cw_text_expected(r->cursor, "',' or ')'");
}

static bool read_point(reader *r) {
    double numbers[4] = {0};
    cw_text_skip_blank(r->cursor);
    size_t start = r->cursor->at;
    for (size_t count = 0; count < CW_COUNT_OF(numbers); count++) {
        bool more = cw_text_skip_blank(r->cursor);
        char next = cw_text_peek(r->cursor);
        if (count >= 2 && (!more || next == ',' || next == ')')) {
            break;
        }
        bool is_measure = count == 3 || (count == 2 && r->measured);
        if (!cw_text_number(r->cursor, ",)", is_measure ? DBL_MAX : CW_LEVEL_MAX_COORDINATE,
                            &numbers[count])) {
            return false;
        }
    }
    double height = r->measured ? 0 : numbers[2];
    if (r->wkt->points.count && height != r->wkt->height) {
        return cw_text_fail(r->cursor, start,
                            "this point's height differs from the first's; use a mesh for a floor "
                            "that is not flat, or put commas between the points");
    }
    if (r->wkt->points.count == CW_LEVEL_MAX_VERTICES) {
        cw_text_fail(r->cursor, start, "there are more than %d points", CW_LEVEL_MAX_VERTICES);
        r->cursor->error->code = CW_OVER_LIMIT;
        return false;
    }
    r->wkt->height = height;
    CW_PUSH(r->wkt->points, (cw_nav_point){numbers[0], height, numbers[1]});
    return true;
}

static bool read_ring(reader *r, bool hole) {
    size_t first = r->wkt->points.count;
    if (!open_list(r)) {
        return false;
    }
    size_t start = r->cursor->at - 1;
    do {
        if (!read_point(r)) {
            return false;
        }
    } while (take(r, ','));
    if (!close_list(r)) {
        return false;
    }
    const cw_nav_point *points = r->wkt->points.items + first;
    size_t count = r->wkt->points.count - first - 1;
    if (points[0].x != points[count].x || points[0].z != points[count].z) {
        return cw_text_fail(r->cursor, start,
                            "the ring is not closed: it starts at (%.12g, %.12g) and ends at "
                            "(%.12g, %.12g)",
                            points[0].x, points[0].z, points[count].x, points[count].z);
    }
    if (count < 3) {
        return cw_text_fail(r->cursor, start, "a ring needs at least 3 different points");
    }
    CW_PUSH(r->wkt->rings, (cw_level_polygon){(uint32_t)first, (uint32_t)count, hole});
    return true;
}

static bool read_polygon(reader *r) {
    if (take_word(r, "EMPTY")) {
        return true;
    }
    bool sound = open_list(r) && read_ring(r, false);
    while (sound && take(r, ',')) {
        sound = read_ring(r, true);
    }
    return sound && close_list(r);
}

static bool read_geometry(reader *r, int depth) {
    bool single = take_word(r, "POLYGON");
    bool multiple = !single && take_word(r, "MULTIPOLYGON");
    if (!single && !multiple &&
        (depth == DEEPEST_COLLECTION || !take_word(r, "GEOMETRYCOLLECTION"))) {
        return cw_text_expected(r->cursor, "POLYGON, MULTIPOLYGON or a GEOMETRYCOLLECTION of them");
    }
    r->measured = !take_word(r, "ZM") && !take_word(r, "Z") && take_word(r, "M");
    if (single) {
        return read_polygon(r);
    }
    if (take_word(r, "EMPTY")) {
        return true;
    }
    bool sound = open_list(r);
    do {
        sound = sound && (multiple ? read_polygon(r) : read_geometry(r, depth + 1));
    } while (sound && take(r, ','));
    return sound && close_list(r);
}

bool cw_read_wkt(cw_text_cursor *cursor, cw_wkt *wkt) {
    reader r = {cursor, wkt, false};
    double system = 0;
    if (take_word(&r, "SRID") &&
        !(take(&r, '=') && cw_text_number(cursor, ";", DBL_MAX, &system) && take(&r, ';'))) {
        return cw_text_expected(cursor, "SRID=NUMBER;");
    }
    do {
        if (!read_geometry(&r, 0)) {
            return false;
        }
    } while (cw_text_skip_blank(cursor));
    return true;
}

bool cw_convert_wkt(cw_text_cursor *cursor, cw_writer *writer) {
    cw_wkt wkt = {0};
    bool sound = cw_read_wkt(cursor, &wkt);
    CW_FREE_VECTOR(wkt.points);
    CW_FREE_VECTOR(wkt.rings);
    // On one line, so that how a file was saved makes no difference to the level.
    cw_writer words = {0};
    for (cursor->at = 0; sound && cw_text_skip_blank(cursor);) {
        cw_text_span line = cw_text_line(cursor);
        cw_write_bytes(&words, " ", words.length > 0);
        cw_write_bytes(&words, line.bytes, line.length);
    }
    cw_put_text(writer, "wkt", cw_writer_text(&words));
    cw_writer_free(&words);
    return sound;
}
