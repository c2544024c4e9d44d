#include "planner/api/standalone.h"

#include "brain/variants.h"
#include "planner/model/terms.h"

// Stand-ins follow the agent itself: for each query, each local, each action, and then each name.
enum { SELF = 1, FIRST_STAND_IN };

typedef struct {
    cw_value item;
    double key;
    uint32_t place;
} ranked;

struct cw_standalone {
    cw_scope scope; // first, so that the host can find the rest
    const cw_brain *brain;
    unsigned char *columns;
    cw_value *world, *others;
    cw_value *found;  // by query: its one result, if some action aims at it
    cw_value **items; // by query: room for its values, or the items of its list
    ranked **ranks;   // likewise, for putting them in order
    bool *aimed_at;   // by query
    uint32_t *aim;    // by action: a number for each distinct target expression
    cw_names names;
    cw_arena arena;
};

static cw_standalone *agent_of(cw_scope *scope) {
    return (cw_standalone *)scope;
}

static cw_value own_fact(const cw_standalone *agent, uint32_t index) {
    const cw_fact *fact = &agent->brain->facts[index];
    return cw_column_load(agent->columns + fact->offset, fact->type.kind, 0);
}

static bool host_exists(cw_scope *scope, cw_handle other) {
    (void)scope;
    return other != 0;
}

static cw_value host_world_fact(cw_scope *scope, uint32_t fact) {
    return agent_of(scope)->world[fact];
}

static cw_value host_other_fact(cw_scope *scope, cw_handle other, uint32_t fact) {
    const cw_standalone *agent = agent_of(scope);
    if (!other || (other == SELF && fact >= agent->brain->fact_count)) {
        return (cw_value){.vector = {0, 0, 0}};
    }
    return other == SELF || fact == CW_POSITION ? own_fact(agent, fact) : agent->others[fact];
}

static bool host_has_tag(cw_scope *scope, cw_handle other, uint32_t tag) {
    (void)scope;
    (void)other;
    (void)tag;
    return false;
}

// Every stand-in has just been perceived, by the first sense that is asked about.
static cw_value host_perceived(cw_scope *scope, cw_handle other, uint32_t index) {
    const cw_standalone *agent = agent_of(scope);
    uint32_t member = cw_percept_member(index);
    if (other == SELF) {
        return cw_unperceived(member);
    }
    switch (member) {
    case CW_PERCEPT_KNOWN:
        return (cw_value){.number = 1};
    case CW_PERCEPT_SENSE:
        return (cw_value){.number = __builtin_ctz(cw_percept_senses(index)) + 1};
    case CW_PERCEPT_AGE:
        return (cw_value){.number = 0};
    case CW_PERCEPT_POSITION:
        return own_fact(agent, CW_POSITION);
    default:
        return agent->brain->perception.pair_facts[member - CW_BUILT_IN_PERCEPTS].initial;
    }
}

static int compare_ranks(const void *left, const void *right) {
    const ranked *first = left;
    const ranked *second = right;
    if (first->key != second->key) {
        return first->key < second->key ? -1 : 1;
    }
    return first->place < second->place ? -1 : 1;
}

// Leaves the results of a query of values or of a list in its `items`, and returns their number.
static uint32_t list_results(cw_standalone *agent, uint32_t index) {
    cw_scope *scope = &agent->scope;
    const cw_query *query = &agent->brain->queries[index];
    if (!agent->items[index]) {
        agent->items[index] = CW_NEW(&agent->arena, cw_value, query->value_count);
        agent->ranks[index] = CW_NEW(&agent->arena, ranked, query->value_count);
    }
    cw_value *items = agent->items[index];
    ranked *ranks = agent->ranks[index];
    bool is_list = query->kind == CW_QUERY_LIST;
    uint32_t listed = is_list ? cw_list_items(query->list, scope, items) : query->value_count;
    uint32_t count = 0;
    cw_value outer = scope->locals[CW_LOCAL_IT];
    for (uint32_t place = 0; place < listed; place++) {
        cw_value item = scope->locals[CW_LOCAL_IT] = (is_list ? items : query->values)[place];
        if (cw_holds(query->where, scope)) {
            double key = query->order_by ? cw_evaluate_number(query->order_by, scope) : 0;
            ranks[count++] = (ranked){item, key, place};
        }
    }
    scope->locals[CW_LOCAL_IT] = outer;
    if (query->order_by) {
        qsort(ranks, count, sizeof *ranks, compare_ranks);
    }
    for (uint32_t place = 0; place < count; place++) {
        items[place] = ranks[place].item;
    }
    return count < query->limit ? count : query->limit;
}

