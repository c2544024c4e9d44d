#include "fixture.h"

#include <string.h>

const cw_level *level_of(const char *json) {
    char *text = cw_copy_text(json);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    cw_error error;
    const cw_level *level = cw_level_compile_text(text, &error);
    cr_assert(level, "%s: %s in %s", error.path, error.message, text);
    free(text);
    return level;
}

cw_nav_query open_query(const cw_level *level, double radius, cw_nav_effort effort) {
    return (cw_nav_query){cw_nav_index_acquire(level, radius, effort), cw_nav_scratch_create(),
                          NULL};
}

void close_query(cw_nav_query *query) {
    cw_nav_index_release(query->index);
    cw_nav_scratch_destroy(query->scratch);
}
