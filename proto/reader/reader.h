// The state that the parts of the brain compiler share. Private to this folder.
//
// Every name is declared before any expression is compiled. A part that meets an error records it
// and goes on, leaving NULL or CW_NONE behind; a brain with an error is never handed out.
#pragma once

#include "reader/document/document.h"

enum { CW_MOST_BINDINGS = 64, CW_MOST_QUERY_DEPTH = 8 };

enum { CW_MOST_NODES = 65535, CW_MOST_NODE_DEPTH = 32 };

// What is known of a tree's node besides its compiled form.
typedef struct {
    const cJSON *json;
    cw_bindings reads;
} cw_node_source;

// What is known of a name besides its compiled form.
typedef struct {
    const cJSON *json; // NULL for what is built in
    uint64_t hash;     // of its definition, for fingerprints
    bool used;
    bool broken; // its error is recorded, so its users fail silently
} cw_entry;

// Entries are parallel to names.
typedef struct {
    cw_names names;
    CW_VECTOR(cw_entry) entries;
} cw_section;

// What compiled code depends on, gathered as its names are resolved.
typedef struct {
    uint64_t hash;
    cw_bindings needs;
    uint32_t query_depth;
    bool event;  // it reads an event's field
    bool target; // or the target
} cw_uses;

typedef struct {
    enum { CW_QUERY_DECLARED, CW_QUERY_COMPILING, CW_QUERY_COMPILED } stage;
    cw_uses uses;
} cw_query_progress;

typedef struct {
    cw_document *document;
    cw_brain *brain;
    // The brain's arrays, while they may still be written.
    cw_fact *facts, *world_facts;
    cw_collection *collections;
    bool has_too_many_facts;
    cw_local *locals;
    cw_query *queries;
    cw_task *tasks;

    cw_section fact_section, world_fact_section, pair_fact_section, task_section;
    cw_section defines, routines, query_section;
    cw_query_progress *query_progress;
    uint32_t query_nesting, query_values, query_room;
    cw_symbol *define_symbols, *routine_symbols;

    CW_VECTOR(cw_event_type) events;
    cw_names fields; // "event.NAME", in the order of their locals
    cw_names texts, tags, channels;

    // What options bind, in the order of their locals. Those of actions' own params follow.
    cw_names bindings;
    cw_bindings typed, rebound; // those whose type is known; those that several options bind
    cw_bindings moving;         // those that an option binds to points `around` something

    CW_VECTOR(cw_action) variants; // all but the first of each action
    size_t variant_bytes;

    CW_VECTOR(const cw_node_source *) node_sources; // by tree, then node

    const uint32_t *every_index; // 0, 1, 2 and so on, for as many as there are tasks
    size_t inlined, inlined_in_trials;
} cw_reader;

// What code may mention where it stands.
enum {
    CW_MAY_READ_CONTEXT = 1 << 0, // options' bindings and events' fields
    CW_MAY_READ_RESULT = 1 << 1,
    CW_MAY_READ_TRANSITION = 1 << 2,
    CW_MAY_NAME_QUERY = 1 << 3, // it is an action's `target`
};

typedef struct {
    uint32_t original, copy;
} cw_query_copy;

// What the names of an action's `for` stand for in the variant that is being compiled.
typedef struct {
    cw_bindings names;
    const cw_expr *values[CW_MOST_BINDINGS];
    bool has_items;
    CW_VECTOR(cw_query_copy) copies; // of the queries that read the names
} cw_for_scope;

// One place in the brain where code is compiled.
typedef struct {
    cw_reader *reader;
    uint32_t flags; // the expression compiler's
    uint32_t may;
    const cw_type *target, *it; // NULL where there is none
    const cw_names *states;     // of the machine
    // An action's own params; once it has started they are read from `kept`, not computed.
    const cw_section *params;
    cw_param *kept;
    uint32_t channel;
    cw_for_scope *for_scope; // or NULL
    // A trial only finds a type or an error: it marks nothing, and its code is thrown away.
    bool trial;
    bool quiet;    // its error will not be shown, so no nearest name is looked for
    bool guessed;  // a trial met a name whose type depends on the place
    bool silenced; // the failure at hand has been reported elsewhere
    cw_uses uses;
} cw_place;

