#include "reader/tasks/composition.h"

#include "base/unreachable.h"

static cw_channels channels_of_plans(const cw_brain *brain, cw_indexes actions) {
    cw_channels channels = CW_GOAL_CHANNEL_BIT;
    for (uint32_t index = 0; index < actions.count; index++) {
        const cw_action *action = &brain->actions[actions.items[index]];
        channels |= (cw_channels)(action->effects.count > 0) << action->channel;
    }
    return channels;
}

cw_composition cw_composition_begin(cw_reader *reader) {
    cw_arena *arena = &reader->document->arena;
    uint32_t count = reader->brain->task_count + 1; // with room for the default planner
    return (cw_composition){
        reader, CW_NEW(arena, cw_footprint, count), CW_NEW(arena, uint32_t, count), 0,
        channels_of_plans(reader->brain,
                          (cw_indexes){reader->every_index, reader->brain->action_count})};
}

static void add(cw_footprint *whole, const cw_footprint *part) {
    whole->channels |= part->channels;
    whole->binds |= part->binds;
    whole->params |= part->params;
    whole->reads |= part->reads;
    whole->steps += part->steps;
}

bool cw_check_side_by_side(cw_reader *reader, const cJSON *json, const char *whose,
                           const cw_footprint *earlier, const cw_footprint *later) {
    cw_channels channels = earlier->channels & later->channels;
    cw_bindings names =
        (earlier->binds & (later->binds | later->reads)) | (later->binds & earlier->reads);
    if (channels & CW_GOAL_CHANNEL_BIT) {
        return cw_refuse(reader->document, json,
                         "both %s lead to goals, but an agent pursues one goal at a time", whose);
    }
    if (channels) {
        bool plans = (earlier->channels | later->channels) & CW_GOAL_CHANNEL_BIT;
        return cw_refuse(reader->document, json,
                         "both %s lead to actions on the channel '%s', but an agent performs one "
                         "action at a time on each%s",
                         whose, reader->channels.items[__builtin_ctz(channels)],
                         plans ? "; a goal may use any action with effects, unless a planner lists "
                                 "its 'actions'"
                               : "");
    }
    if (names) {
        return cw_refuse(reader->document, json,
                         "both %s use '%s' and one binds it, but a name has one value at a time; "
                         "rename it in one of them",
                         whose, reader->bindings.items[__builtin_ctzll(names)]);
    }
    return true;
}

static bool is_condition_tree(const cw_reader *reader, uint32_t task) {
    const cw_task *entry = &reader->tasks[task];
    return entry->kind == CW_TASK_TREE && reader->brain->trees[entry->index].nodes[0].is_condition;
}

// Marks what the present branch can run. Returns a task that one from `first` on can too, or
// CW_NONE. Actions and goals are kept apart by their channels, and conditions keep no state.
static uint32_t find_shared(cw_composition *all, uint32_t task, uint32_t first) {
    const cw_reader *reader = all->reader;
    if (task == CW_NONE || all->reached_by[task] == all->branches ||
        cw_task_classes[reader->tasks[task].kind].acts || is_condition_tree(reader, task)) {
        return CW_NONE;
    }
    if (all->reached_by[task] >= first) {
        return task;
    }
    all->reached_by[task] = all->branches;
    cw_indexes branches = reader->tasks[task].branches;
    uint32_t shared = CW_NONE;
    for (uint32_t branch = 0; shared == CW_NONE && branch < branches.count; branch++) {
        shared = find_shared(all, branches.items[branch], first);
    }
    return shared;
}

static void check_instances(cw_composition *all, const cw_tree *tree, uint32_t number,
                            const cw_node_source *sources) {
    uint32_t first = all->branches + 1;
    CW_EACH_CHILD (child, tree, number) {
        all->branches++;
        for (uint32_t node = child; node < tree->nodes[child].end; node++) {
            uint32_t shared = find_shared(all, tree->nodes[node].run, first);
            if (shared != CW_NONE) {
                cw_refuse(all->reader->document, sources[node].json,
                          "'%s' would run in two branches of a 'parallel', but an agent has one "
                          "instance of each task",
                          all->reader->tasks[shared].name);
                return;
            }
        }
    }
}

// One that is cooling down after it held would fail when it is read again.
static bool can_be_condition(const cw_reader *reader, const cw_tree_node *node) {
    if (node->cooldown || node->repeat == CW_FOREVER) {
        return false;
    }
    switch (node->kind) {
    case CW_NODE_RUN:
        return node->run != CW_NONE && is_condition_tree(reader, node->run);
    case CW_NODE_IF:
    case CW_NODE_SEQUENCE:
    case CW_NODE_SELECTOR:
    case CW_NODE_PARALLEL:
    case CW_NODE_FOR:
        return true;
    case CW_NODE_DO:
    case CW_NODE_WAIT:
    case CW_NODE_WAIT_FOR:
        return false;
    }
    CW_UNREACHABLE();
}

