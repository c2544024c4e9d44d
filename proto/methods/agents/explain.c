// Why an agent does what it does: agent.explain.
#include "base/random.h"
#include "methods/agents/clause_json.h"
#include "methods/agents/tree_json.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "methods/planning/solver.h"
#include "wire/values.h"
#include "world/api/control.h"

enum {
    DEFAULT_TREE_NODES = 200,
    MOST_TREE_NODES = 10000,
    SEARCH_WORK = 50000, // it runs between ticks, so it must be short
};

typedef struct {
    cw_world *world;
    cw_handle agent;
    const cw_brain *brain;
    cw_writer *writer;
    size_t end; // the length at which the reply is full
    bool *truncated;
} subject;

static bool read_subject(cw_call *call, subject *about, cw_error *error) {
    cw_world *world = call->world->world;
    cw_handle agent = cw_named_agent(call, world, error);
    if (!agent) {
        return false;
    }
    *about = (subject){world,
                       agent,
                       cw_agent_brain(world, agent),
                       call->result,
                       call->result->length + call->service->options.limits.reply_bytes,
                       CW_NEW(call->arena, bool, 1)};
    cw_write_key(call->result, "id");
    cw_write_id(call->result, cw_agent_id(world, agent));
    cw_put_integer(call->result, "tick", cw_world_tick(world));
    return true;
}

static void put_value(const subject *about, const char *key, cw_type type, cw_value value) {
    cw_write_key(about->writer, key);
    cw_write_external(about->writer, cw_world_export(about->world, type, value));
}