// sections.c
// False, after refusing it, when the name is taken.
bool cw_declare(cw_reader *reader, cw_section *section, const cJSON *json);
void cw_section_add(cw_section *section, const char *name, cw_entry entry);
void cw_section_free(cw_section *section);
// A copy in the brain's arena.
const char *cw_keep_text(cw_reader *reader, const char *text);
cw_labels cw_keep_labels(cw_reader *reader, const cw_names *names);
// These give the index among the brain's, adding the name if it is new.
uint32_t cw_add_text(cw_reader *reader, const char *text);
uint32_t cw_add_event(cw_reader *reader, const char *name);
bool cw_check_tag(const char *tag, cw_error *error);
uint32_t cw_read_tag(cw_reader *reader, const cJSON *json);
cw_indexes cw_read_tag_list(cw_reader *reader, const cJSON *list);
// Refuses a key that expressions could not spell.
bool cw_check_identifier(cw_reader *reader, const cJSON *member);
const cJSON *cw_top_level(const cw_reader *reader, const char *key);

// facts.c
void cw_declare_facts(cw_reader *reader);
void cw_declare_events(cw_reader *reader);
void cw_declare_pair_facts(cw_reader *reader);

// A fact of one value, called `name`. `json` is any of the forms that declare one.
cw_fact cw_read_plain_fact(cw_reader *reader, const cJSON *json, const char *name);
// Reads a value that is given as the fact's default.
void cw_read_default(cw_reader *reader, const cJSON *json, cw_fact *fact);
// The labels in a list. `json` is NULL when `holder` lacks it.
const cw_labels *cw_read_labels(cw_reader *reader, const cJSON *holder, const cJSON *json,
                                const char *missing);
// `json` is NULL for a fact that is not declared by itself.
void cw_add_fact(cw_section *section, cw_fact *facts, cw_fact fact, const cJSON *json);

// collections.c
bool cw_is_collection(const cJSON *declaration);
// How many plain facts a declaration stands for.
size_t cw_facts_declared(const cJSON *declaration);
// Adds the facts of a list or a map to the world's, or else to the agents'.
void cw_declare_collection(cw_reader *reader, const cJSON *json, bool shared);
// Whether the agent has a fact, a list or a map of that name.
bool cw_is_own_fact(const cw_reader *reader, const char *name);
// What is known of it besides its compiled form.
cw_entry *cw_collection_entry(const cw_reader *reader, const cw_collection *collection);
// For resolvers: the names of lists and maps in that space.
void cw_collections_offer(const cw_brain *brain, cw_namespace space, cw_nearest *nearest);

// think.c
void cw_read_think(cw_reader *reader);

// senses.c
void cw_declare_senses(cw_reader *reader);
// Adds a sensor for each sense that has a query.
void cw_compile_senses(cw_reader *reader, cw_sensor *sensors);
// The mask of the senses that a query's `perceived` names.
uint32_t cw_read_senses(cw_reader *reader, const cJSON *json);
// For resolvers: CW_NAME_SENSE and CW_NAME_PERCEPT. `offer` passes over other spaces.
cw_lookup cw_perception_find(const cw_brain *brain, cw_namespace space, const char *name,
                             cw_symbol *symbol, cw_error *error);
void cw_perception_offer(const cw_brain *brain, cw_namespace space, cw_nearest *nearest);

// resolve.c
extern const cw_resolver cw_place_resolver;

