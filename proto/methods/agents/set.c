// What a game sends in every frame: agent.set and action.report.
#include "command/report.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"

#include <stdio.h>

typedef struct {
    uint32_t *facts;          // by the crowd's brain; CW_NONE where it lacks the fact
    cw_value *values;         // by agent; NULL if the whole column was rejected
    bool *rejected;           // by agent; NULL until one is
    cw_fact_changes *entries; // by agent, for those to whom it is a list or a map; or NULL
} column;

static bool read_cell(const cw_command_context *context, const cJSON *cell, const cw_fact *fact,
                      cw_value *value, cw_error *error) {
    // Columns are mostly of numbers, which need no detour through cw_external_value.
    if (fact->type.kind == CW_NUMBER && cell->type == cJSON_Number) {
        *value = (cw_value){.number = cell->valuedouble + 0.0}; // no negative zero
        return cw_fact_fit(fact, value);
    }
    return cw_read_value(context, cell, fact, value, error);
}

// Whether to go on.
static bool reject_cell(cw_command_context context, const cw_crowd *crowd, const char *name,
                        size_t row, column *read, cw_error *error) {
    if (!context.rejections) {
        return cw_fail_within(error, "[%zu]", row);
    }
    if (!read->rejected) {
        read->rejected = CW_NEW(context.arena, bool, crowd->count);
    }
    read->rejected[row] = true;
    char list[sizeof error->path];
    (void)snprintf(list, sizeof list, "columns.%s", name);
    cw_item_place place = {
        list, row, cw_id_json(context.arena, cw_agent_id(context.world, crowd->agents[row])), NULL};
    return cw_reject(context.rejections, &place, name, error);
}

// For an agent whose brain has no plain fact of that name.
static bool read_collection_cell(const cw_command_context *context, const cw_crowd *crowd,
                                 const cJSON *cell, const char *name, size_t row, column *read,
                                 cw_error *error) {
    const cw_brain *brain = crowd->brains[crowd->kinds[row]];
    const cw_collection *collection = cw_own_collection(brain, name);
    if (!collection) {
        cw_find_fact(brain, name, error);
        return false;
    }
    if (!read->entries) {
        read->entries = CW_NEW(context->arena, cw_fact_changes, crowd->count);
    }
    read->entries[row].items = CW_NEW(context->arena, cw_fact_change, cw_json_count(cell) + 1);
    return cw_read_collection_changes(context, brain, collection, cell, &read->entries[row], error);
}

static bool read_cells(cw_command_context context, const cw_crowd *crowd, const cJSON *cells,
                       column *read, cw_error *error) {
    cw_value *values = cw_arena_take(context.arena, crowd->count * sizeof(cw_value));
    const cJSON *cell = cells->child;
    size_t row = 0;
    for (; cell && row < crowd->count; cell = cell->next, row++) {
        if (!crowd->agents[row]) {
            continue;
        }
        const cw_brain *brain = crowd->brains[crowd->kinds[row]];
        uint32_t fact = read->facts[crowd->kinds[row]];
        if (fact == CW_NONE
                ? read_collection_cell(&context, crowd, cell, cells->string, row, read, error)
                : read_cell(&context, cell, &brain->facts[fact], &values[row], error)) {
            continue;
        }
        if (!reject_cell(context, crowd, cells->string, row, read, error)) {
            return false;
        }
    }
    if (cell || row < crowd->count) {
        return cw_fail(error, CW_INVALID, "expected %zu values, one for each id, found %zu",
                       crowd->count, cw_json_count(cells));
    }
    read->values = values;
    return true;
}

static bool read_column(cw_command_context context, const cw_crowd *crowd, const cJSON *cells,
                        column *read, cw_error *error) {
    if (!cw_json_expect_array(cells, error)) {
        return false;
    }
    read->facts = CW_NEW(context.arena, uint32_t, crowd->brain_count);
    for (uint32_t kind = 0; kind < crowd->brain_count; kind++) {
        read->facts[kind] = cw_find_fact(crowd->brains[kind], cells->string, error);
        if (read->facts[kind] == CW_NONE && !context.rejections &&
            !cw_own_collection(crowd->brains[kind], cells->string)) {
            return false;
        }
    }
    return read_cells(context, crowd, cells, read, error);
}

static void write_column(cw_world *world, const cw_crowd *crowd, column read) {
    for (size_t row = 0; read.values && row < crowd->count; row++) {
        if (read.entries && read.entries[row].items) {
            cw_apply_fact_changes(world, crowd->agents[row], read.entries[row]);
        } else if (crowd->agents[row] && !(read.rejected && read.rejected[row])) {
            cw_agent_set(world, crowd->agents[row], read.facts[crowd->kinds[row]],
                         read.values[row]);
        }
    }
}