static cw_footprint compose_node(cw_composition *all, const cw_tree *tree, uint32_t number,
                                 const cw_node_source *sources) {
    cw_tree_node *node = (cw_tree_node *)&tree->nodes[number];
    cw_footprint whole = {.steps = 1};
    if (node->run != CW_NONE) {
        add(&whole, &all->footprints[node->run]);
    }
    node->is_condition = can_be_condition(all->reader, node);
    bool checks = node->kind == CW_NODE_PARALLEL;
    CW_EACH_CHILD (child, tree, number) {
        cw_footprint part = compose_node(all, tree, child, sources);
        checks = checks && cw_check_side_by_side(all->reader, sources[child].json,
                                                 "this branch and an earlier one", &whole, &part);
        add(&whole, &part);
        node->is_condition &= tree->nodes[child].is_condition;
    }
    if (checks) {
        check_instances(all, tree, number, sources);
    }
    whole.reads |= sources[number].reads;
    whole.binds |= node->params.binds;
    whole.params |= node->params.binds;
    if (node->is_condition) { // its names are bound only while it is read
        whole.reads &= ~node->params.binds;
        whole.binds = whole.params = 0;
    }
    node->channels = whole.channels;
    return whole;
}

static cw_footprint compose_branches(const cw_composition *all, const cw_task *task) {
    cw_footprint whole = {0};
    uint64_t longest = 0;
    for (uint32_t branch = 0; branch < task->branches.count; branch++) {
        if (task->branches.items[branch] != CW_NONE) {
            const cw_footprint *part = &all->footprints[task->branches.items[branch]];
            add(&whole, part);
            longest = part->steps > longest ? part->steps : longest;
        }
    }
    whole.steps = longest + 1;
    return whole;
}

static cw_footprint compose_utility(const cw_composition *all, const cw_task *task) {
    const cw_utility *utility = &all->reader->brain->utilities[task->index];
    cw_footprint whole = compose_branches(all, task);
    for (uint32_t option = 0; option < utility->option_count; option++) {
        whole.binds |= utility->options[option].binds;
    }
    return whole;
}

// One that can end may go through all its states in one think.
static cw_footprint compose_machine(const cw_composition *all, const cw_task *task) {
    const cw_machine *machine = &all->reader->brain->machines[task->index];
    cw_footprint whole = compose_branches(all, task);
    uint64_t steps = 1;
    bool ends = false;
    for (uint32_t index = 0; index < machine->state_count; index++) {
        const cw_state *state = &machine->states[index];
        whole.binds |= state->params.binds;
        whole.params |= state->params.binds;
        steps += state->run == CW_NONE ? 0 : all->footprints[state->run].steps;
        ends |= state->final != CW_NOT_FINAL;
    }
    whole.steps = ends ? steps : whole.steps;
    return whole;
}

static cw_footprint footprint_of(cw_composition *all, const cw_task *task) {
    const cw_brain *brain = all->reader->brain;
    switch (task->kind) {
    case CW_TASK_ACTION:
        return (cw_footprint){.channels = 1U << brain->actions[task->index].channel,
                              .reads = brain->actions[task->index].needs};
    case CW_TASK_GOAL:
        return (cw_footprint){.channels = all->channels_of_goals};
    case CW_TASK_PLANNER: {
        cw_indexes actions = brain->planners[task->index].actions;
        return (cw_footprint){.channels = actions.count == brain->action_count
                                              ? all->channels_of_goals
                                              : channels_of_plans(brain, actions)};
    }
    case CW_TASK_UTILITY:
        return compose_utility(all, task);
    case CW_TASK_MACHINE:
        return compose_machine(all, task);
    case CW_TASK_TREE:
        return compose_node(all, &brain->trees[task->index], 0,
                            all->reader->node_sources.items[task->index]);
    }
    CW_UNREACHABLE();
}

static bool listens(const cw_reader *reader, const cw_task *task) {
    bool found = task->kind == CW_TASK_MACHINE ||
                 (task->kind == CW_TASK_TREE && reader->brain->trees[task->index].listeners.count);
    for (uint32_t branch = 0; !found && branch < task->branches.count; branch++) {
        uint32_t child = task->branches.items[branch];
        found = child != CW_NONE && reader->tasks[child].listens;
    }
    return found;
}

void cw_compose_task(cw_composition *all, uint32_t number) {
    cw_reader *reader = all->reader;
    cw_task *task = &reader->tasks[number];
    cw_footprint *footprint = &all->footprints[number];
    *footprint = footprint_of(all, task);
    task->channels = footprint->channels;
    task->listens = listens(reader, task);
    if (footprint->steps > CW_MOST_NODES) {
        cw_refuse_over(reader->document, reader->task_section.entries.items[number].json,
                       "nodes beneath one task, counting a tree each time that it is run",
                       CW_MOST_NODES);
        footprint->steps = 0; // so that the tasks above are not refused too
    }
}
