#include "server/config/schemas.h"

#include "describe/openrpc.h"
#include "describe/schema.h"
#include "level/reader.h"
#include "methods/table.h"
#include "scenario/scenario.h"
#include "server/config/settings.h"
#include "server/os/files.h"

#include <inttypes.h>

const char *const cw_schema_names[] = {"brain", "scenario", "config", "level", "openrpc", NULL};

typedef CW_VECTOR(cw_rpc_param) param_list;

static void list_limits(param_list *limits, cw_arena *arena) {
    for (const cw_limit *limit = cw_limit_table; limit->name; limit++) {
        cw_rpc_param param = {limit->name,
                              CW_IS_INTEGER,
                              limit->description,
                              .fallback = cw_arena_format(arena, "%" PRIu64, limit->initial),
                              .min = (double)limit->min,
                              .max = (double)limit->max};
        CW_PUSH(*limits, param);
    }
    CW_PUSH(*limits, (cw_rpc_param){0});
}

static void put_config(cw_writer *writer, cw_arena *arena) {
    param_list limits = {0};
    param_list settings = {0};
    list_limits(&limits, arena);
    for (const cw_rpc_param *setting = cw_settings; setting->name; setting++) {
        cw_rpc_param param = *setting;
        if (strcmp(param.name, "limits") == 0) {
            param.fields = limits.items;
        }
        CW_PUSH(settings, param);
    }
    CW_PUSH(settings, (cw_rpc_param){0});
    cw_put_file_heading(writer, "A Clockwork config: the daemon's settings and limits.");
    cw_put_record_schema(writer, settings.items, CW_SCHEMA_FILE);
    CW_FREE_VECTOR(limits);
    CW_FREE_VECTOR(settings);
}

static void put_members(cw_writer *writer, cw_schema_kind kind, cw_arena *arena) {
    switch (kind) {
    case CW_SCHEMA_OF_BRAIN:
        cw_put_file_heading(writer,
                            "A Clockwork brain: what a kind of character knows, can do and wants.");
        cw_put_brain_schema(writer, "#");
        break;
    case CW_SCHEMA_OF_SCENARIO:
        cw_put_file_heading(writer, "A Clockwork scenario: a world, its brains and its agents.");
        cw_put_record_schema(writer, cw_scenario_keys, CW_SCHEMA_FILE);
        break;
    case CW_SCHEMA_OF_CONFIG:
        put_config(writer, arena);
        break;
    case CW_SCHEMA_OF_LEVEL:
        cw_put_file_heading(writer,
                            "A Clockwork level: a floor, with doors, links, zones and lines.");
        cw_put_shape_schema(writer, &cw_level_shape);
        break;
    case CW_SCHEMA_OF_PROTOCOL:
        cw_put_openrpc(writer, cw_methods);
        break;
    }
}

void cw_write_schema(cw_writer *output, cw_schema_kind kind) {
    cw_arena arena = {0};
    cw_writer compact = {0};
    cw_write_begin_object(&compact);
    put_members(&compact, kind, &arena);
    cw_write_end_object(&compact);
    cw_error never;
    cw_write_indented(
        output, cw_json_parse(&arena, compact.bytes, compact.length, (cw_json_options){0}, &never));
    CW_WRITE_LITERAL(output, "\n");
    cw_writer_free(&compact);
    cw_arena_free(&arena);
}
