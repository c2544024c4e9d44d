// crowd_race LEVEL QUERIES TICKS RADIUS SPEED: has DetourCrowd walk an agent along each query at
// 30 Hz, and prints as JSON the processor time of a mean tick and how far a mean agent got. The
// agents are given their paths beforehand, and that is not timed.
#include "race.h"

#include <stdio.h>

static void walk(detour_crowd *crowd, const cw_path_queries *queries, long ticks) {
    for (size_t i = 0; i < queries->count; i++) {
        cw_nav_point from = queries->items[i].from;
        cw_nav_point to = queries->items[i].to;
        detour_crowd_add(crowd, (float[]){(float)from.x, (float)from.y, (float)from.z},
                         (float[]){(float)to.x, (float)to.y, (float)to.z});
    }
    double start = cpu_seconds();
    for (long tick = 0; tick < ticks; tick++) {
        detour_crowd_update(crowd, 1.0F / 30);
    }
    double seconds = (cpu_seconds() - start) / (double)ticks;
    double covered = 0;
    for (size_t i = 0; i < queries->count; i++) {
        const float *at = detour_crowd_position(crowd, (int)i);
        covered += hypot(at[0] - queries->items[i].from.x, at[2] - queries->items[i].from.z);
    }
    printf("{\"seconds\": %g, \"covered\": %g}\n", seconds, covered / (double)queries->count);
}

int main(int argc, char **argv) {
    cw_error error = {.message = "usage: crowd_race LEVEL QUERIES TICKS RADIUS SPEED"};
    cw_path_queries queries = {0};
    const cw_level *level = argc == 6 ? load_race(argv + 1, &queries, &error) : NULL;
    detour_peer *peer = level ? detour_on(level) : NULL;
    if (!peer) {
        (void)fprintf(stderr, "%s\n", level ? "the level is too large for Detour" : error.message);
        return 2;
    }
    detour_crowd *crowd =
        detour_crowd_create(peer, (int)queries.count, strtof(argv[4], NULL), strtof(argv[5], NULL));
    walk(crowd, &queries, strtol(argv[3], NULL, 10));
    detour_crowd_destroy(crowd);
    detour_destroy(peer);
    cw_level_release(level);
    CW_FREE_VECTOR(queries);
    return 0;
}
