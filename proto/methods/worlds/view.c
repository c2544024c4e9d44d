// world.view: what a map needs to draw a world of any size.
#include "command/area.h"
#include "methods/common/filter.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "wire/values.h"
#include "world/api/map_view.h"

enum { DEFAULT_AGENTS = 1000, MOST_AGENTS = 20000, STEPS = 9999 };

static const char *const keys[] = {[CW_BY_STATE] = "state",
                                   [CW_BY_GOAL] = "goal",
                                   [CW_BY_ACTION] = "action",
                                   [CW_BY_BRAIN] = "brain",
                                   NULL};

static bool read_query(cw_call *call, cw_view_query *query, cw_error *error) {
    int64_t limit = DEFAULT_AGENTS;
    uint32_t by = CW_BY_STATE;
    if (!cw_json_get_integer(call->params, "limit", 0, MOST_AGENTS, &limit, error) ||
        !cw_json_get_choice(call->params, "by", keys, &by, error) ||
        !cw_read_filter(call, &query->filter, error)) {
        return false;
    }
    query->limit = (size_t)limit;
    query->by = (cw_view_key)by;
    query->category = cw_text_param(call, "category");
    const cJSON *area = cw_param_of(call, "area");
    if (!area) {
        query->area = cw_world_bounds(call->world->world);
        return true;
    }
    return cw_read_area(area, &query->area, error) || cw_fail_within(error, "area");
}

static void put_area(cw_writer *writer, const cw_view_query *query) {
    cw_put_object(writer, "area");
    cw_write_key(writer, "min");
    cw_write_vec3(writer, query->area.low);
    cw_write_key(writer, "max");
    cw_write_vec3(writer, query->area.high);
    cw_write_end_object(writer);
}

static void put_categories(cw_writer *writer, const cw_view *view) {
    cw_put_array(writer, "categories");
    for (size_t index = 0; index < view->category_count; index++) {
        const cw_view_category *category = &view->categories[index];
        cw_write_begin_object(writer);
        cw_put_text(writer, "brain", category->brain->name);
        cw_put_text(writer, "name", category->name);
        cw_put_bool(writer, "passive", category->passive);
        cw_put_integer(writer, "count", (int64_t)category->count);
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
}

static int64_t step_of(double value, double min, double max) {
    return max > min ? (int64_t)((value - min) / (max - min) * STEPS + 0.5) : 0;
}

static void put_agents(cw_writer *writer, const cw_view *view, const cw_view_query *query) {
    const cw_view_agent *end = view->agents + view->agent_count;
    cw_put_array(writer, "ids");
    for (const cw_view_agent *agent = view->agents; agent < end; agent++) {
        cw_write_id(writer, agent->id);
    }
    cw_write_end_array(writer);
    cw_put_array(writer, "points");
    for (const cw_view_agent *agent = view->agents; agent < end; agent++) {
        cw_write_integer(writer, step_of(agent->position.x, query->area.low.x, query->area.high.x));
        cw_write_integer(writer, step_of(agent->position.z, query->area.low.z, query->area.high.z));
        cw_write_integer(writer, agent->category);
    }
    cw_write_end_array(writer);
}

static bool world_view(cw_call *call, cw_error *error) {
    uint64_t began = cw_service_now(call->service);
    cw_view_query query;
    if (!read_query(call, &query, error)) {
        return false;
    }
    cw_view view = cw_world_view(call->world->world, &query, call->arena);
    cw_writer *writer = call->result;
    cw_put_integer(writer, "tick", cw_world_tick(call->world->world));
    put_area(writer, &query);
    cw_put_integer(writer, "total", (int64_t)view.total);
    cw_put_integer(writer, "untested", (int64_t)view.untested);
    put_categories(writer, &view);
    put_agents(writer, &view, &query);
    cw_put_number(writer, "ms", (double)(cw_service_now(call->service) - began) / 1e6);
    return true;
}

static const cw_rpc_param category_fields[] = {
    {"brain", CW_IS_TEXT, "Its agents' brain.", .required = true},
    {"name", CW_IS_TEXT | CW_IS_NULL,
     "Their state, goal, action or brain; null when they have none.", .required = true},
    {"passive", CW_IS_BOOL,
     "The brain decides nothing, so a tag of theirs stands for a state, goal or action.",
     .required = true},
    {"count", CW_IS_INTEGER, "Those in the area that pass `brain`, `tag` and `where`.",
     .required = true},
    {0},
};

const cw_rpc_method cw_method_world_view = {
    .name = "world.view",
    .description = "Counts the agents in a box by category, and gives a steady sample for a map.",
    .handler = world_view,
    .access = CW_READS,
    .in_world = true,
    .partial = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM,
        {"area", CW_IS_OBJECT, "The box; by default the least that holds every agent.",
         .fields = cw_area_keys},
        {"by", CW_IS_TEXT, "What makes a category; `state` is that of the first root machine.",
         .choices = keys, .fallback = "\"state\""},
        CW_FILTER_PARAMS, {"category", CW_IS_TEXT, "Sample only the categories of this name."},
        {"limit", CW_IS_INTEGER, "The most agents in the sample.", .fallback = "1000", .min = 0,
         .max = MOST_AGENTS}),
    .result = CW_PARAMS(
        {"tick", CW_IS_INTEGER, "The world's tick.", .required = true},
        {"area", CW_IS_OBJECT, "The box.", .required = true, .fields = cw_area_keys},
        {"total", CW_IS_INTEGER, "The agents that the sample was drawn from.", .required = true},
        {"untested", CW_IS_INTEGER,
         "The agents in the box that were left out because `where` was too dear to ask of all.",
         .required = true},
        {"categories", CW_IS_ARRAY, "Those that have agents in the box.", .required = true,
         .items = CW_IS_OBJECT, .fields = category_fields},
        {"ids", CW_IS_ARRAY, "The sample.", .required = true, .items = CW_IS_ID},
        {"points", CW_IS_ARRAY,
         "Three numbers for each id: x and z, from 0 to 9999 across the box, and an index in "
         "`categories`.",
         .required = true, .items = CW_IS_INTEGER},
        {"ms", CW_IS_NUMBER, "How long this took, for a client that paces itself.",
         .required = true}),
};
