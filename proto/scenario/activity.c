#include "scenario/activity.h"

#include "world/api/agents.h"
#include "world/api/inspect.h"

#include <string.h>

const char *const cw_activity_names[] = {"action", "state", "goal", "node", "option"};

typedef struct {
    const cw_brain *brain;
    cw_world *world;
    cw_handle agent; // 0 to list all of the brain's
    cw_arena *arena;
    CW_VECTOR(cw_activity) found;
} lister;

static void list_actions(lister *list) {
    const cw_brain *brain = list->brain;
    for (uint32_t action = 0; !list->agent && action < brain->action_count; action++) {
        CW_PUSH(list->found, (cw_activity){NULL, brain->actions[action].name});
    }
    for (uint32_t channel = 0; list->agent && channel < brain->channels.count; channel++) {
        cw_event start;
        if (cw_agent_running(list->world, list->agent, channel, list->arena, &start)) {
            CW_PUSH(list->found, (cw_activity){NULL, start.name});
        }
    }
}

static void list_states(lister *list) {
    for (uint32_t index = 0; index < list->brain->machine_count; index++) {
        const cw_machine *machine = &list->brain->machines[index];
        for (uint32_t state = 0; state < machine->state_count; state++) {
            if (!list->agent || cw_agent_state(list->world, list->agent, index) == state) {
                CW_PUSH(list->found, (cw_activity){machine->name, machine->states[state].name});
            }
        }
    }
}

static void list_goals(lister *list) {
    for (uint32_t goal = 0; goal < list->brain->goal_count; goal++) {
        if (!list->agent || cw_agent_goal(list->world, list->agent) == goal) {
            CW_PUSH(list->found, (cw_activity){NULL, list->brain->goals[goal].name});
        }
    }
}

static void list_nodes(lister *list) {
    for (uint32_t index = 0; index < list->brain->tree_count; index++) {
        const cw_tree *tree = &list->brain->trees[index];
        for (uint32_t node = 0; node < tree->node_count; node++) {
            if (list->agent && !cw_agent_is_in_node(list->world, list->agent, index, node)) {
                continue;
            }
            if (node == 0) {
                CW_PUSH(list->found, (cw_activity){NULL, tree->name});
            }
            if (tree->nodes[node].name) {
                CW_PUSH(list->found, (cw_activity){tree->name, tree->nodes[node].name});
            }
        }
    }
}

static void list_options(lister *list) {
    for (uint32_t index = 0; index < list->brain->utility_count; index++) {
        const cw_utility *utility = &list->brain->utilities[index];
        for (uint32_t option = 0; option < utility->option_count; option++) {
            if (!list->agent || cw_agent_choice(list->world, list->agent, index) == option) {
                CW_PUSH(list->found, (cw_activity){utility->name, utility->options[option].name});
            }
        }
    }
}

static cw_activities collect(lister list, cw_activity_kind kind) {
    static void (*const listers[CW_ACTIVITY_KINDS])(lister *) = {
        [CW_DOING_ACTION] = list_actions, [CW_DOING_STATE] = list_states,
        [CW_DOING_GOAL] = list_goals,     [CW_DOING_NODE] = list_nodes,
        [CW_DOING_OPTION] = list_options,
    };
    listers[kind](&list);
    cw_activities found = {.count = list.found.count};
    if (found.count) {
        found.items =
            cw_arena_copy(list.arena, list.found.items, found.count * sizeof(cw_activity));
    }
    CW_FREE_VECTOR(list.found);
    return found;
}

cw_activities cw_brain_activities(const cw_brain *brain, cw_activity_kind kind, cw_arena *arena) {
    return collect((lister){.brain = brain, .arena = arena}, kind);
}

cw_activities cw_agent_activities(cw_world *world, cw_handle agent, cw_activity_kind kind,
                                  cw_arena *arena) {
    return collect(
        (lister){
            .brain = cw_agent_brain(world, agent), .world = world, .agent = agent, .arena = arena},
        kind);
}

static bool is_named(cw_activity activity, const char *name) {
    if (strcmp(activity.name, name) == 0) {
        return true;
    }
    size_t length = activity.owner ? strlen(activity.owner) : 0;
    return length && strncmp(name, activity.owner, length) == 0 && name[length] == '.' &&
           strcmp(name + length + 1, activity.name) == 0;
}

bool cw_activities_include(cw_activities list, const char *name) {
    for (size_t index = 0; index < list.count; index++) {
        if (is_named(list.items[index], name)) {
            return true;
        }
    }
    return false;
}
