// path_race LEVEL QUERIES ROUNDS RADIUS: answers the queries with Clockwork and with Detour in
// turn, and prints as JSON each round's mean processor time for all of them and for the shortest
// tenth. Detour's polygons are not shrunk, whatever the radius.
#include "nav/path.h"
#include "race.h"

#include <stdio.h>

typedef struct {
    cw_nav_query query;
    detour_peer *detour;
} racers;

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

int main(int argc, char **argv) {
    cw_error error = {.message = "usage: path_race LEVEL QUERIES ROUNDS RADIUS"};
    cw_path_queries queries = {0};
    double start = cpu_seconds();
    const cw_level *level = argc == 5 ? load_race(argv + 1, &queries, &error) : NULL;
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
