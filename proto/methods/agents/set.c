// What a game sends in every frame: agent.set and action.report.
#include "command/changes.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "wire/values.h"
#include "world/api/control.h"

typedef struct {
    uint32_t *facts;  // by the crowd's brain
    cw_value *values; // by agent
} column;

static bool read_cell(const cw_world *world, const cJSON *cell, const cw_fact *fact,
                      cw_value *value, cw_error *error) {
    // Columns are mostly of numbers, which need no detour through cw_external_value.
    if (fact->type.kind == CW_NUMBER && cell->type == cJSON_Number) {
        *value = (cw_value){.number = cell->valuedouble + 0.0}; // no negative zero
        return cw_fact_fit(fact, value);
    }
    return cw_read_value(world, cell, fact, value, error);
}

static bool read_column(cw_call *call, const cw_crowd *crowd, const cJSON *cells, column *read,
                        cw_error *error) {
    if (!cw_json_expect_array(cells, error)) {
        return false;
    }
    read->facts = CW_NEW(call->arena, uint32_t, crowd->brain_count);
    for (uint32_t kind = 0; kind < crowd->brain_count; kind++) {
        read->facts[kind] = cw_find_fact(crowd->brains[kind], cells->string, error);
        if (read->facts[kind] == CW_NONE) {
            return false;
        }
    }
    read->values = cw_arena_take(call->arena, crowd->count * sizeof(cw_value));
    const cJSON *cell = cells->child;
    size_t row = 0;
    for (; cell && row < crowd->count; cell = cell->next, row++) {
        uint32_t kind = crowd->kinds[row];
        if (crowd->agents[row] &&
            !read_cell(call->world->world, cell, &crowd->brains[kind]->facts[read->facts[kind]],
                       &read->values[row], error)) {
            return cw_fail_within(error, "[%zu]", row);
        }
    }
    if (cell || row < crowd->count) {
        return cw_fail(error, CW_INVALID, "expected %zu values, one for each id, found %zu",
                       crowd->count, cw_json_count(cells));
    }
    return true;
}

static void write_column(cw_world *world, const cw_crowd *crowd, column read) {
    for (size_t row = 0; row < crowd->count; row++) {
        if (crowd->agents[row]) {
            cw_agent_set(world, crowd->agents[row], read.facts[crowd->kinds[row]],
                         read.values[row]);
        }
    }
}

static bool set_columns(cw_call *call, const cJSON *json, cw_error *error) {
    cw_crowd crowd;
    if (!cw_read_crowd(call, &crowd, error)) {
        return false;
    }
    column *columns = CW_NEW(call->arena, column, cw_json_count(json));
    size_t count = 0;
    const cJSON *cells = NULL;
    cJSON_ArrayForEach (cells, json) {
        if (!read_column(call, &crowd, cells, &columns[count++], error)) {
            return cw_fail_within(error, "columns.%s", cells->string);
        }
    }
    for (size_t index = 0; index < count; index++) {
        write_column(call->world->world, &crowd, columns[index]);
    }
    cw_put_missing(call->result, &crowd);
    return true;
}

// Finds the agent in the member `key` of a row, and reads the row's facts unless it has gone.
static bool read_subject(cw_call *call, const cJSON *json, const char *key, cw_handle *agent,
                         cw_fact_changes *facts, cw_error *error) {
    const cw_world *world = call->world->world;
    const cJSON *member = cw_json_require(json, key, error);
    if (!member) {
        return false;
    }
    cw_id id;
    if (!cw_read_id(member, &id, error)) {
        return cw_fail_within(error, "%s", key);
    }
    *agent = cw_agent_find(world, id);
    return !*agent || cw_read_fact_changes(cw_call_context(call), cw_agent_brain(world, *agent),
                                           json, facts, error);
}

typedef struct {
    const cJSON *json;
    cw_handle agent;
    cw_fact_changes facts;
    cw_tag_list tags, added, removed;
} agent_row;

static bool read_row(cw_call *call, agent_row *row, cw_error *error) {
    static const char *const keys[] = {"id", "facts", "tags", "add_tags", "remove_tags", NULL};
    return cw_json_check_keys(row->json, keys, error) &&
           read_subject(call, row->json, "id", &row->agent, &row->facts, error) &&
           cw_read_tags(cw_call_context(call), row->json, "tags", &row->tags, error) &&
           cw_read_tags(cw_call_context(call), row->json, "add_tags", &row->added, error) &&
           cw_read_tags(cw_call_context(call), row->json, "remove_tags", &row->removed, error);
}

static bool check_row_tags(const cw_world *world, const agent_row *row, cw_error *error) {
    if (!cw_world_check_tags(world, row->tags.items, row->tags.count, error)) {
        return cw_fail_within(error, "tags");
    }
    return cw_world_check_tags(world, row->added.items, row->added.count, error) ||
           cw_fail_within(error, "add_tags");
}

// The world must have room for the new tags of all the rows together.
static bool check_tags(const cw_world *world, const agent_row *rows, size_t count,
                       cw_error *error) {
    CW_VECTOR(const char *) tags = {0};
    for (const agent_row *row = rows; row < rows + count; row++) {
        for (size_t index = 0; index < row->tags.count; index++) {
            CW_PUSH(tags, row->tags.items[index]);
        }
        for (size_t index = 0; index < row->added.count; index++) {
            CW_PUSH(tags, row->added.items[index]);
        }
    }
    bool valid = tags.count == 0 || cw_world_check_tags(world, tags.items, tags.count, error);
    CW_FREE_VECTOR(tags);
    for (size_t index = 0; !valid && index < count; index++) {
        if (!check_row_tags(world, &rows[index], error)) {
            return cw_fail_within(error, "agents[%zu]", index);
        }
    }
    if (!valid) {
        error->path[0] = '\0';
    }
    return valid || cw_fail_within(error, "agents");
}

