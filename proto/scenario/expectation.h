// The body of an `expect` entry, once read. Its JSON is the entry's.
#pragma once

#include "scenario/activity.h"
#include "scenario/timeline.h"

struct cw_expectation {
    bool of_agents; // it chooses some; otherwise it is about the world
    // The conditions, each NULL if it is not given.
    const char *holds;
    const cJSON *facts;
    const cJSON *activities[CW_ACTIVITY_KINDS]; // a name, a list of names, or null for none
    const cJSON *event;                         // see event_pattern.h
    bool negated;
    int64_t count, at_least; // of the agents that must meet it; both -1 for all, and at least one
    double within, lasting;  // seconds
};
