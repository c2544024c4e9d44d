// Real games' maps with known answers, which lie beside the project and are no part of it.
#include "fixture.h"
#include "level/queries.h"
#include "server/os/files.h"

#include <unistd.h>

#define FOLDER CLOCKWORK_SOURCE_DIR "/../shared/levels/"

static const cw_level *load(const char *path, const char *answers, cw_path_queries *queries) {
    if (access(path, R_OK) != 0) {
        cr_skip_test("%s is absent", path);
    }
    cw_writer bytes = {0};
    cw_error error;
    cr_assert(cw_read_file(answers, SIZE_MAX / 2, &bytes, &error));
    cr_assert(cw_read_path_queries(bytes.bytes, bytes.length, queries, &error), "%s",
              error.message);
    cr_assert_geq(queries->count, 300);
    bytes.length = 0;
    cr_assert(cw_read_file(path, SIZE_MAX / 2, &bytes, &error));
    const cw_level *level = cw_level_read_file(path, bytes.bytes, bytes.length, &error);
    cr_assert(level, "%s", error.message);
    cw_writer_free(&bytes);
    return level;
}

// Detour's lengths are upper bounds, and the others are optima.
static void compare(const char *path, const char *answers, bool optima) {
    cw_path_queries queries = {0};
    const cw_level *level = load(path, answers, &queries);
    cw_nav_query query = open_query(level, 0, CW_NAV_FULL);
    for (size_t i = 0; i < queries.count; i++) {
        cw_path_query asked = queries.items[i];
        cw_nav_path found = cw_nav_find_path(&query, asked.from, asked.to);
        double excess = optima ? fabs(found.length - asked.length) : found.length - asked.length;
        cr_assert_eq(found.found, !isnan(asked.length), "%s: query %zu", path, i);
        cr_assert(!found.found || excess <= 1e-5 * asked.length + (optima ? 1e-3 : 2e-3),
                  "%s: query %zu is %.9g, not %.9g", path, i, found.length, asked.length);
    }
    close_query(&query);
    cw_level_release(level);
    CW_FREE_VECTOR(queries);
}

#define OPTIMA(test, name, extension)                                                              \
    Test(shared_maps, test) {                                                                      \
        compare(FOLDER name extension, FOLDER name ".scen", true);                                 \
    }

OPTIMA(baldurs_gate, "AR0011SR", ".map")
OPTIMA(berlin, "Berlin_0_256", ".map")
OPTIMA(dragon_age, "brc202d", ".map")
OPTIMA(hightown, "ht_0_hightown", ".map")
OPTIMA(rooms, "room-400-40", ".map")
OPTIMA(maze, "maze-400-4", ".map")
OPTIMA(noise, "random-100-33", ".map")
OPTIMA(iron_harvest, "iron_harvest", ".obj")

Test(shared_maps, meshes_with_floors_above_floors) {
    compare(FOLDER "dungeon.obj", FOLDER "dungeon.detour.tsv", false);
    compare(FOLDER "nav_test.obj", FOLDER "nav_test.detour.tsv", false);
}
