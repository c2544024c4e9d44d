#include "server/config/level_files.h"

#include "level/reader.h"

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