static void put_goals(const subject *about, const cw_goal_report *reports) {
    static const char *const verdicts[] = {
        [CW_GOAL_ACTIVE] = "active",           [CW_GOAL_SEARCHING] = "searching",
        [CW_GOAL_ELIGIBLE] = "eligible",       [CW_GOAL_REACHED] = "reached",
        [CW_GOAL_NO_PLAN] = "no_plan",         [CW_GOAL_WHEN_FALSE] = "when_false",
        [CW_GOAL_WHILE_FALSE] = "while_false", [CW_GOAL_BANNED] = "banned",
    };
    cw_writer *writer = about->writer;
    cw_put_array(writer, "goals");
    for (uint32_t goal = 0; goal < about->brain->goal_count; goal++) {
        const cw_goal_report *report = &reports[goal];
        cw_write_begin_object(writer);
        cw_put_text(writer, "name", about->brain->goals[goal].name);
        cw_put_number(writer, "priority", report->priority);
        cw_put_number(writer, "inertia", report->inertia);
        cw_put_text(writer, "verdict", verdicts[report->verdict]);
        cw_put_bool(writer, "forced", report->forced);
        cw_put_bool(writer, "banned",
                    cw_agent_has_override(about->world, about->agent, CW_BAN_GOAL, goal));
        if (report->verdict == CW_GOAL_NO_PLAN) {
            cw_put_blocked_by(writer, report->blocked_by, report->blocked_count);
        }
        cw_put_unmet(writer, about->world, report->unmet);
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
}

static void put_actions(const subject *about, const cw_action_report *reports) {
    static const char *const verdicts[] = {
        [CW_ACTION_RUNNING] = "running",
        [CW_ACTION_READY] = "ready",
        [CW_ACTION_REQUIRES_FALSE] = "requires_false",
        [CW_ACTION_NO_TARGET] = "no_target",
        [CW_ACTION_UNBOUND] = "unbound",
        [CW_ACTION_RESTING] = "resting",
        [CW_ACTION_DISABLED] = "disabled",
    };
    cw_writer *writer = about->writer;
    cw_put_array(writer, "actions");
    for (uint32_t action = 0; action < about->brain->action_count; action++) {
        const cw_action_report *report = &reports[action];
        cw_write_begin_object(writer);
        cw_put_text(writer, "name", about->brain->actions[action].name);
        cw_put_number(writer, "cost", report->cost);
        cw_put_text(writer, "verdict",
                    report->out_of_range ? "would_fail" : verdicts[report->verdict]);
        if (report->out_of_range) {
            cw_put_text(writer, "out_of_range", report->out_of_range);
        }
        cw_put_unmet(writer, about->world, report->unmet);
        cw_put_bool(writer, "waived",
                    cw_agent_has_override(about->world, about->agent, CW_WAIVE_REQUIRES, action));
        if (report->params.count) {
            cw_write_key(writer, "params");
            cw_write_fields(writer, report->params);
        }
        if (report->target) {
            put_value(about, "target", (cw_type){.kind = CW_AGENT},
                      (cw_value){.number = (double)report->target});
        }
        if (about->brain->actions[action].has_target &&
            (report->verdict == CW_ACTION_RUNNING || report->verdict == CW_ACTION_READY)) {
            cw_put_number(writer, "distance", report->distance);
        }
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
}

static void put_search(const subject *about, uint32_t goal, uint32_t nodes) {
    cw_write_key(about->writer, "search");
    if (about->brain->goal_count == 0 || nodes == 0) {
        cw_write_null(about->writer);
        return;
    }
    cw_solver *solver =
        cw_solver_adopt(cw_agent_what_if(about->world, about->agent, goal, NULL, 0, 0));
    cw_solver_glance(solver, SEARCH_WORK);
    cw_write_begin_object(about->writer);
    cw_solver_put_result(solver, about->writer);
    cw_solver_put_tree(solver, nodes, about->writer);
    cw_write_end_object(about->writer);
    cw_solver_destroy(solver);
}

static void put_context(const subject *about, const cw_option *option, const cw_value *context) {
    cw_put_object(about->writer, "context");
    for (uint32_t index = 0; index < option->source_count + option->param_count; index++) {
        uint32_t local = index < option->source_count
                             ? option->sources[index].local
                             : option->params[index - option->source_count].local;
        put_value(about, about->brain->locals[local].name, about->brain->locals[local].type,
                  context[index]);
    }
    cw_write_end_object(about->writer);
}

static void put_considerations(cw_writer *writer, const cw_option *option,
                               const cw_consideration_report *reports) {
    cw_put_array(writer, "considerations");
    for (uint32_t index = 0; reports && index < option->consideration_count; index++) {
        cw_write_begin_object(writer);
        cw_put_text(writer, "input", option->considerations[index].text);
        cw_put_number(writer, "value", reports[index].input);
        cw_put_number(writer, "min", reports[index].min);
        cw_put_number(writer, "max", reports[index].max);
        cw_put_number(writer, "x", reports[index].x);
        cw_put_number(writer, "score", reports[index].y);
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
}

static void write_option(const subject *about, const cw_utility *utility,
                         const cw_option_report *report) {
    static const char *const verdicts[] = {
        [CW_OPTION_CHOSEN] = "chosen",
        [CW_OPTION_CANDIDATE] = "candidate",
        [CW_OPTION_LESS_URGENT] = "less_urgent",
        [CW_OPTION_ZERO] = "zero",
        [CW_OPTION_CANNOT_START] = "cannot_start",
        [CW_OPTION_NO_CONTEXT] = "no_context",
        [CW_OPTION_WHEN_FALSE] = "when_false",
        [CW_OPTION_WHILE_FALSE] = "while_false",
        [CW_OPTION_TAGS] = "tags",
    };
    const cw_option *option = &utility->options[report->option];
    cw_writer *writer = about->writer;
    cw_write_begin_object(writer);
    cw_put_text(writer, "name", option->name);
    cw_put_text(writer, "utility", utility->name);
    cw_put_integer(writer, "group", option->group);
    cw_put_text(writer, "verdict", verdicts[report->verdict]);
    cw_put_bool(writer, "running", report->running);
    cw_put_number(writer, "score", report->score);
    cw_put_number(writer, "weight", report->weight);
    cw_put_number(writer, "penalty", report->penalty);
    cw_put_number(writer, "bias", report->bias);
    cw_put_number(writer, "retained", report->retained);
    if (report->context && option->source_count + option->param_count > 0) {
        put_context(about, option, report->context);
    }
    if (report->unmet) {
        cw_put_unmet(writer, about->world, *report->unmet);
    }
    put_considerations(writer, option, report->considerations);
    cw_write_end_object(writer);
}

static void put_utilities(const subject *about, const cw_utility_report *reports) {
    const cw_brain *brain = about->brain;
    cw_put_array(about->writer, "utilities");
    for (uint32_t utility = 0; utility < brain->utility_count; utility++) {
        cw_write_begin_object(about->writer);
        cw_put_text(about->writer, "name", brain->utilities[utility].name);
        cw_put_bool(about->writer, "active", reports[utility].active);
        cw_write_end_object(about->writer);
    }
    cw_write_end_array(about->writer);
    cw_put_array(about->writer, "options");
    bool full = false;
    for (uint32_t utility = 0; utility < brain->utility_count; utility++) {
        for (uint32_t index = 0; index < reports[utility].option_count; index++) {
            full = about->writer->length >= about->end;
            if (!full) {
                write_option(about, &brain->utilities[utility], &reports[utility].options[index]);
            }
        }
    }
    cw_write_end_array(about->writer);
    *about->truncated |= full;
}

static const char *state_name(const cw_machine *machine, uint32_t state) {
    return state == CW_NONE ? NULL : machine->states[state].name;
}

static void write_transition(const subject *about, const cw_machine *machine,
                             const cw_transition_report *report) {
    static const char *const verdicts[] = {
        [CW_TRANSITION_FIRES] = "fires",
        [CW_TRANSITION_OUTRANKED] = "outranked",
        [CW_TRANSITION_REMAINS] = "remains",
        [CW_TRANSITION_WAITS] = "waits",
    };
    const cw_transition *transition = report->transition;
    cw_writer *writer = about->writer;
    cw_write_begin_object(writer);
    cw_put_text(writer, "name", transition->name);
    cw_put_bool(writer, "any", report->any);
    cw_put_array(writer, "on");
    for (uint32_t index = 0; index < transition->on.count; index++) {
        cw_write_text(writer, about->brain->events[transition->on.items[index]].name);
    }
    cw_write_end_array(writer);
    cw_put_text(writer, "to", state_name(machine, transition->to));
    cw_put_text(writer, "else", state_name(machine, transition->otherwise));
    cw_put_bool(writer, "holds", report->holds);
    cw_put_text(writer, "target", state_name(machine, report->target));
    cw_put_unmet(writer, about->world, report->unmet);
    cw_put_text(writer, "verdict", verdicts[report->verdict]);
    cw_write_end_object(writer);
}

static void put_machines(const subject *about, const cw_machine_report *reports) {
    cw_writer *writer = about->writer;
    cw_put_array(writer, "machines");
    for (uint32_t index = 0; index < about->brain->machine_count; index++) {
        const cw_machine *machine = &about->brain->machines[index];
        const cw_machine_report *report = &reports[index];
        cw_write_begin_object(writer);
        cw_put_text(writer, "name", machine->name);
        cw_put_text(writer, "state", state_name(machine, report->state));
        cw_put_number(writer, "state_time", report->state_seconds);
        cw_put_array(writer, "transitions");
        for (uint32_t number = 0; number < report->transition_count; number++) {
            write_transition(about, machine, &report->transitions[number]);
        }
        cw_write_end_array(writer);
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
}

static void put_trees(const subject *about, const cw_tree_report *reports) {
    *about->truncated |=
        !cw_put_tree_reports(about->writer, about->world, about->brain, reports, about->end);
}

// All that there is to say of a planner is in its goals.
static void put_planners(const subject *about, const cw_planner_report *reports) {
    (void)about;
    (void)reports;
}

#define PUT_REPORTS(constant, name, section, ...)                                                  \
    case constant:                                                                                 \
        put_##section(about, why->section);                                                        \
        break;

static void put_reports(const subject *about, const cw_explanation *why, cw_task_kind kind) {
    switch (kind) { CW_EACH_TASK_KIND(PUT_REPORTS) }
}

// Uses the agent's own brain: the library may hold another version, and stores includes unmerged.
static void put_source(const subject *about, bool whole) {
    const char *source = about->brain->source;
    cw_write_key(about->writer, "source_hash");
    cw_write_hex(about->writer, cw_hash_text(source));
    if (whole) {
        cw_write_key(about->writer, "source");
        cw_write_raw(about->writer, source, strlen(source));
    }
}

static bool agent_explain(cw_call *call, cw_error *error) {
    subject about;
    int64_t nodes = DEFAULT_TREE_NODES;
    if (!read_subject(call, &about, error) ||
        !cw_json_get_integer(call->params, "tree_nodes", 0, MOST_TREE_NODES, &nodes, error)) {
        return false;
    }
    const char *goal_name = cw_text_param(call, "goal");
    uint32_t goal = goal_name ? cw_find_task(about.brain, CW_TASK_GOAL, goal_name, error) : CW_NONE;
    if (goal_name && goal == CW_NONE) {
        return cw_fail_within(error, "goal");
    }
    cw_explanation why = cw_agent_explain(about.world, about.agent, call->arena);
    cw_put_text(call->result, "brain", about.brain->name);
    put_source(&about, cJSON_IsTrue(cw_param_of(call, "source")));
    for (size_t kind = CW_TASK_KINDS; kind--;) { // from those that decide to those that act
        put_reports(&about, &why, (cw_task_kind)kind);
    }
    if (*about.truncated) {
        cw_put_bool(call->result, "truncated", true);
    }
    put_search(&about, goal, (uint32_t)nodes);
    return true;
}

#define LIST_RESULT(name, description)                                                             \
    { name, CW_IS_ARRAY, description, .required = true, .items = CW_IS_OBJECT }

const cw_rpc_method cw_method_agent_explain = {
    .name = "agent.explain",
    .description = "Says how each of an agent's deciders sees things now. It changes nothing.",
    .handler = agent_explain,
    .access = CW_READS,
    .in_world = true,
    .params =
        CW_PARAMS(CW_WORLD_PARAM, CW_ID_PARAM,
                  {"goal", CW_IS_TEXT, "The goal to search for; by default its own, or its best."},
                  {"tree_nodes", CW_IS_INTEGER,
                   "The most nodes of the search to show; 0 skips the search.", .fallback = "200"},
                  {"source", CW_IS_BOOL, "Whether to give its brain too.", .fallback = "false"}),
    .result = CW_PARAMS(
        CW_ID_PARAM, {"tick", CW_IS_INTEGER, "The world's tick.", .required = true},
        {"brain", CW_IS_TEXT, "Its brain's name.", .required = true},
        {"source_hash", CW_IS_TEXT, "Changes when `source` does.", .required = true},
        {"source", CW_IS_OBJECT, "Its brain as this world runs it, with the includes merged."},
        LIST_RESULT("trees", "Each one's status, and that of each of its nodes."),
        LIST_RESULT("machines", "Each one's state, and each transition's verdict."),
        LIST_RESULT("utilities", "Whether each is running."),
        LIST_RESULT("options", "Each one's score in each context, down to its considerations."),
        {"truncated", CW_IS_BOOL,
         "Some options or nodes were left out, for the size of the reply."},
        LIST_RESULT("goals", "Each one's priority and verdict."),
        LIST_RESULT("actions", "Each one's cost, target and verdict."),
        {"search", CW_IS_OBJECT | CW_IS_NULL, "As plan.solve, with the search's `tree`.",
         .required = true}),
};