static const cw_value *host_query(cw_scope *scope, uint32_t index, uint32_t most, uint32_t *count) {
    cw_standalone *agent = agent_of(scope);
    const cw_query *query = &agent->brain->queries[index];
    if (query->kind == CW_QUERY_VALUES || query->kind == CW_QUERY_LIST) {
        uint32_t listed = list_results(agent, index);
        *count = most < listed ? most : listed;
        return agent->items[index];
    }
    if (query->kind == CW_QUERY_POINTS) {
        agent->found[index] = own_fact(agent, CW_POSITION);
    }
    *count = most && agent->aimed_at[index];
    return &agent->found[index];
}

static void host_query_done(cw_scope *scope) {
    (void)scope;
}

// No task has ever ended.
static double host_elapsed(cw_scope *scope, cw_op op, uint32_t task) {
    (void)scope;
    (void)task;
    return op == CW_OP_TIME_SINCE ? DBL_MAX : 0;
}

static double host_random(cw_scope *scope) {
    (void)scope;
    return 0;
}

static const cw_host host = {
    .exists = host_exists,
    .world_fact = host_world_fact,
    .other_fact = host_other_fact,
    .has_tag = host_has_tag,
    .perceived = host_perceived,
    .query = host_query,
    .query_done = host_query_done,
    .elapsed = host_elapsed,
    .random = host_random,
};

static cw_handle action_stand_in(const cw_standalone *agent, uint32_t action) {
    return (cw_handle)FIRST_STAND_IN + agent->brain->query_count + agent->brain->local_count +
           action;
}

static void mark_queries(cw_standalone *agent, const cw_expr *target) {
    if (!target) {
        return;
    }
    if (target->op == CW_OP_NEAREST || target->op == CW_OP_RANDOM_OF || target->op == CW_OP_BEST) {
        agent->aimed_at[target->index] = true;
    }
    for (uint32_t i = 0; i < CW_COUNT_OF(target->operands); i++) {
        mark_queries(agent, target->operands[i]);
    }
}

static void scan_targets(cw_standalone *agent) {
    const cw_brain *brain = agent->brain;
    cw_terms aims = {0};
    for (uint32_t i = 0; i < brain->variant_count; i++) {
        const cw_action *action = &brain->actions[i];
        if (action->target) {
            mark_queries(agent, action->target);
            agent->aim[i] = cw_terms_add(&aims, action->target, CW_NONE);
        } else if (action->has_target) {
            agent->aimed_at[action->target_query] = true;
        }
    }
    cw_terms_free(&aims);
    for (uint32_t i = 0; i < brain->query_count; i++) {
        agent->found[i].number = FIRST_STAND_IN + i;
    }
    for (uint32_t i = brain->first_binding; i < brain->local_count; i++) {
        if (brain->locals[i].type.kind == CW_AGENT) {
            agent->scope.locals[i].number = FIRST_STAND_IN + brain->query_count + i;
        }
    }
}

static bool effects_only_clear(const cw_brain *brain, const cw_expr *place) {
    bool cleared = false;
    for (uint32_t i = 0; i < brain->variant_count; i++) {
        const cw_statements *effects = &brain->actions[i].effects;
        for (uint32_t at = 0; at < effects->count; at++) {
            if (cw_term_equal(effects->items[at].place, place)) {
                if (effects->items[at].result->op != CW_OP_CONSTANT) {
                    return false;
                }
                cleared = true;
            }
        }
    }
    return cleared;
}

// A search reads a target that effects assign from its state, so the stand-in has to be there,
// unless an effect can supply an agent.
static void fill_target_facts(cw_standalone *agent) {
    const cw_brain *brain = agent->brain;
    for (uint32_t i = 0; i < brain->variant_count; i++) {
        const cw_expr *target = brain->actions[i].target;
        if (target && target->op == CW_OP_FACT && target->type.kind == CW_AGENT &&
            effects_only_clear(brain, target)) {
            cw_value stand_in = {.number = (double)action_stand_in(agent, agent->aim[i])};
            cw_standalone_set(agent, target->index, stand_in);
        }
    }
}

