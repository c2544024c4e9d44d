// A file of another tool becomes the JSON that a user could have written, and is read as that.
#include "level/foreign.h"
#include "level/reader.h"

#include <strings.h>

typedef struct {
    const char *extension;
    bool (*convert)(cw_text_cursor *cursor, cw_writer *writer);
} foreign_format;

static const foreign_format *format_of(const char *path) {
    static const foreign_format formats[] = {
        {".map", cw_convert_map}, {".wkt", cw_convert_wkt}, {".obj", cw_convert_obj}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < CW_COUNT_OF(formats); i++) {
        if (strcasecmp(extension, formats[i].extension) == 0) {
            return &formats[i];
        }
    }
    return NULL;
}

bool cw_is_foreign_level(const char *path) {
    return format_of(path);
}

static void put_name(cw_writer *writer, const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    size_t length = (size_t)(strrchr(name, '.') - name);
    cw_write_key(writer, "name");
    cw_write_text_span(writer, length ? name : "level", length ? length : strlen("level"));
}

// The JSON's places mean nothing to whoever has the file.
static void place_in_file(cw_text_span text, cw_error *error) {
    static const char face[] = "mesh.polygons[";
    error->line = error->column = 0;
    if (strncmp(error->path, face, strlen(face)) == 0) {
        size_t polygon = strtoul(error->path + strlen(face), NULL, 10);
        cw_place_error(text, cw_find_obj_face(text, polygon), error);
    }
    error->path[0] = '\0';
}

static const cw_level *read_foreign(cw_arena *arena, const char *path, cw_text_span text,
                                    cw_error *error) {
    if (!cw_decode_file(arena, &text, error)) {
        return NULL;
    }
    cw_text_cursor cursor = {text, 0, error};
    cw_writer json = {0};
    const cw_level *level = NULL;
    cw_write_begin_object(&json);
    put_name(&json, path);
    if (format_of(path)->convert(&cursor, &json)) {
        cw_write_end_object(&json);
        level = cw_level_compile_text(cw_writer_text(&json), error);
        if (!level) {
            place_in_file(text, error);
        }
    }
    cw_writer_free(&json);
    return level;
}

static const cw_level *read_json(cw_arena *arena, cw_text_span text, cw_error *error) {
    const cJSON *document =
        cw_json_parse(arena, text.bytes, text.length, (cw_json_options){.file = true}, error);
    const cw_level *level = document ? cw_level_compile(document, error) : NULL;
    if (document && !level) {
        cw_json_locate(text.bytes, text.length, error);
    }
    return level;
}

const cw_level *cw_level_read_file(const char *path, const char *bytes, size_t length,
                                   cw_error *error) {
    cw_arena arena = {0};
    cw_text_span text = {length ? bytes : "", length};
    const cw_level *level =
        format_of(path) ? read_foreign(&arena, path, text, error) : read_json(&arena, text, error);
    cw_arena_free(&arena);
    return level;
}
