#include "commands.h"

#include "level/queries.h"
#include "nav/path.h"
#include "server/config/level_files.h"
#include "server/os/system.h"

typedef struct {
    bool json;
    double radius;
    int64_t repeat;
} path_options;

typedef struct {
    double *lengths; // infinite where there is no way
    size_t count;
    double seconds, build_seconds;
    size_t index_bytes;
} path_results;

static double seconds_since(uint64_t start) {
    return (double)(cw_now() - start) / CW_SECOND;
}

static void answer(const cw_nav_query *query, const cw_path_queries *queries, double *lengths) {
    for (size_t i = 0; i < queries->count; i++) {
        cw_nav_path path = cw_nav_find_path(query, queries->items[i].from, queries->items[i].to);
        lengths[i] = path.found ? path.length : INFINITY;
    }
}

static void print_json(const path_results *results) {
    cw_writer writer = {0};
    cw_write_begin_object(&writer);
    cw_put_array(&writer, "lengths");
    for (size_t i = 0; i < results->count; i++) {
        cw_write_number(&writer, results->lengths[i]);
    }
    cw_write_end_array(&writer);
    cw_put_number(&writer, "seconds", results->seconds);
    cw_put_number(&writer, "build_seconds", results->build_seconds);
    cw_put_integer(&writer, "index_bytes", (int64_t)results->index_bytes);
    cw_write_end_object(&writer);
    cw_print_line(&writer);
}

static void print_text(const path_results *results) {
    for (size_t i = 0; i < results->count; i++) {
        if (isinf(results->lengths[i])) {
            (void)puts("unreachable");
        } else {
            (void)printf("%.6f\n", results->lengths[i]);
        }
    }
    (void)printf("%zu queries, %.2f microseconds each; the index took %.3f s and has %.1f MB\n",
                 results->count, results->seconds * 1e6, results->build_seconds,
                 (double)results->index_bytes / 1e6);
}

static bool read_queries(cw_sources *sources, const char *path, cw_path_queries *queries) {
    const cw_source_file *file = cw_sources_read_text(sources, path);
    cw_error error;
    return file && (cw_read_path_queries(file->text, file->length, queries, &error) ||
                    cw_sources_fail(sources, file, &error));
}

static int find_paths(cw_invocation *invocation, void *context) {
    const path_options *options = context;
    cw_path_queries queries = {0};
    bool read = read_queries(&invocation->sources, invocation->operands.items[1], &queries);
    uint64_t start = cw_now();
    const cw_level *level =
        cw_sources_load_level(&invocation->sources, invocation->operands.items[0]);
    if (read && level) {
        cw_nav_query query = {cw_nav_index_acquire(level, options->radius, CW_NAV_FULL),
                              cw_nav_scratch_create(), NULL};
        path_results results = {.lengths = cw_allocate(queries.count, sizeof(double)),
                                .count = queries.count,
                                .build_seconds = seconds_since(start),
                                .index_bytes =
                                    cw_level_bytes(level) + cw_nav_index_bytes(query.index)};
        start = cw_now();
        for (int64_t round = 0; round < options->repeat; round++) {
            answer(&query, &queries, results.lengths);
        }
        double asked = (double)queries.count * (double)options->repeat;
        results.seconds = queries.count ? seconds_since(start) / asked : 0;
        (options->json ? print_json : print_text)(&results);
        free(results.lengths);
        cw_nav_scratch_destroy(query.scratch);
        cw_nav_index_release(query.index);
    }
    cw_level_release(level);
    CW_FREE_VECTOR(queries);
    return read && level ? CW_EXIT_SUCCESS : CW_EXIT_USAGE;
}

int cw_command_path(char **arguments) {
    cw_invocation invocation;
    path_options options = {.repeat = 5};
    const cw_cli_flag flags[] = {
        {"radius", "METRES", "Keep this far from walls (default: 0)", .number = &options.radius,
         .max = CW_NAV_MAX_RADIUS},
        {"repeat", "N", "Answer the file N times, for a steadier mean (default: 5)",
         .integer = &options.repeat, .min = 1, .max = 1e6},
        {"json", NULL, "Print JSON", .on = &options.json},
    };
    const cw_cli_usage usage = {
        "path",
        "LEVEL SCEN",
        "Find the shortest path for each query of a .scen file, with every door open, and\n"
        "print the lengths and the time.",
        .min_operands = 2,
        .max_operands = 2,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    return cw_invoke(&invocation, &usage, arguments, find_paths, &options);
}
