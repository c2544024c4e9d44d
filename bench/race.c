#include "race.h"

#include "level/reader.h"
#include "server/os/files.h"

#include <time.h>

double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

detour_peer *detour_on(const cw_level *level) {
    uint32_t count = cw_level_triangle_count(level, false);
    cw_vec3 *corners = cw_allocate(3 * (size_t)count, sizeof *corners);
    unsigned *walls = cw_allocate(count, sizeof *walls);
    for (uint32_t i = 0; i < count; i++) {
        cw_nav_point points[3];
        walls[i] = cw_level_triangle(level, false, i, points);
        for (uint32_t k = 0; k < 3; k++) {
            corners[3 * i + k] = cw_nav_vec3(points[k]);
        }
    }
    detour_peer *peer = detour_create(&corners->x, walls, count);
    free(corners);
    free(walls);
    return peer;
}

const cw_level *load_race(char **paths, cw_path_queries *queries, cw_error *error) {
    cw_writer level = {0};
    cw_writer text = {0};
    bool read = cw_read_file(paths[0], SIZE_MAX / 2, &level, error) &&
                cw_read_file(paths[1], SIZE_MAX / 2, &text, error) &&
                cw_read_path_queries(text.bytes, text.length, queries, error);
    const cw_level *loaded =
        read ? cw_level_read_file(paths[0], level.bytes, level.length, error) : NULL;
    cw_writer_free(&level);
    cw_writer_free(&text);
    return loaded;
}
