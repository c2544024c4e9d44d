// Reading agents: agent.get and agent.list.
#include "methods/agents/agent_fields.h"
#include "methods/agents/perceive.h"
#include "methods/common/filter.h"
#include "methods/common/lookup.h"
#include "methods/common/page.h"
#include "methods/handlers.h"
#include "methods/planning/plans.h"
#include "wire/values.h"
#include "world/api/costs.h"
#include "world/api/inspect.h"
#include "json/decimal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

// A page ends after so many agents have been looked at, or nodes of `where` evaluated, so that a
// rare or expensive filter holds up no tick.
enum { MOST_EXAMINED = 1 << 18, MOST_NODES = 1 << 22 };

static bool agent_get(cw_call *call, cw_error *error) {
    cw_handle agent = cw_named_agent(call, call->world->world, error);
    cw_selection selected;
    if (!agent || !cw_read_selection(call, &selected, error)) {
        return false;
    }
    cw_put_agent(call, agent, &selected);
    return true;
}

static bool id_begins(cw_id id, const char *prefix, bool any_case) {
    char digits[CW_DECIMAL_ROOM + 1];
    if (!id.text) {
        *cw_print_integer(digits, id.number) = '\0';
    }
    const char *text = id.text ? id.text : digits;
    return (any_case ? strncasecmp : strncmp)(text, prefix, strlen(prefix)) == 0;
}

static bool read_cursor(const char *text, uint64_t *cursor, cw_error *error) {
    char *end = NULL;
    errno = 0;
    *cursor = strtoull(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || errno) {
        cw_fail(error, CW_INVALID, "'%s' is not a cursor of agent.list", text);
        return cw_fail_within(error, "cursor");
    }
    return true;
}

static size_t most_examined(const cw_filter *filter) {
    size_t most = MOST_EXAMINED;
    for (size_t index = 0; index < filter->brain_count; index++) {
        const cw_expr *where = filter->brains[index].where;
        size_t fitting = where ? MOST_NODES / (where->size + 1) + 1 : most;
        most = fitting < most ? fitting : most;
    }
    return most;
}

// Returns whether agents are left, in which case `*cursor` is before the first of them. It stops
// well short of limits.read_candidates, so only a very expensive agent reaches that.
static bool write_page(cw_call *call, cw_page *page, const cw_filter *wanted,
                       const cw_selection *selected, uint64_t *cursor) {
    cw_world *world = call->world->world;
    const char *prefix = cw_text_param(call, "id_prefix");
    bool any_case = cJSON_IsTrue(cw_param_of(call, "ignore_case"));
    uint64_t most_work = call->service->options.limits.read_candidates / 4;
    for (size_t left = most_examined(wanted); left && cw_world_query_work(world) <= most_work;
         left--) {
        uint64_t after = *cursor;
        size_t length = call->result->length;
        cw_handle agent = cw_agents_next(world, &after);
        if (!agent) {
            return false;
        }
        if ((!prefix || id_begins(cw_agent_id(world, agent), prefix, any_case)) &&
            cw_agent_matches(world, agent, wanted)) {
            if (!cw_page_take(page, call->result)) {
                return true;
            }
            cw_write_begin_object(call->result);
            cw_put_agent(call, agent, selected);
            cw_write_end_object(call->result);
        }
        if (cw_world_skipped_query(world)) {
            call->result->length = length;
            return true;
        }
        *cursor = after;
    }
    return true;
}

static bool agent_list(cw_call *call, cw_error *error) {
    cw_page page;
    cw_filter wanted;
    cw_selection selected;
    uint64_t cursor = 0;
    if (!cw_read_page(call, &page, error) || !cw_read_filter(call, &wanted, error) ||
        !cw_read_selection(call, &selected, error) ||
        (page.cursor && !read_cursor(page.cursor, &cursor, error))) {
        return false;
    }
    cw_put_array(call->result, "agents");
    uint64_t first = cursor;
    bool more = write_page(call, &page, &wanted, &selected, &cursor);
    if (cursor == first && cw_world_skipped_query(call->world->world)) {
        return cw_end_read(call->service, call->world->world, error);
    }
    cw_write_end_array(call->result);
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, cursor);
    cw_put_text(call->result, "cursor", more ? digits : NULL);
    return true;
}

