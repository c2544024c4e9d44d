// Wavefront OBJ: its vertices and faces. Normals, textures, groups and materials are passed over.
#include "level/foreign.h"

// Like cw_text_has_more, with comments, and lines that a backslash continues.
static bool has_more(cw_text_cursor *cursor) {
    while (cw_text_has_more(cursor) && cw_text_peek(cursor) == '\\') {
        cw_text_line(cursor);
    }
    return cw_text_has_more(cursor) && cw_text_peek(cursor) != '#';
}

static bool convert_vertex(cw_text_cursor *cursor, cw_writer *writer) {
    cw_write_begin_array(writer);
    for (int axis = 0; axis < 3; axis++) {
        double number = 0;
        has_more(cursor);
        if (!cw_text_number(cursor, "#\\", CW_LEVEL_MAX_COORDINATE, &number)) {
            return false;
        }
        cw_write_number(writer, number);
    }
    cw_write_end_array(writer);
    return true;
}

// A positive index may name a vertex that comes later; the level's reader checks those.
static bool convert_face(cw_text_cursor *cursor, size_t vertices, cw_writer *writer) {
    cw_write_begin_array(writer);
    while (has_more(cursor)) {
        size_t start = cursor->at;
        double number = 0;
        if (!cw_text_number(cursor, "/#\\", CW_LEVEL_MAX_VERTICES, &number)) {
            return false;
        }
        double index = number < 0 ? (double)vertices + number : number - 1;
        if (index < 0 || index != floor(index)) {
            return cw_text_fail(cursor, start, "there is no vertex %.10g; they count from 1",
                                number);
        }
        cw_write_integer(writer, (int64_t)index);
        while (cw_text_peek(cursor) && strchr("/-0123456789", cw_text_peek(cursor))) {
            cursor->at++;
        }
    }
    cw_write_end_array(writer);
    return true;
}

// Any other line might be a vertex that was mangled, and losing one shifts all the rest.
static bool is_passed_over(cw_text_cursor *cursor) {
    static const char *const words[] = {"vt", "vn", "vp",     "o",      "g",      "s",     "l",
                                        "p",  "mg", "usemtl", "mtllib", "usemap", "maplib"};
    bool known = !has_more(cursor);
    for (size_t i = 0; i < CW_COUNT_OF(words) && !known; i++) {
        known = cw_text_take_word(cursor, words[i]);
    }
    return known || cw_text_expected(cursor, "an OBJ statement, such as 'v' or 'f'");
}

bool cw_convert_obj(cw_text_cursor *cursor, cw_writer *writer) {
    cw_writer faces = {0};
    size_t vertices = 0;
    bool sound = true;
    cw_put_object(writer, "mesh");
    cw_put_array(writer, "vertices");
    cw_write_begin_array(&faces);
    for (; sound && cw_text_skip_blank(cursor); cw_text_line(cursor)) {
        if (cw_text_take_word(cursor, "v")) {
            sound = ++vertices <= CW_LEVEL_MAX_VERTICES
                        ? convert_vertex(cursor, writer)
                        : cw_fail(cursor->error, CW_OVER_LIMIT, "there are more than %d vertices",
                                  CW_LEVEL_MAX_VERTICES);
        } else if (cw_text_take_word(cursor, "f")) {
            sound = convert_face(cursor, vertices, &faces);
        } else {
            sound = is_passed_over(cursor);
        }
    }
    cw_write_end_array(&faces);
    cw_write_end_array(writer);
    cw_write_key(writer, "polygons");
    cw_write_raw(writer, faces.bytes, faces.length);
    cw_write_end_object(writer);
    cw_writer_free(&faces);
    return sound;
}

size_t cw_find_obj_face(cw_text_span text, size_t polygon) {
    cw_text_cursor cursor = {.text = text};
    for (; cw_text_skip_blank(&cursor); cw_text_line(&cursor)) {
        size_t start = cursor.at;
        if (cw_text_take_word(&cursor, "f") && !polygon--) {
            return start;
        }
    }
    return 0;
}
