#include "commands.h"

#include "level/svg.h"
#include "server/config/level_files.h"
#include "server/os/files.h"
#include "json/read.h"

#include <strings.h>

enum { AS_JSON, AS_SVG, BY_EXTENSION };

typedef struct {
    uint32_t format;
    bool svg;
    const char *output;
} level_options;

static void write_json(cw_writer *writer, const cw_level *level) {
    cw_arena arena = {0};
    cw_error never;
    cw_write_indented(writer, cw_json_parse(&arena, level->source, strlen(level->source),
                                            (cw_json_options){0}, &never));
    cw_arena_free(&arena);
}

static bool wants_svg(const level_options *options) {
    const char *extension = options->output ? strrchr(options->output, '.') : NULL;
    bool named_svg = extension && strcasecmp(extension, ".svg") == 0;
    return options->svg || options->format == AS_SVG ||
           (options->format == BY_EXTENSION && named_svg);
}

static int convert(cw_invocation *invocation, void *context) {
    const level_options *options = context;
    const cw_level *level =
        cw_sources_load_level(&invocation->sources, invocation->operands.items[0]);
    if (!level) {
        return CW_EXIT_USAGE;
    }
    cw_writer writer = {0};
    (wants_svg(options) ? cw_level_write_svg : write_json)(&writer, level);
    cw_level_release(level);
    if (!options->output) {
        cw_print_line(&writer);
        return CW_EXIT_SUCCESS;
    }
    cw_error error;
    CW_WRITE_LITERAL(&writer, "\n");
    bool written = cw_replace_file(options->output, writer.bytes, writer.length, &error);
    cw_writer_free(&writer);
    return written ? CW_EXIT_SUCCESS : cw_complain("%s: %s", options->output, error.message);
}

int cw_command_level(char **arguments) {
    cw_invocation invocation;
    level_options options = {.format = BY_EXTENSION};
    const cw_cli_flag flags[] = {
        {"format", "FORMAT", "json (default) or svg", .choice = &options.format,
         .choices = CW_KEYS("json", "svg")},
        {"svg", NULL, "The same as --format svg", .on = &options.svg},
        {"output", "FILE", "Write to FILE; one that ends in .svg gets a drawing",
         .text = &options.output},
    };
    const cw_cli_usage usage = {
        "level",
        "FILE",
        "Check a level (JSON, .map, .wkt or .obj), and print it as JSON or draw it as SVG.",
        .min_operands = 1,
        .max_operands = 1,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    return cw_invoke(&invocation, &usage, arguments, convert, &options);
}
