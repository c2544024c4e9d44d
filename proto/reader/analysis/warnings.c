// Finds what is legal but probably a mistake. Nothing that a built-in or included brain defines is
// called unused or unreachable: a library offers more than any one user needs.
#include "brain/variants.h"
#include "reader/reader.h"

#include <string.h>

// Planners times goals could be quadratic, so after this many steps a goal counts as served.
enum { MOST_GOAL_STEPS = 4000000 };
// What effects can make of a fact.
enum { MADE_FALSE = 1, MADE_TRUE = 2, MADE_ANYTHING = 3 };

static bool is_own(const cJSON *json) {
    return json && !cw_node_of(json)->included;
}

static void warn_unused(cw_reader *reader, const cw_section *section, const char *what) {
    for (size_t index = 0; index < section->entries.count; index++) {
        const cw_entry *entry = &section->entries.items[index];
        if (!entry->used && is_own(entry->json)) {
            cw_warn(reader->document, entry->json, "the %s '%s' is never used", what,
                    entry->json->string);
        }
    }
}

typedef struct {
    bool *reached;
    uint32_t *queue;
    uint32_t count;
} frontier;

static void reach(frontier *front, uint32_t index) {
    if (index != CW_NONE && !front->reached[index]) {
        front->reached[index] = true;
        front->queue[front->count++] = index;
    }
}

static frontier new_frontier(cw_reader *reader, uint32_t size) {
    cw_arena *arena = &reader->document->arena;
    return (frontier){CW_NEW(arena, bool, size), CW_NEW(arena, uint32_t, size), 0};
}

static void follow_gotos(frontier *front, cw_statements statements) {
    for (uint32_t index = 0; index < statements.count; index++) {
        const cw_statement *statement = &statements.items[index];
        if (statement->verb == CW_DO_GOTO) {
            reach(front, statement->index);
        } else if (statement->verb == CW_DO_IF) {
            follow_gotos(front, statement->body);
        }
    }
}

static void follow_transitions(frontier *front, cw_transitions transitions) {
    for (uint32_t index = 0; index < transitions.count; index++) {
        reach(front, transitions.items[index].to);
        reach(front, transitions.items[index].otherwise);
        follow_gotos(front, transitions.items[index].then);
    }
}

static void check_transitions(cw_reader *reader, const cJSON *list, cw_transitions transitions) {
    const cw_transition *transition = transitions.items;
    for (const cJSON *json = list ? list->child : NULL; json; json = json->next, transition++) {
        if (transition->to == CW_NONE && transition->then.count && !transition->internal) {
            cw_warn(reader->document, cw_json_member(json, "then"),
                    "'then' runs only with a state in 'to', so this never does");
        }
        if (transition->otherwise != CW_NONE && !transition->when) {
            cw_warn(reader->document, cw_json_member(json, "else"),
                    "without a 'when', 'else' is never taken");
        }
    }
}

static void check_machine(cw_reader *reader, const cw_machine *machine) {
    frontier front = new_frontier(reader, machine->state_count);
    reach(&front, machine->initial);
    follow_transitions(&front, machine->any);
    for (uint32_t visited = 0; visited < front.count; visited++) {
        const cw_state *state = &machine->states[front.queue[visited]];
        reach(&front, state->next);
        follow_transitions(&front, state->transitions);
        follow_gotos(&front, state->on_enter);
        follow_gotos(&front, state->on_think);
        follow_gotos(&front, state->on_leave);
    }
    const cJSON *definition = reader->task_section.entries.items[machine->task].json;
    check_transitions(reader, cw_json_member(definition, "any"), machine->any);
    uint32_t index = 0;
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, cw_json_member(definition, "states")) {
        if (!front.reached[index] && is_own(json)) {
            cw_warn(reader->document, json,
                    "the state '%s' is unreachable: only agent.transition could enter it",
                    json->string);
        }
        check_transitions(reader, cw_json_member(json, "transitions"),
                          machine->states[index++].transitions);
    }
}

// A planner reaches an action only if it has effects.
static void reach_actions(const cw_brain *brain, frontier *front, cw_indexes actions) {
    for (uint32_t index = 0; index < actions.count; index++) {
        const cw_action *action = &brain->actions[actions.items[index]];
        reach(front, action->effects.count ? action->task : CW_NONE);
    }
}

