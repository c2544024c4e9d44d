// path_race LEVEL QUERIES ROUNDS RADIUS: answers the queries with Clockwork and with Detour in
// turn, and prints as JSON each round's mean processor time for all of them and for the shortest
// tenth. Detour's polygons are not shrunk, whatever the radius.
#include "detour_peer.h"
#include "level/queries.h"
#include "level/reader.h"
#include "nav/path.h"
#include "server/os/files.h"

#include <stdio.h>
#include <time.h>

typedef struct {
    cw_nav_query query;
    detour_peer *detour;
} racers;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double ask_clockwork(const racers *r, const cw_path_query *asked) {
    cw_nav_path path = cw_nav_find_path(&r->query, asked->from, asked->to);
    return path.found ? path.length : -1;
}

static double ask_detour(const racers *r, const cw_path_query *asked) {
    const float from[] = {(float)asked->from.x, (float)asked->from.y, (float)asked->from.z};
    const float to[] = {(float)asked->to.x, (float)asked->to.y, (float)asked->to.z};
    return detour_path_length(r->detour, from, to);
}

// The first pass warms the caches.
static double mean_time(const racers *r, double (*ask)(const racers *, const cw_path_query *),
                        const cw_path_queries *queries) {
    double start = 0;
    for (int pass = 0; pass < 2; pass++) {
        start = cpu_seconds();
        for (size_t i = 0; i < queries->count; i++) {
            ask(r, &queries->items[i]);
        }
    }
    return (cpu_seconds() - start) / (double)queries->count;
}

static void race(const racers *r, const char *key, const cw_path_queries *queries, long rounds) {
    printf(", \"%s\": [", key);
    for (long round = 0; round < rounds; round++) {
        double detour = mean_time(r, ask_detour, queries);
        printf("%s[%g, %g]", round ? ", " : "", mean_time(r, ask_clockwork, queries), detour);
    }
    printf("]");
}

static cw_path_queries shortest_tenth(const cw_path_queries *queries) {
    cw_path_queries chosen = {0};
    for (size_t i = 0; i < queries->count; i++) {
        size_t shorter = 0;
        for (size_t k = 0; k < queries->count; k++) {
            shorter += queries->items[k].length < queries->items[i].length;
        }
        if (shorter * 10 < queries->count && !isnan(queries->items[i].length)) {
            CW_PUSH(chosen, queries->items[i]);
        }
    }
    return chosen;
}

// A peer that failed its queries, or took wild detours, would be no measure.
static void print_agreement(const racers *r, const cw_path_queries *queries) {
    size_t wrong = 0;
    size_t disputed = 0;
    double ours = 0;
    double theirs = 0;
    for (size_t i = 0; i < queries->count; i++) {
        double wanted = queries->items[i].length;
        double length = ask_clockwork(r, &queries->items[i]);
        double detour = ask_detour(r, &queries->items[i]);
        wrong += fabs(length - wanted) > 1e-5 * wanted + 1e-3;
        disputed += (length < 0) != (detour < 0);
        ours += length;
        theirs += detour;
    }
    printf(", \"wrong\": %zu, \"disputed\": %zu, \"detour_excess\": %g", wrong, disputed,
           theirs / ours - 1);
}

static detour_peer *detour_on(const cw_level *level) {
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

static const cw_level *load(char **paths, cw_path_queries *queries, cw_error *error) {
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

int main(int argc, char **argv) {
    cw_error error = {.message = "usage: path_race LEVEL QUERIES ROUNDS RADIUS"};
    cw_path_queries queries = {0};
    double start = cpu_seconds();
    const cw_level *level = argc == 5 ? load(argv + 1, &queries, &error) : NULL;
    if (!level) {
        (void)fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    racers r = {.query = {cw_nav_index_acquire(level, strtod(argv[4], NULL), CW_NAV_FULL),
                          cw_nav_scratch_create(), NULL}};
    printf("{\"build_seconds\": %g, \"index_bytes\": %zu", cpu_seconds() - start,
           cw_level_bytes(level) + cw_nav_index_bytes(r.query.index));
    long rounds = strtol(argv[3], NULL, 10);
    r.detour = rounds ? detour_on(level) : NULL;
    if (r.detour) {
        cw_path_queries shortest = shortest_tenth(&queries);
        print_agreement(&r, &queries);
        race(&r, "all", &queries, rounds);
        race(&r, "short", &shortest, 3 * rounds);
        CW_FREE_VECTOR(shortest);
        detour_destroy(r.detour);
    }
    printf("}\n");
    cw_nav_scratch_destroy(r.query.scratch);
    cw_nav_index_release(r.query.index);
    cw_level_release(level);
    CW_FREE_VECTOR(queries);
    return 0;
}
