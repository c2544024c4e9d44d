// Internal: lists the targets that a search may choose among.
#pragma once

#include "planner/model/model.h"

typedef struct {
    cw_value target;
    cw_vec3 position;
    double distance; // in a straight line, which no route can beat
    double range;    // of the action, on a level
} cw_candidate;

struct cw_candidates {
    const cw_situation *situation;
    const cw_terrain *terrain; // or NULL
    const cw_action *action;
    const cw_door_set *fixed; // on a level, the closed doors that no plan could open
    const cw_expr *filter;    // what a target must meet for `requires` ever to hold
    cw_availability availability;
    cw_candidate *items; // nearest first; among equals, as they were offered
    uint32_t count, capacity, most;
    cw_vec3 origin;
    double within;
    double omitted; // the distance of the nearest that the limits left out, or INFINITY
    // The first that failed the filter stands in while no other passes, so that `blocked_by` can
    // say what is wrong with it.
    bool stand_in;
    bool open; // the action waits for a predicted observation to give it a target
};

typedef struct {
    cw_candidates *by_source; // NULL when no action had to be asked about
    uint32_t longest;
    double horizon; // the least that a plan with a target that was left out could cost
} cw_candidate_lists;

// With `outcomes_only`, one target is enough for an action on which they all have the same effect.
cw_candidate_lists cw_list_candidates(const cw_domain *domain, const cw_situation *situation,
                                      cw_target_limits limits, bool outcomes_only);
// Adds, for each action whose target expression varies, what effects could make it yield. False
// when those values were too many to list.
bool cw_add_possible_targets(const cw_domain *domain, const cw_situation *situation,
                             cw_candidates *by_source);

// On a level: whether there is a way to it with those doors closed.
bool cw_candidate_has_way(const cw_candidates *list, const cw_candidate *candidate,
                          const cw_door_set *closed);
// Puts agents in an order that does not change when anyone moves.
void cw_candidates_sort_by_agent(cw_candidates *list);