// code.c
extern const cw_type cw_bool_type, cw_number_type, cw_vec3_type, cw_agent_type;
cw_type cw_text_type(const cw_reader *reader);
// The type of a local that keeps such a value: ints count as numbers.
cw_type cw_local_type(cw_type type);
// An expression's text, whichever way the JSON spells it.
const char *cw_spell_expression(cw_arena *arena, const cJSON *json);
const char *cw_expression_text(cw_reader *reader, const cJSON *json);
cw_compiler cw_compiler_at(cw_place *place);
// NULL when `json` is, or after an error.
const cw_expr *cw_read_expression(cw_place *place, const cJSON *json, const cw_type *expected);
// These read an optional member of `object`.
const cw_expr *cw_read_condition(cw_place *place, const cJSON *object, const char *key);
const cw_expr *cw_read_number(cw_place *place, const cJSON *object, const char *key, double absent);
// Refuses a negative constant. NULL when it is absent.
const cw_expr *cw_read_amount(cw_place *place, const cJSON *object, const char *key);
cw_statements cw_read_statements(cw_place *place, const cJSON *list);
const cw_expr *cw_number_constant(cw_reader *reader, double number);
// An expression that yields an agent or a vec3.
const cw_expr *cw_read_location(cw_place *place, const cJSON *json);

// definitions.c
void cw_declare_definitions(cw_reader *reader);
// Finds the errors in defines and routines: first those that hold wherever they are used, and at
// the end, with `unused`, any in those that nothing has used.
void cw_try_definitions(cw_reader *reader, bool unused);

// queries.c
void cw_declare_queries(cw_reader *reader);
void cw_compile_query(cw_reader *reader, uint32_t index);
// Compiles the query if need be, and adds what it uses to the place. One that reads a name of the
// place's `for_scope` is replaced by a copy that is compiled for this variant.
cw_lookup cw_use_query(cw_place *place, uint32_t *index, cw_error *error);
// For resolvers.
cw_symbol cw_query_symbol(const cw_query *query, uint32_t index);
// The query that a string names, or CW_NONE after refusing it.
uint32_t cw_read_query_name(cw_place *place, const cJSON *json);

// bindings.c
void cw_declare_bindings(cw_reader *reader);
// The binding that a member of an option's `for` or `params` sets.
uint32_t cw_binding_of(const cw_reader *reader, const cJSON *member, bool param);
// A local for an action's own param, or CW_NONE when there is no room.
uint32_t cw_keep_param(cw_reader *reader, const char *name, uint32_t channel, cw_type type);

// tasks.c
void cw_declare_tasks(cw_reader *reader);
// The task that a string names; CW_NONE when `json` is NULL, or after refusing it.
uint32_t cw_read_task_name(cw_reader *reader, const cJSON *json);
const char *cw_task_kind_name(cw_task_kind kind);
void cw_compile_tasks(cw_reader *reader);
// The events that a name, or a list of them, names. None when `names` is NULL.
cw_indexes cw_read_events(cw_reader *reader, const cJSON *names);
// The members of a `params`, or else of a tree's `for`. `object` may be NULL.
cw_params cw_read_params(cw_place *place, const cJSON *object, bool are_params,
                         uint32_t first_outer);
// Gives the task its `branches`, for the caller to fill in.
uint32_t *cw_make_branches(cw_reader *reader, uint32_t task, uint32_t count);

typedef enum { CW_BOX, CW_HEXAGON, CW_ROUND, CW_DIAMOND, CW_PLAIN, CW_FRAME } cw_outline;

// How one kind of task is read.
typedef struct {
    // Fills in all of the kind's compiled form but `name` and `task`.
    void (*compile)(cw_reader *reader, const cJSON *json, void *compiled);
    const char *branch_key; // the member that lists its branches, each with a `run`; or NULL
    cw_outline outline;     // of its node in a graph
} cw_task_reader;

#define CW_DECLARE_READER(constant, name, ...) extern const cw_task_reader cw_##name##_reader;
CW_EACH_TASK_KIND(CW_DECLARE_READER)
#undef CW_DECLARE_READER
extern const cw_task_reader *const cw_task_readers[CW_TASK_KINDS];

// goals.c
// Adds the planner that runs when the brain names none, and returns its task.
uint32_t cw_add_default_planner(cw_reader *reader);

// roots.c
void cw_choose_roots(cw_reader *reader);

// warnings.c
void cw_find_warnings(cw_reader *reader);
void cw_find_tree_warnings(cw_reader *reader);