static void reach_members(cw_reader *reader, frontier *front, const bool *direct) {
    const cw_brain *brain = reader->brain;
    bool all_goals = false;
    bool all_actions = false;
    for (uint32_t goal = 0; goal < brain->goal_count; goal++) {
        all_actions |= direct[goal];
    }
    for (const cw_planner *planner = brain->planners;
         planner < CW_END_OF(brain->planners, brain->planner_count); planner++) {
        if (!front->reached[planner->task]) {
            continue;
        }
        bool every_goal = planner->goals.count == brain->goal_count;
        for (uint32_t index = 0; !(every_goal && all_goals) && index < planner->goals.count;
             index++) {
            reach(front, brain->goals[planner->goals.items[index]].task);
        }
        all_goals |= every_goal;
        all_actions |= planner->actions.count == brain->action_count;
        if (!all_actions) {
            reach_actions(brain, front, planner->actions);
        }
    }
    if (all_actions) {
        reach_actions(brain, front, (cw_indexes){reader->every_index, brain->action_count});
    }
}

// Marks the tasks that can run as used, and the goals that run without a planner as `direct`.
static void check_tasks(cw_reader *reader, bool *direct) {
    const cw_brain *brain = reader->brain;
    frontier front = new_frontier(reader, brain->task_count);
    for (uint32_t index = 0; index < brain->roots.count; index++) {
        reach(&front, brain->roots.items[index]);
    }
    for (uint32_t visited = 0; visited < front.count; visited++) {
        uint32_t task = front.queue[visited];
        if (brain->tasks[task].kind == CW_TASK_GOAL) {
            direct[brain->tasks[task].index] = true;
        }
        for (uint32_t branch = 0; branch < brain->tasks[task].branches.count; branch++) {
            reach(&front, brain->tasks[task].branches.items[branch]);
        }
    }
    reach_members(reader, &front, direct);
    for (uint32_t task = 0; task < brain->task_count; task++) {
        cw_entry *entry = &reader->task_section.entries.items[task];
        entry->used = front.reached[task];
        const cw_task *unused = &brain->tasks[task];
        if (!entry->used && is_own(entry->json)) {
            bool inert =
                unused->kind == CW_TASK_ACTION && !brain->actions[unused->index].effects.count;
            cw_warn(reader->document, entry->json, "the task '%s' is never used: nothing runs it%s",
                    unused->name,
                    inert && brain->goal_count ? ", and without effects it is in no plan" : "");
        }
    }
}

typedef struct {
    const cw_brain *brain;
    uint8_t *made; // by slot_of
    size_t steps;
} supply;

static uint32_t slot_of(const cw_brain *brain, const cw_expr *expr) {
    switch (expr->op) {
    case CW_OP_FACT:
    case CW_OP_OTHER:
        return expr->index;
    case CW_OP_WORLD:
        return brain->all_fact_count + expr->index;
    default:
        return CW_NONE;
    }
}

static void stock_effects(supply *from, cw_statements effects, bool keep) {
    from->steps += effects.count + 1;
    for (uint32_t step = 0; step < effects.count; step++) {
        const cw_expr *result = effects.items[step].result;
        bool fixed = result->op == CW_OP_CONSTANT && result->type.kind == CW_BOOL;
        int made = !fixed ? MADE_ANYTHING : result->constant.number != 0 ? MADE_TRUE : MADE_FALSE;
        uint8_t *slot = &from->made[slot_of(from->brain, effects.items[step].place)];
        *slot = keep ? *slot | made : 0;
    }
}

// Records what the actions' effects make, or with `keep` false forgets it.
static void stock(supply *from, cw_indexes actions, bool keep) {
    for (uint32_t index = 0; index < actions.count; index++) {
        CW_EACH_VARIANT (variant, &from->brain->actions[actions.items[index]]) {
            stock_effects(from, from->brain->actions[variant].effects, keep);
        }
    }
}

static bool can_move(supply *from, const cw_expr *expr, int wanted) {
    from->steps++;
    uint32_t slot = slot_of(from->brain, expr);
    if (slot != CW_NONE && from->made[slot] & wanted) {
        return true;
    }
    if (expr->op == CW_OP_NOT && wanted != MADE_ANYTHING) {
        wanted ^= MADE_ANYTHING;
    } else if (expr->op != CW_OP_AND && expr->op != CW_OP_OR) {
        wanted = MADE_ANYTHING;
    }
    for (size_t index = 0; index < CW_COUNT_OF(expr->operands); index++) {
        if (expr->operands[index] && can_move(from, expr->operands[index], wanted)) {
            return true;
        }
    }
    return false;
}

