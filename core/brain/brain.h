// A checked, compiled, immutable brain. It owns everything that it points to, and is shared by
// reference count. An absent expression is NULL and an absent index is CW_NONE.
#pragma once

#include "base/names.h"
#include "brain/query.h"
#include "brain/trees.h"

typedef struct {
    const char *name;
    double every; // 0: at every think
    cw_statements body;
} cw_sensor;

// An event field, a name bound by an option's `for`, or a parameter.
typedef struct {
    const char *name; // as expressions spell it: "event.by", "wolf", "params.speed"
    cw_type type;
} cw_local;

typedef struct {
    cw_fact fact; // its name, type, range and default
    uint32_t local;
} cw_event_field;

// Every event that the brain declares or that a transition waits for, after these two.
enum { CW_EVENT_TASK_DONE, CW_EVENT_TASK_FAILED, CW_BUILT_IN_EVENTS };

typedef struct {
    const char *name;
    const cw_event_field *fields;
    uint32_t field_count;
} cw_event_type;

// The first of a brain's texts. Those of results are in the order of cw_result, from 1.
enum { CW_TEXT_EMPTY, CW_TEXT_DONE, CW_TEXT_FAILED, CW_TEXT_CANCELLED, CW_TEXT_TIMEOUT };

enum { CW_MOST_TIERS = 8, CW_MOST_PAIR_FACTS = 32, CW_LARGEST_MEMORY = 256 };

typedef struct {
    double within; // DBL_MAX for a last tier that has no bound
    double every;
} cw_tier;

typedef struct {
    double every;
    const cw_tier *tiers; // nearest first
    uint32_t tier_count;
    uint32_t near;          // a tag
    cw_indexes unless_tags; // with the `freeze_tags`
    cw_indexes freeze_tags;
} cw_think;

typedef struct {
    const char *name;
    double forget_after;
} cw_sense;

// What an agent can remember of others. A sense's query is compiled into a sensor.
typedef struct {
    const cw_sense *senses;
    const cw_fact *pair_facts;
    uint32_t sense_count, pair_fact_count;
    uint32_t size;    // the most agents that it remembers
    cw_labels labels; // of `perceived(AGENT).sense`: "", then the senses' names
} cw_perception;

typedef struct cw_brain {
    const char *name;
    const char *source; // one self-contained text that compiles to this brain; saves hold it

    // The agent's own facts, built-in ones first; then those that only other agents have.
    const cw_fact *facts;
    uint32_t fact_count, all_fact_count;
    uint32_t column_bytes; // of the own facts' columns in a block
    const cw_fact *world_facts;
    uint32_t world_fact_count;
    const cw_collection *collections; // the lists and maps among all of those
    uint32_t collection_count;
    // Built-in locals, then event fields, then from `first_binding` at most 64 bindings.
    const cw_local *locals;
    uint32_t local_count, first_binding;
    cw_labels texts, tags;
    cw_labels channels; // "main" first

    const cw_event_type *events;
    const cw_query *queries; // those with names of their own, then the copies that variants use
    const cw_sensor *sensors;
    uint32_t event_count, query_count, sensor_count;

    const cw_task *tasks;
    uint32_t task_count;
    // The tasks of each kind, such as `actions` and `action_count`.
#define CW_TASKS_OF_KIND(constant, name, section, ...)                                             \
    const cw_##name *section;                                                                      \
    uint32_t name##_count;
    CW_EACH_TASK_KIND(CW_TASKS_OF_KIND)
#undef CW_TASKS_OF_KIND
    uint32_t variant_count;               // the length of `actions`: see variants.h
    uint32_t kept_values;                 // the most names of an action that `has_items`
    cw_indexes roots;                     // tasks; none in a passive brain
    uint32_t node_count, node_slot_count; // of all its trees
    uint32_t outer_value_count;           // see cw_params

    cw_think think;
    cw_perception perception;
    double body_radius; // 0 without a body

    // Indexes by name.
    cw_names fact_names, world_fact_names, task_names, event_names;
    cw_names collection_names; // those of the world as "world.NAME"
    cw_arena arena;
    _Atomic uint32_t references;
    // The planner's compiled goals, which it adds when they are first needed.
    _Atomic(void *) domains;
    void (*destroy_domains)(void *domains);
} cw_brain;

const cw_brain *cw_brain_retain(const cw_brain *brain);
void cw_brain_release(const cw_brain *brain);
// The task that is `index` among those of its kind, and how many of those there are.
uint32_t cw_task_of(const cw_brain *brain, cw_task_kind kind, uint32_t index);
uint32_t cw_task_count(const cw_brain *brain, cw_task_kind kind);
// NULL until some are kept.
void *cw_brain_domains(const cw_brain *brain);
// Keeps them for the brain's life, unless another thread was first. Returns the ones kept.
void *cw_brain_keep_domains(const cw_brain *brain, void *domains, void (*destroy)(void *domains));
// The list or map of that name among the world's facts, or else among agents'; or NULL.
const cw_collection *cw_collection_find(const cw_brain *brain, bool shared, const char *name);
// The same among the agent's own.
const cw_collection *cw_own_collection(const cw_brain *brain, const char *name);

// Each gives an index, or CW_NONE.
uint32_t cw_sense_find(const cw_brain *brain, const char *name);
uint32_t cw_pair_fact_find(const cw_brain *brain, const char *name);

// Whether it has think tiers or `unless_tags`.
static inline bool cw_is_tiered(const cw_brain *brain) {
    return brain->think.tier_count || brain->think.unless_tags.count;
}
