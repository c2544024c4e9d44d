// What a tick tells the game. The world owns events and all that they point to.
#pragma once

#include "planner/api/search.h"
#include "world/api/event_kinds.h"
#include "world/api/external_value.h"

typedef enum { CW_DONE = 1, CW_FAILED, CW_CANCELLED, CW_TIMEOUT } cw_result;

// Names one run of one action.
typedef struct {
    uint64_t epoch, agent;
    uint32_t number;
} cw_run;

typedef struct {
    cw_event_kind kind;
    cw_id agent;
    const char *name; // of the action, goal, machine or emitted event
    union {
        struct {
            cw_run run;
            const char *channel; // NULL for `main`
            cw_result result;    // at the end
            bool has_position;
            cw_vec3 position;
            cw_external_value target; // null without an agent
            cw_fields params;
        } action;
        struct {
            cw_plan_status status;
            bool optimal;
            double cost;
            const char *const *names; // the steps, or `blocked_by`
            const cw_fields *params;  // by step, or NULL
            uint32_t count;
        } plan;
        struct {
            const char *from, *to, *cause; // `from` is NULL at first
        } state;
        struct {
            const char *const *states;
            uint32_t count;
        } trail;
        struct {
            cw_fields data;
            uint64_t numeric_data; // a bit for each int or number, since an id may look like one
        };
        double dropped;
    };
} cw_event;

const char *cw_event_kind_name(cw_event_kind kind);
const char *cw_result_name(cw_result result);
