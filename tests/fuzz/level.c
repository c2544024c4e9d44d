// Any bytes as a level file of each kind. One that is accepted must answer queries consistently,
// and so must the source that a save holds.
#include "base/random.h"
#include "fuzz.h"
#include "level/queries.h"
#include "level/reader.h"
#include "level/svg.h"
#include "nav/path.h"

static cw_nav_point draw_point(const cw_level *level, uint64_t key) {
    cw_nav_point corners[3];
    cw_level_triangle(level, false, cw_mix(key) % cw_level_triangle_count(level, false), corners);
    double part = key % 3 ? cw_random(key, 0) : 0;
    return (cw_nav_point){corners[0].x + (corners[1].x - corners[0].x) * part, corners[0].y,
                          corners[0].z + (corners[2].z - corners[0].z) * part};
}

static double ask(const cw_level *level, double radius) {
    cw_door_set closed = {{5}};
    cw_nav_query query = {cw_nav_index_acquire(level, radius, CW_NAV_FULL), cw_nav_scratch_create(),
                          &closed};
    double total = 0;
    for (uint64_t key = 0; key < 8; key++) {
        cw_nav_point from = draw_point(level, key);
        cw_nav_point to = draw_point(level, key + 100);
        bool reachable = cw_nav_reachable(&query, from, to);
        cw_nav_path path = cw_nav_find_path(&query, from, to);
        require(path.found == reachable, "what is reachable has a path");
        cw_nav_follow_floor(&query, &path);
        total += path.length;
        cw_nav_place place = path.points[0].place;
        cw_nav_move(level, query.scratch, &closed, radius, &place, to.x - from.x, to.z - from.z);
        require(cw_nav_locate(level, place.at, place.triangle, &place),
                "a body stays on the floor");
        cw_nav_hit hit;
        total += cw_nav_visible(level, query.scratch, &closed, from, to, &hit);
    }
    cw_nav_scratch_destroy(query.scratch);
    cw_nav_index_release(query.index);
    return total;
}

static void try_level(const cw_level *level) {
    cw_error error;
    const cw_level *again = cw_level_compile_text(level->source, &error);
    require(again && again->hash == level->hash, "a level's source gives the same source");
    require(ask(level, 0) == ask(again, 0), "and the same answers for a point");
    require(ask(level, 0.3) == ask(again, 0.3), "and for a body");
    cw_writer svg = {0};
    cw_level_write_svg(&svg, level);
    cw_writer_free(&svg);
    cw_level_release(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"a.json", "a.map", "a.wkt", "a.obj"};
    cw_error error;
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        error.message[0] = '\0';
        const cw_level *level = cw_level_read_file(names[i], (const char *)data, size, &error);
        require(level || error.message[0], "a refusal has a cause");
        if (level) {
            try_level(level);
        }
        cw_level_release(level);
    }
    cw_path_queries queries = {0};
    require(cw_read_path_queries((const char *)data, size, &queries, &error) || error.line,
            "a refusal of queries has a place");
    CW_FREE_VECTOR(queries);
    return 0;
}
