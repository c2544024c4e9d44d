// The compiled form of each kind of task. Times are seconds: a brain knows no tick rate.
#pragma once

#include "brain/params.h"
#include "brain/task_kinds.h"
#include "expr/tree.h"

typedef struct {
    const uint32_t *items;
    uint32_t count;
} cw_indexes;

static inline bool cw_indexes_contain(cw_indexes indexes, uint32_t wanted) {
    for (uint32_t index = 0; index < indexes.count; index++) {
        if (indexes.items[index] == wanted) {
            return true;
        }
    }
    return false;
}

// One bit for each channel that actions run on.
typedef uint32_t cw_channels;

enum { CW_MAIN_CHANNEL, CW_MOST_CHANNELS = 8 };
// An agent pursues one goal at a time, so goals and planners take this up as if it were a channel.
enum { CW_GOAL_CHANNEL_BIT = 1 << CW_MOST_CHANNELS };

static inline bool cw_has_channel(cw_channels channels, uint32_t channel) {
    return channels >> channel & 1;
}

typedef struct {
    const char *name;
    cw_task_kind kind;
    uint32_t index;       // among the tasks of its kind
    cw_indexes branches;  // the task, or CW_NONE, that each of its states, options or nodes runs
    bool timed;           // some `time_since` reads it
    bool acts;            // it is, or can lead to, an action or a goal
    bool listens;         // it is, or can lead to, a machine or a `wait_for`
    cw_channels channels; // of the actions and goals that it can lead to
} cw_task;

typedef enum { CW_INTERRUPTIBLE, CW_URGENT_ONLY, CW_UNINTERRUPTIBLE } cw_interruptible;

enum { CW_MOST_FOR_NAMES = 8 };

// A name of an action's `for`, in one variant. It stands for a constant, or else for the item at a
// place in a list, which the action keeps in `local` while it runs.
typedef struct {
    const char *name;
    const cw_expr *value;
    uint32_t query, local;
    uint32_t option; // which constant, or which place
    uint32_t stride; // what the next option adds to the variant's ordinal
} cw_for_name;

// How a vec3 target moves while its action runs.
typedef enum {
    CW_FOLLOWS_NOTHING,
    CW_FOLLOWS_MEMORY, // it is `followed`, a last known position
    CW_FOLLOWS_POINT,  // it is a point of a query around `followed`
    CW_FOLLOWS_NAME,   // it is a name that an option may bind to such a point
} cw_following;

typedef struct {
    const char *name;
    uint32_t task;
    const cw_expr *requires, *keeps, *until; // `keeps` is the key `while`
    cw_statements effects;                   // assignments alone
    cw_statements applied_effects; // the same, but with the items that the action has kept
    const cw_expr *cost, *range;   // never NULL
    const cw_expr *duration, *timeout;
    uint32_t target_query;
    const cw_expr *target;
    bool has_target;
    bool is_external;
    cw_following following;
    const cw_expr *followed;
    cw_type target_type;
    bool claims;
    uint32_t claim_fact;
    const cw_expr *slots; // never NULL
    double retry_after;
    uint32_t channel;
    cw_interruptible interruptible;
    const cw_param *params;
    uint32_t param_count;
    cw_statements on_start, on_think, on_end;
    cw_bindings needs;    // the options' bindings that it or its queries read
    uint64_t fingerprint; // of its definition and of what that names, but not of descriptions

    // See variants.h. An action without `for` is its own only variant.
    uint32_t declared, ordinal, variant_count, second_variant;
    const cw_for_name *names;
    uint32_t name_count;
    bool has_items;      // some name stands for a list's item
    bool is_conditional; // its queries do not always yield its values
} cw_action;

typedef struct {
    const char *name;
    uint32_t task;
    const cw_expr *wants, *when, *keeps;
    const cw_expr *priority; // never NULL
    cw_statements on_start, on_end;
} cw_goal;

typedef enum { CW_REPLAN_ALWAYS, CW_REPLAN_ON_ACTION, CW_REPLAN_ON_PLAN } cw_replan;

#define CW_DEFAULT_MAX_NODES 100000
#define CW_DEFAULT_DISTANCE_COST 1.0

typedef struct {
    const char *name;
    uint32_t task;
    cw_indexes goals, actions; // among goals and among actions, in the order declared
    cw_replan replan;
    bool manual_goals, manual_activation, execute;
    double distance_cost, inertia;
    uint32_t max_nodes;
} cw_planner;

typedef enum {
    CW_CURVE_LINEAR,
    CW_CURVE_QUADRATIC,
    CW_CURVE_EXPONENTIAL,
    CW_CURVE_LOGISTIC,
    CW_CURVE_STEP,
    CW_CURVE_POINTS,
} cw_curve_type;

typedef struct {
    double x, y;
} cw_curve_point;

typedef struct {
    cw_curve_type type;
    double m, k, b, c;
    const cw_curve_point *points; // by rising x
    uint32_t point_count;
} cw_curve;

typedef struct {
    const char *text;                 // the input as written
    const cw_expr *input, *min, *max; // never NULL
    cw_curve curve;
} cw_consideration;

typedef struct {
    uint32_t query, local;
} cw_context_source;

typedef struct {
    const char *name;
    uint32_t run; // a task
    int32_t group;
    const cw_expr *weight; // never NULL
    const cw_expr *when, *keeps;
    cw_indexes required_tags, blocking_tags;
    const cw_context_source *sources;
    const cw_param *params; // read in each context, after the sources
    const cw_consideration *considerations;
    uint32_t source_count, param_count, consideration_count;
    cw_bindings binds; // its sources and params
    double inertia, inertia_time, repetition_penalty, repetition_time;
} cw_option;

typedef enum {
    CW_HIGHEST,
    CW_WEIGHTED_ALL,
    CW_WEIGHTED_TOP_N,
    CW_WEIGHTED_TOP_PERCENT
} cw_choice_rule;

typedef struct {
    int32_t group;
    cw_choice_rule method; // `group_choice` if it names the group, else `choice`
    double n;
    cw_indexes options;
} cw_group;

typedef struct {
    const char *name;
    uint32_t task;
    const cw_option *options;
    const cw_group *groups; // most urgent first
    uint32_t option_count, group_count;
    bool geometric_mean;
} cw_utility;

typedef struct {
    const char *name; // NULL when it has none
    uint32_t text;    // the name among the brain's texts
    cw_indexes on;    // events; none when it is polled
    const cw_expr *when;
    uint32_t to, otherwise; // states; CW_NONE for `remain`
    cw_statements then;
    bool internal; // it only runs its `then`
    bool waits;    // `interrupt: false`
} cw_transition;

typedef struct {
    const cw_transition *items;
    uint32_t count;
} cw_transitions;

typedef enum { CW_NOT_FINAL, CW_FINAL_DONE, CW_FINAL_FAILED } cw_final;

typedef struct {
    const char *name;
    uint32_t text;
    uint32_t run;  // a task
    uint32_t next; // a state
    cw_statements on_enter, on_think, on_leave;
    cw_transitions transitions;
    bool pick_last;
    cw_final final;
    cw_params params;
} cw_state;

typedef struct {
    const char *name;
    uint32_t task;
    const cw_state *states;
    uint32_t state_count, initial;
    cw_transitions any;
    uint32_t per_tick; // 0 unless it is a clockwork
    const cw_expr *list;
    bool resumes, has_waiting_transitions;
} cw_machine;
