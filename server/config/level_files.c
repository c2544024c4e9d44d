#include "server/config/level_files.h"

#include "level/reader.h"
#include "server/config/examples.h"
#include "server/os/files.h"

enum { LARGEST_FILE = 128 << 20 };

const cw_source_file *cw_sources_read_text(cw_sources *sources, const char *path) {
    cw_source_file *file = CW_NEW(&sources->arena, cw_source_file, 1);
    file->path = cw_arena_text(&sources->arena, path, strlen(path));
    CW_PUSH(sources->paths, file->path);
    cw_writer contents = {0};
    cw_error error;
    const cw_embedded_file *built_in = cw_example_at(path);
    if (built_in) {
        cw_write_bytes(&contents, built_in->bytes, built_in->size);
    }
    if (built_in || cw_read_file(path, LARGEST_FILE, &contents, &error)) {
        file->length = contents.length;
        file->text = cw_arena_text(&sources->arena, cw_writer_text(&contents), file->length);
    } else {
        sources->unreadable = true;
        cw_sources_fail(sources, file, &error);
    }
    cw_writer_free(&contents);
    return file->text ? file : NULL;
}

const cw_level *cw_sources_load_level(cw_sources *sources, const char *path) {
    const cw_source_file *file = cw_sources_read_text(sources, path);
    if (!file) {
        return NULL;
    }
    cw_error error;
    const cw_level *level = cw_level_read_file(path, file->text, file->length, &error);
    if (!level) {
        cw_sources_fail(sources, file, &error);
    }
    return level;
}