cw_standalone *cw_standalone_create(const cw_brain *brain) {
    cw_standalone *agent = cw_allocate(1, sizeof *agent);
    cw_arena *arena = &agent->arena;
    agent->brain = brain;
    agent->columns = CW_NEW(arena, unsigned char, brain->column_bytes);
    agent->world = CW_NEW(arena, cw_value, brain->world_fact_count);
    agent->others = CW_NEW(arena, cw_value, brain->all_fact_count);
    agent->found = CW_NEW(arena, cw_value, brain->query_count);
    agent->items = CW_NEW(arena, cw_value *, brain->query_count);
    agent->ranks = CW_NEW(arena, ranked *, brain->query_count);
    agent->aimed_at = CW_NEW(arena, bool, brain->query_count);
    agent->aim = CW_NEW(arena, uint32_t, brain->variant_count);
    agent->scope = (cw_scope){.host = &host, .columns = agent->columns, .self = SELF};
    agent->scope.locals = CW_NEW(arena, cw_value, brain->local_count);
    for (uint32_t i = 0; i < brain->all_fact_count; i++) {
        agent->others[i] = brain->facts[i].initial;
    }
    for (uint32_t i = 0; i < brain->fact_count; i++) {
        cw_standalone_set(agent, i, brain->facts[i].initial);
    }
    for (uint32_t i = 0; i < brain->world_fact_count; i++) {
        agent->world[i] = brain->world_facts[i].initial;
    }
    scan_targets(agent);
    fill_target_facts(agent);
    return agent;
}

void cw_standalone_destroy(cw_standalone *agent) {
    if (agent) {
        cw_names_free(&agent->names);
        cw_arena_free(&agent->arena);
        free(agent);
    }
}

cw_handle cw_standalone_agent(cw_standalone *agent, const char *name) {
    return action_stand_in(agent, agent->brain->variant_count) + cw_names_add(&agent->names, name);
}

const char *cw_standalone_name(const cw_standalone *agent, cw_handle other) {
    cw_handle first = action_stand_in(agent, agent->brain->variant_count);
    return other < first ? NULL : agent->names.items[other - first];
}

void cw_standalone_set(cw_standalone *agent, uint32_t fact, cw_value value) {
    const cw_fact *declared = &agent->brain->facts[fact];
    cw_fact_fit(declared, &value);
    cw_column_store(agent->columns + declared->offset, declared->type.kind, 0, value);
}

void cw_standalone_set_world(cw_standalone *agent, uint32_t world_fact, cw_value value) {
    cw_fact_fit(&agent->brain->world_facts[world_fact], &value);
    agent->world[world_fact] = value;
}

void cw_standalone_set_other(cw_standalone *agent, uint32_t fact, cw_value value) {
    cw_fact_fit(&agent->brain->facts[fact], &value);
    agent->others[fact] = value;
}

static cw_availability availability_of(cw_scope *scope, uint32_t action) {
    const cw_brain *brain = agent_of(scope)->brain;
    return cw_variant_is_offered(brain, &brain->actions[action], scope) ? CW_AVAILABLE
                                                                        : CW_UNAVAILABLE;
}

static bool locate(cw_scope *scope, uint32_t action, cw_value target, cw_vec3 *position) {
    const cw_standalone *agent = agent_of(scope);
    *position = own_fact(agent, CW_POSITION).vector;
    return agent->brain->actions[action].target_type.kind != CW_AGENT || target.number != 0;
}

static void list_targets(cw_scope *scope, uint32_t index, cw_candidates *candidates) {
    cw_standalone *agent = agent_of(scope);
    const cw_action *action = &agent->brain->actions[index];
    cw_vec3 here = own_fact(agent, CW_POSITION).vector;
    if (action->target) {
        cw_value target = cw_evaluate(action->target, scope);
        if (action->target_type.kind == CW_AGENT && target.number == 0) {
            target.number = (double)action_stand_in(agent, agent->aim[index]);
        }
        cw_candidates_add(candidates, target, here);
        return;
    }
    uint32_t count = 0;
    const cw_value *results = host_query(scope, action->target_query, UINT32_MAX, &count);
    for (uint32_t i = 0; i < count; i++) {
        cw_candidates_add(candidates, results[i], here);
    }
}

cw_situation cw_standalone_situation(cw_standalone *agent, cw_arena *scratch) {
    static const cw_surroundings surroundings = {availability_of, list_targets, locate};
    return (cw_situation){
        .scope = &agent->scope,
        .surroundings = &surroundings,
        .scratch = scratch,
        .distance_cost = CW_DEFAULT_DISTANCE_COST,
        .max_nodes = CW_DEFAULT_MAX_NODES,
    };
}