static void write_row(cw_world *world, const agent_row *row) {
    cw_apply_fact_changes(world, row->agent, row->facts);
    if (row->tags.given) {
        cw_agent_clear_tags(world, row->agent);
    }
    cw_apply_tags(world, row->agent, row->tags, true);
    cw_apply_tags(world, row->agent, row->added, true);
    cw_apply_tags(world, row->agent, row->removed, false);
}

static bool set_rows(cw_call *call, const cJSON *json, cw_error *error) {
    agent_row *rows = CW_NEW(call->arena, agent_row, cw_json_count(json));
    size_t count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json) {
        rows[count].json = item;
        if (!read_row(call, &rows[count], error)) {
            return cw_fail_within(error, "agents[%zu]", count);
        }
        count++;
    }
    if (!check_tags(call->world->world, rows, count, error)) {
        return false;
    }
    cw_put_array(call->result, "missing");
    for (const agent_row *row = rows; row < rows + count; row++) {
        if (row->agent) {
            write_row(call->world->world, row);
        } else {
            cw_write_tree(call->result, cw_json_member(row->json, "id"));
        }
    }
    cw_write_end_array(call->result);
    return true;
}

static bool agent_set(cw_call *call, cw_error *error) {
    const cJSON *rows = cw_param_of(call, "agents");
    const cJSON *ids = cw_param_of(call, "ids");
    const cJSON *columns = cw_param_of(call, "columns");
    if (rows && !ids && !columns) {
        return set_rows(call, rows, error);
    }
    if (!rows && ids && columns) {
        return set_columns(call, columns, error);
    }
    cw_fail(error, CW_INVALID, "give either 'agents', or 'ids' and 'columns'");
    if (rows || (!ids && !columns)) {
        return cw_fail_within(error, "agents");
    }
    return cw_fail_within(error, ids ? "columns" : "ids");
}

static const char *const report_results[] = {"done", "failed", NULL};

typedef struct {
    cw_handle agent;
    const char *token;
    uint32_t result; // in report_results
    cw_fact_changes facts;
} report;

static bool read_report(cw_call *call, const cJSON *json, report *read, cw_error *error) {
    static const char *const keys[] = {"agent", "run", "result", "facts", NULL};
    return cw_json_check_keys(json, keys, error) &&
           read_subject(call, json, "agent", &read->agent, &read->facts, error) &&
           cw_json_require(json, "run", error) &&
           cw_json_get_text(json, "run", &read->token, error) &&
           cw_json_require(json, "result", error) &&
           cw_json_get_choice(json, "result", report_results, &read->result, error);
}

// False when it is stale.
static bool apply_report(cw_world *world, const report *read) {
    cw_run run;
    if (!read->agent || !cw_parse_run(read->token, &run) ||
        !cw_agent_report(world, read->agent, run, read->result == 0 ? CW_DONE : CW_FAILED)) {
        return false;
    }
    cw_apply_fact_changes(world, read->agent, read->facts);
    return true;
}

static bool action_report(cw_call *call, cw_error *error) {
    const cJSON *list = cw_param_of(call, "reports");
    report *reports = CW_NEW(call->arena, report, cw_json_count(list));
    size_t count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!read_report(call, item, &reports[count], error)) {
            return cw_fail_within(error, "reports[%zu]", count);
        }
        count++;
    }
    cw_put_array(call->result, "stale");
    for (size_t index = 0; index < count; index++) {
        if (!apply_report(call->world->world, &reports[index])) {
            cw_write_text(call->result, reports[index].token);
        }
    }
    cw_write_end_array(call->result);
    return true;
}

static const cw_rpc_param row_fields[] = {
    CW_ID_PARAM,
    {"facts", CW_IS_OBJECT, "New values."},
    {"tags", CW_IS_ARRAY, "Replaces all of its tags.", .items = CW_IS_TEXT},
    {"add_tags", CW_IS_ARRAY, "Added after `tags`.", .items = CW_IS_TEXT},
    {"remove_tags", CW_IS_ARRAY, "Removed last.", .items = CW_IS_TEXT},
    {0},
};

const cw_rpc_method cw_method_agent_set = {
    .name = "agent.set",
    .description = "Sets facts and tags, by agent or by column. It wakes nobody.",
    .handler = agent_set,
    .access = CW_WRITES,
    .in_world = true,
    .params =
        CW_PARAMS(CW_WORLD_PARAM,
                  {"agents", CW_IS_ARRAY, "The changes, by agent.", .items = CW_IS_OBJECT,
                   .fields = row_fields},
                  {"ids", CW_IS_ARRAY, "The agents that the columns are for.", .items = CW_IS_ID},
                  {"columns", CW_IS_OBJECT, "For each fact, a list with one value for each id."}),
    .result = CW_PARAMS(CW_MISSING_RESULT),
};

static const cw_rpc_param report_fields[] = {
    {"agent", CW_IS_ID, "Who acted.", .required = true},
    {"run", CW_IS_TEXT, "The token from its action.start.", .required = true},
    {"result", CW_IS_TEXT, "How it ended.", .required = true, .choices = report_results},
    {"facts", CW_IS_OBJECT, "Values to set after the effects."},
    {0},
};

const cw_rpc_method cw_method_action_report = {
    .name = "action.report",
    .description = "Ends running actions. The effects of those that are done apply at once.",
    .handler = action_report,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, {"reports", CW_IS_ARRAY, "In order.", .required = true,
                                         .items = CW_IS_OBJECT, .fields = report_fields}),
    .result = CW_PARAMS({"stale", CW_IS_ARRAY, "The tokens that named no running action.",
                         .required = true, .items = CW_IS_TEXT}),
};