static void serve_by_planners(cw_reader *reader, supply *from, bool *served) {
    const cw_brain *brain = reader->brain;
    for (uint32_t number = 0; number < brain->planner_count && from->steps < MOST_GOAL_STEPS;
         number++) {
        const cw_planner *planner = &brain->planners[number];
        stock(from, planner->actions, true);
        for (uint32_t index = 0; index < planner->goals.count; index++) {
            uint32_t goal = planner->goals.items[index];
            served[goal] |= can_move(from, brain->goals[goal].wants, MADE_TRUE);
        }
        stock(from, planner->actions, false);
    }
}

static void check_goals(cw_reader *reader, const bool *direct) {
    const cw_brain *brain = reader->brain;
    cw_arena *arena = &reader->document->arena;
    supply from = {brain, CW_NEW(arena, uint8_t, brain->all_fact_count + brain->world_fact_count),
                   0};
    bool *served = CW_NEW(arena, bool, brain->goal_count);
    serve_by_planners(reader, &from, served);
    bool gave_up = from.steps >= MOST_GOAL_STEPS;
    stock(&from, (cw_indexes){reader->every_index, brain->action_count}, true);
    for (uint32_t index = 0; index < brain->goal_count; index++) {
        const cw_goal *goal = &brain->goals[index];
        const cw_entry *entry = &reader->task_section.entries.items[goal->task];
        if (!entry->used && !is_own(entry->json)) {
            continue;
        }
        if (!can_move(&from, goal->wants, MADE_TRUE)) {
            cw_warn(reader->document, entry->json,
                    "no action can serve the goal '%s': no effect brings about what it wants",
                    goal->name);
        } else if (entry->used && !served[index] && !direct[index] && !gave_up) {
            cw_warn(reader->document, entry->json,
                    "no action can serve the goal '%s': its planner lists none that would",
                    goal->name);
        }
    }
}

static void check_idle_keys(cw_reader *reader) {
    const cJSON *memory = cw_top_level(reader, "memory");
    if (is_own(memory) && !reader->brain->perception.sense_count) {
        cw_warn(reader->document, memory, "without 'senses', 'memory' is never used");
    }
    const cJSON *near = cw_json_member(cw_top_level(reader, "think"), "near");
    if (is_own(near) && !reader->brain->think.tier_count) {
        cw_warn(reader->document, near, "'tiers' is empty, so 'near' is never used");
    }
}

static void check_queries(cw_reader *reader) {
    for (uint32_t index = 0; index < reader->query_section.entries.count; index++) {
        const cw_query *query = &reader->brain->queries[index];
        const cw_entry *entry = &reader->query_section.entries.items[index];
        bool bounded = query->within || cw_json_member(entry->json, "limit");
        if (query->kind == CW_QUERY_AGENTS && !bounded && entry->used && is_own(entry->json)) {
            cw_warn(reader->document, entry->json,
                    "the query '%s' has neither 'within' nor 'limit', so each agent may look at "
                    "every other",
                    query->name);
        }
    }
}

void cw_find_warnings(cw_reader *reader) {
    const cw_brain *brain = reader->brain;
    if (cw_built_in_brain_text(brain->name) &&
        strcmp(cw_built_in_brain_text(brain->name), brain->source) == 0) {
        return;
    }
    bool *direct = CW_NEW(&reader->document->arena, bool, brain->goal_count);
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        check_machine(reader, &brain->machines[index]);
    }
    cw_find_tree_warnings(reader);
    check_tasks(reader, direct);
    check_goals(reader, direct);
    check_queries(reader);
    // A brain without tasks holds its facts and definitions for others.
    if (brain->task_count) {
        warn_unused(reader, &reader->fact_section, "fact");
        warn_unused(reader, &reader->world_fact_section, "world fact");
        warn_unused(reader, &reader->pair_fact_section, "pair fact");
        warn_unused(reader, &reader->query_section, "query");
        warn_unused(reader, &reader->defines, "define");
        warn_unused(reader, &reader->routines, "routine");
        check_idle_keys(reader);
    }
}