static bool set_columns(cw_call *call, cw_command_context context, cw_error *error) {
    const cJSON *json = cw_param_of(call, "columns");
    cw_crowd crowd;
    if (!cw_read_crowd_within(call, context, &crowd, error)) {
        return false;
    }
    column *columns = CW_NEW(call->arena, column, cw_json_count(json));
    size_t count = 0;
    const cJSON *cells = NULL;
    cJSON_ArrayForEach (cells, json) {
        if (!read_column(context, &crowd, cells, &columns[count++], error)) {
            cw_fail_within(error, "columns.%s", cells->string);
            if (!cw_reject(context.rejections, NULL, cells->string, error)) {
                return false;
            }
        }
    }
    for (size_t index = 0; index < count; index++) {
        write_column(context.world, &crowd, columns[index]);
    }
    return true;
}

static bool set_rows(cw_call *call, cw_command_context context, cw_error *error) {
    cw_set_command command;
    if (!cw_set_read(context, call->params, "agents", &command, error) ||
        !cw_set_check_tags(context, &command, 1, error)) {
        return false;
    }
    cw_set_apply(context, command);
    return true;
}

static bool check_form(const cw_call *call, cw_error *error) {
    const cJSON *rows = cw_param_of(call, "agents");
    const cJSON *ids = cw_param_of(call, "ids");
    const cJSON *columns = cw_param_of(call, "columns");
    if (rows ? !ids && !columns : ids && columns) {
        return true;
    }
    cw_fail(error, CW_INVALID, "give either 'agents', or 'ids' and 'columns'");
    if (rows || (!ids && !columns)) {
        return cw_fail_within(error, "agents");
    }
    return cw_fail_within(error, ids ? "columns" : "ids");
}

static bool agent_set(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_rejections rejections;
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    context.rejections = cw_rejections_begin(call, &rejections);
    if (!check_form(call, error) ||
        !(cw_param_of(call, "agents") ? set_rows : set_columns)(call, context, error)) {
        return false;
    }
    cw_rejections_end(context.rejections);
    cw_put_missing_ids(call->result, &missing);
    return true;
}

static bool action_report(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_rejections rejections;
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    context.rejections = cw_rejections_begin(call, &rejections);
    cw_report_command command;
    if (!cw_report_read(context, cw_param_of(call, "reports"), &command, error)) {
        return false;
    }
    cw_report_apply(context, command);
    cw_rejections_end(context.rejections);
    cw_put_array(call->result, "stale");
    for (size_t index = 0; index < command.count; index++) {
        if (command.reports[index].stale) {
            cw_write_text(call->result, command.reports[index].token);
        }
    }
    cw_write_end_array(call->result);
    if (missing.first) {
        cw_put_missing_ids(call->result, &missing);
    }
    return true;
}

const cw_rpc_method cw_method_agent_set = {
    .name = "agent.set",
    .description = "Sets facts and tags, by agent or by column. It wakes nobody.",
    .handler = agent_set,
    .quick = true,
    .access = CW_WRITES,
    .in_world = true,
    .params =
        CW_PARAMS(CW_WORLD_PARAM,
                  {"agents", CW_IS_ARRAY, "The changes, by agent.", .items = CW_IS_OBJECT,
                   .fields = cw_set_row_fields},
                  {"ids", CW_IS_ARRAY, "The agents that the columns are for.", .items = CW_IS_ID},
                  {"columns", CW_IS_OBJECT, "For each fact, a list with one value for each id."},
                  CW_PARTIAL_PARAM),
    .result = CW_PARAMS(CW_MISSING_RESULT, CW_REJECTED_RESULTS),
};

const cw_rpc_method cw_method_action_report = {
    .name = "action.report",
    .description = "Ends running actions. The effects of those that are done apply at once.",
    .handler = action_report,
    .quick = true,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM,
                        {"reports", CW_IS_ARRAY, "In order.", .required = true,
                         .items = CW_IS_OBJECT, .fields = cw_report_fields},
                        CW_PARTIAL_PARAM),
    .result =
        CW_PARAMS({"stale", CW_IS_ARRAY, "The tokens that named no running action.",
                   .required = true, .items = CW_IS_TEXT},
                  {"missing", CW_IS_ARRAY,
                   "The ids in `facts` and `then` that name no agent, if any.", .items = CW_IS_ID},
                  CW_REJECTED_RESULTS),
};
