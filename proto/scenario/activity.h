// What an agent is doing, by name: its actions, states, goal, tree nodes and utility options.
#pragma once

#include "world/api/world.h"

typedef enum {
    CW_DOING_ACTION,
    CW_DOING_STATE,
    CW_DOING_GOAL,
    CW_DOING_NODE,
    CW_DOING_OPTION,
    CW_ACTIVITY_KINDS
} cw_activity_kind;

// "action", "state" and so on.
extern const char *const cw_activity_names[CW_ACTIVITY_KINDS];

typedef struct {
    const char *owner; // its machine, tree or utility; NULL if it is a task itself
    const char *name;
} cw_activity;

typedef struct {
    cw_activity *items;
    size_t count;
} cw_activities;

// All that the brain has of a kind, and those that an agent is in now. Nodes are whole trees and
// nodes that have a name.
cw_activities cw_brain_activities(const cw_brain *brain, cw_activity_kind kind, cw_arena *arena);
cw_activities cw_agent_activities(cw_world *world, cw_handle agent, cw_activity_kind kind,
                                  cw_arena *arena);

// `name` may be qualified, as in "machine.state".
bool cw_activities_include(cw_activities list, const char *name);