#define FIELDS_PARAM                                                                               \
    {                                                                                              \
        "fields", CW_IS_ARRAY,                                                                     \
            "The members or single facts to give besides `id`; by default all but `plan`.",        \
            .items = CW_IS_TEXT                                                                    \
    }

static const cw_rpc_param agent_result[] = {
    CW_ID_PARAM,
    {"brain", CW_IS_TEXT, "Its brain's name."},
    {"facts", CW_IS_OBJECT, "Its own facts."},
    {"tags", CW_IS_ARRAY, "The tags that it holds.", .items = CW_IS_TEXT},
    {"states", CW_IS_OBJECT, "The state of each running machine."},
    {"choices", CW_IS_OBJECT, "The option of each utility that has chosen one."},
    {"trees", CW_IS_OBJECT,
     "The running leaves of each running tree, by name or else by path; only if its brain has "
     "trees."},
    {"goal", CW_IS_TEXT | CW_IS_NULL, "The goal that it pursues."},
    {"action", CW_IS_OBJECT | CW_IS_NULL, "The action that runs on `main`.",
     .fields = CW_PARAMS({"name", CW_IS_TEXT, "Its name.", .required = true},
                         {"run", CW_IS_TEXT, "Its token.", .required = true},
                         {"target", CW_IS_ID, "The agent that it aims at."},
                         {"position", CW_IS_ARRAY, "Where its target is now."},
                         {"params", CW_IS_OBJECT, "Its parameters, as they read now."})},
    {"actions", CW_IS_ARRAY,
     "Every running action, in the form of `action`, with its `channel` and the tick in which it "
     "`started`.",
     .items = CW_IS_OBJECT},
    {"path", CW_IS_ARRAY,
     "Its position, the turns ahead and the end, or none if it is going nowhere; only on a level.",
     .items = CW_IS_ARRAY},
    {"plan", CW_IS_OBJECT, "As agent.plan gives it; only if `fields` names it.",
     .fields = cw_agent_plan_fields},
    {"think", CW_IS_OBJECT, "Whether it thinks; only if its brain has tiers or `unless_tags`.",
     .fields = cw_pace_fields},
    {"perceptions", CW_IS_ARRAY,
     "What it remembers, by agent and sense; only if its brain has `senses`.",
     .items = CW_IS_OBJECT, .fields = cw_perception_fields},
    {0},
};

const cw_rpc_method cw_method_agent_get = {
    .name = "agent.get",
    .description = "Reads one agent.",
    .handler = agent_get,
    .quick = true,
    .access = CW_READS,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM, CW_ID_PARAM, FIELDS_PARAM),
    .result = agent_result,
};

const cw_rpc_method cw_method_agent_list = {
    .name = "agent.list",
    .description = "Lists agents, in spawn order.",
    .handler = agent_list,
    .partial = true,
    .access = CW_READS,
    .in_world = true,
    .params =
        CW_PARAMS(CW_WORLD_PARAM, CW_FILTER_PARAMS,
                  {"id_prefix", CW_IS_TEXT, "Only those whose id, as text, begins with this."},
                  {"ignore_case", CW_IS_BOOL, "Whether `id_prefix` takes A to Z for a to z.",
                   .fallback = "false"},
                  FIELDS_PARAM, CW_PAGE_PARAMS),
    .result = CW_PARAMS({"agents", CW_IS_ARRAY, "One page.", .required = true,
                         .items = CW_IS_OBJECT, .fields = agent_result},
                        CW_CURSOR_RESULT),
};
