// Runs the rest of a plan forward from a live agent's facts, changing nothing. Own and world facts
// that vary are copied into locals; writes to other agents go to an overlay, which a host in front
// of the live one consults.
#include "brain/level_answers.h"
#include "planner/compile/stages.h"

enum { LOCALS_ON_STACK = 256, CELLS_ON_STACK = 64 };

typedef struct {
    const cw_fact *fact;
    uint32_t local, key;
    const cw_expr *agent;  // whose fact it is; NULL for the one in `local`
    bool aimed;            // the agent is the target
    const cw_expr *result; // NULL when the fact becomes `amount`, or `adds` it
    bool adds;
    double amount, min, max; // the amount is whole for an int
} checked_effect;

typedef struct checked_action checked_action;

struct checked_action {
    const cw_expr *requires;
    const cw_expr *guard;       // that its target expression yields the planned agent
    const checked_action *open; // the action while its target is not bound, or NULL
    const checked_effect *effects;
    uint32_t effect_count;
    bool aims_at_agent;
    bool unknowable; // an effect reads a point, which may be another when the step starts
};

struct cw_plan_check {
    const checked_action *actions; // by the brain's index
    const cw_expr *wants;
    const cw_term *places; // of the locals from `first_local`
    uint32_t place_count, first_local;
    uint32_t *local_of;  // by key; 0 for a fact that is read live
    uint32_t most_cells; // that one step writes
    bool reads_bindings;
};

typedef struct {
    cw_domain *domain;
    cw_plan_check *plan_check;
    cw_terms places;
} compiler;

static const cw_expr *redirect(compiler *state, const cw_expr *expr) {
    if (!expr) {
        return NULL;
    }
    cw_domain *domain = state->domain;
    cw_plan_check *plan_check = state->plan_check;
    plan_check->reads_bindings |= expr->op == CW_OP_LOCAL && expr->index != CW_LOCAL_TARGET;
    if ((expr->op == CW_OP_FACT || expr->op == CW_OP_WORLD) &&
        cw_varies(&domain->relevance, expr)) {
        uint32_t local = plan_check->first_local + cw_terms_add(&state->places, expr, CW_NONE);
        plan_check->local_of[cw_key_of(domain->brain, expr)] = local;
        return cw_term_local(&domain->arena, expr->type, local);
    }
    cw_expr shape = *expr;
    bool changed = false;
    for (uint32_t i = 0; i < CW_COUNT_OF(expr->operands); i++) {
        shape.operands[i] = redirect(state, expr->operands[i]);
        changed |= shape.operands[i] != expr->operands[i];
    }
    return changed ? cw_expr_build(&domain->arena, shape) : expr;
}

static checked_effect compile_effect(compiler *state, const cw_statement *statement) {
    const cw_brain *brain = state->domain->brain;
    const cw_expr *place = redirect(state, statement->place);
    checked_effect effect = {
        .fact = cw_fact_of(brain, statement->place),
        .local = place->index,
        .key = cw_key_of(brain, statement->place),
        .agent = place->operands[0],
    };
    effect.aimed =
        effect.agent && effect.agent->op == CW_OP_LOCAL && effect.agent->index == CW_LOCAL_TARGET;
    if (cw_as_constant_increment(statement, &effect.amount)) {
        effect.adds = true;
    } else if (statement->result->op == CW_OP_CONSTANT && place->type.kind != CW_VEC3) {
        effect.amount = statement->result->constant.number;
    } else {
        effect.result = redirect(state, statement->result);
    }
    bool ranged = place->type.kind == CW_INT || place->type.kind == CW_NUMBER;
    effect.amount = place->type.kind == CW_INT ? floor(effect.amount) : effect.amount;
    effect.min = ranged ? effect.fact->min : 0;
    effect.max = ranged ? effect.fact->max : DBL_MAX;
    return effect;
}

static checked_action compile_case(compiler *state, const cw_action *action, const cw_case *form) {
    cw_domain *domain = state->domain;
    checked_effect *effects = CW_NEW(&domain->arena, checked_effect, form->effects.count);
    checked_action compiled = {
        .requires = form->requires,
        .effects = effects,
        .aims_at_agent = action->has_target && action->target_type.kind == CW_AGENT && !form->open,
    };
    if (compiled.aims_at_agent) {
        compiled.guard = redirect(state, form->guard);
    } else if (action->has_target) {
        compiled.requires = cw_relax_target(&domain->arena, form->requires);
    }
    compiled.requires = redirect(state, compiled.requires);
    uint32_t cells = 0;
    for (uint32_t i = 0; i < form->effects.count; i++) {
        const cw_statement *statement = &form->effects.items[i];
        if (cw_effect_matters(&domain->relevance, statement)) {
            effects[compiled.effect_count++] = compile_effect(state, statement);
            cells += statement->place->op == CW_OP_OTHER;
            compiled.unknowable |=
                !compiled.aims_at_agent && (statement->result->reads & CW_READS_TARGET);
        }
    }
    if (cells > state->plan_check->most_cells) {
        state->plan_check->most_cells = cells;
    }
    return compiled;
}

static checked_action compile_action(compiler *state, const cw_source *source) {
    const cw_action *action = &state->domain->brain->actions[source->action];
    cw_case whole = {
        .requires = action->requires, .guard = source->guard, .effects = action->effects};
    checked_action compiled = compile_case(state, action, &whole);
    if (source->open) {
        checked_action open = compile_case(state, action, source->open);
        compiled.open = cw_arena_copy(&state->domain->arena, &open, sizeof open);
    }
    return compiled;
}

void cw_plan_check_compile(cw_domain *domain) {
    const cw_brain *brain = domain->brain;
    cw_plan_check *plan_check = CW_NEW(&domain->arena, cw_plan_check, 1);
    checked_action *actions = CW_NEW(&domain->arena, checked_action, brain->variant_count);
    plan_check->actions = actions;
    plan_check->first_local = brain->local_count;
    plan_check->local_of = CW_NEW(&domain->arena, uint32_t, domain->relevance.key_count);
    compiler state = {.domain = domain, .plan_check = plan_check};
    plan_check->wants = redirect(&state, domain->wants);
    for (uint32_t i = 0; i < domain->relevance.actions.count; i++) {
        actions[domain->sources[i].action] = compile_action(&state, &domain->sources[i]);
    }
    plan_check->places = CW_KEEP(&domain->arena, state.places);
    plan_check->place_count = (uint32_t)state.places.count;
    cw_terms_free(&state.places);
    domain->plan_check = plan_check;
}

typedef struct {
    cw_handle agent;
    uint32_t fact;
    cw_value value;
} cell;

typedef struct {
    cw_scope scope; // first, so that the host can find the rest
    cw_scope *live;
    const cw_plan_check *plan_check;
    cell *cells;
    uint32_t cell_count;
    const cw_domain *domain;
    const cw_remainder *rest;
} simulation;

static cw_scope *live_scope(cw_scope *scope) {
    return ((simulation *)scope)->live;
}

// Where the simulation keeps that fact, or NULL while it is still as in the world.
static cw_value *find_copy(simulation *run, cw_handle agent, uint32_t fact) {
    if (agent == run->scope.self && run->plan_check->local_of[fact]) {
        return &run->scope.locals[run->plan_check->local_of[fact]];
    }
    for (uint32_t i = 0; i < run->cell_count; i++) {
        if (run->cells[i].agent == agent && run->cells[i].fact == fact) {
            return &run->cells[i].value;
        }
    }
    return NULL;
}

static cw_value simulated_other_fact(cw_scope *scope, cw_handle agent, uint32_t fact) {
    const cw_value *copy = find_copy((simulation *)scope, agent, fact);
    return copy ? *copy : live_scope(scope)->host->other_fact(live_scope(scope), agent, fact);
}

static bool simulated_exists(cw_scope *scope, cw_handle agent) {
    return live_scope(scope)->host->exists(live_scope(scope), agent);
}

static cw_value simulated_world_fact(cw_scope *scope, uint32_t fact) {
    return live_scope(scope)->host->world_fact(live_scope(scope), fact);
}

static bool simulated_has_tag(cw_scope *scope, cw_handle agent, uint32_t tag) {
    return live_scope(scope)->host->has_tag(live_scope(scope), agent, tag);
}

static cw_value simulated_perceived(cw_scope *scope, cw_handle agent, uint32_t index) {
    return live_scope(scope)->host->perceived(live_scope(scope), agent, index);
}

static const cw_value *simulated_query(cw_scope *scope, uint32_t query, uint32_t most,
                                       uint32_t *count) {
    return live_scope(scope)->host->query(live_scope(scope), query, most, count);
}

static void simulated_query_done(cw_scope *scope) {
    live_scope(scope)->host->query_done(live_scope(scope));
}

static double simulated_elapsed(cw_scope *scope, cw_op op, uint32_t task) {
    return live_scope(scope)->host->elapsed(live_scope(scope), op, task);
}

// With the doors as the steps so far have left them, which go in `closed`.
static cw_nav_query simulated_paths(const simulation *run, cw_door_set *closed) {
    const cw_domain *domain = run->domain->narrowest;
    cw_nav_query paths = run->rest->paths;
    *closed = paths.closed ? *paths.closed : (cw_door_set){0};
    for (uint32_t i = 0; i < domain->door_count; i++) {
        uint32_t local =
            run->plan_check->local_of[domain->variables[domain->doors[i].variable].key];
        cw_door_set_put(closed, domain->doors[i].door, run->scope.locals[local].number == 0);
    }
    paths.closed = closed;
    return paths;
}

static cw_value simulated_level(cw_scope *scope, const cw_level_question *question) {
    const simulation *run = (simulation *)scope;
    const cw_terrain *terrain = run->domain->relevance.terrain;
    if (!terrain) {
        return cw_answer_on_open_ground(question);
    }
    cw_door_set closed;
    cw_nav_query paths = simulated_paths(run, &closed);
    return cw_answer_on_level(terrain->level, &paths, question);
}

// What a plan reads cannot draw a random number.
static const cw_host simulated_host = {
    .exists = simulated_exists,
    .world_fact = simulated_world_fact,
    .other_fact = simulated_other_fact,
    .has_tag = simulated_has_tag,
    .perceived = simulated_perceived,
    .query = simulated_query,
    .query_done = simulated_query_done,
    .elapsed = simulated_elapsed,
    .query_scope = live_scope,
    .level = simulated_level,
};

// NULL for a fact of null.
static cw_value *other_place(simulation *run, const checked_effect *effect, cw_handle target) {
    cw_handle agent =
        effect->aimed ? target : (cw_handle)cw_evaluate_number(effect->agent, &run->scope);
    if (!agent) {
        return NULL;
    }
    cw_value *copy = find_copy(run, agent, effect->key);
    if (copy) {
        return copy;
    }
    cell *added = &run->cells[run->cell_count++];
    *added = (cell){agent, effect->key, run->live->host->other_fact(run->live, agent, effect->key)};
    return &added->value;
}

static bool apply_effect(simulation *run, const checked_effect *effect, cw_handle target) {
    cw_value *place =
        effect->agent ? other_place(run, effect, target) : &run->scope.locals[effect->local];
    if (!place) {
        return true;
    }
    if (effect->result) {
        *place = cw_evaluate(effect->result, &run->scope);
        return cw_fact_fit(effect->fact, place);
    }
    place->number = effect->adds ? place->number + effect->amount : effect->amount;
    return (place->number >= effect->min && place->number <= effect->max) ||
           cw_fact_fit(effect->fact, place);
}

static bool may_start(simulation *run, const cw_remainder *rest, const cw_plan_step *step,
                      const checked_action *action) {
    return cw_holds(action->guard, &run->scope) &&
           (cw_holds(action->requires, &run->scope) ||
            (rest->waived && rest->waived(run->live, step->action)));
}

// Moves `at` to the step's target, if there is a way.
static bool walk_to(simulation *run, const cw_plan_step *step, cw_nav_point *at) {
    const cw_action *action = &run->domain->brain->actions[step->action];
    if (!step->bound || !cw_action_walks(action)) {
        return true;
    }
    cw_value position = step->target;
    if (action->target_type.kind == CW_AGENT) {
        position =
            run->live->host->other_fact(run->live, (cw_handle)step->target.number, CW_POSITION);
    }
    run->live->locals[CW_LOCAL_TARGET] = step->target;
    double range = cw_planned_range(action, run->live);
    run->live->locals[CW_LOCAL_TARGET].number = run->scope.locals[CW_LOCAL_TARGET].number;
    cw_door_set closed;
    cw_nav_query paths = simulated_paths(run, &closed);
    return cw_nav_advance(&paths, at, cw_nav_point_of(position.vector), range);
}

static bool run_steps(simulation *run, const cw_remainder *rest) {
    cw_handle target = 0;
    bool check_ways = rest->check_ways && run->domain->relevance.terrain;
    cw_nav_point at = {0};
    if (check_ways) {
        at = cw_nav_point_of(cw_own_position(run->domain, run->live));
    }
    run->scope.locals[CW_LOCAL_TARGET].number = 0;
    for (const cw_plan_step *step = rest->steps; step < CW_END_OF(rest->steps, rest->count);
         step++) {
        const checked_action *action = &run->plan_check->actions[step->action];
        action = action->open && !step->bound ? action->open : action;
        if (action->aims_at_agent &&
            step->target.number != run->scope.locals[CW_LOCAL_TARGET].number) {
            target = (cw_handle)(int64_t)step->target.number;
            if (target && !run->live->host->exists(run->live, target)) {
                return false;
            }
            run->scope.locals[CW_LOCAL_TARGET].number = step->target.number;
            run->live->locals[CW_LOCAL_TARGET].number = step->target.number;
        }
        bool running = step == rest->steps && rest->first_running;
        if ((!running && !may_start(run, rest, step, action)) ||
            (check_ways && !walk_to(run, step, &at))) {
            return false;
        }
        if (action->unknowable) {
            return true;
        }
        for (uint32_t i = 0; i < action->effect_count; i++) {
            if (!apply_effect(run, &action->effects[i], target)) {
                return false;
            }
        }
    }
    return cw_holds(run->plan_check->wants, &run->scope);
}

static bool simulate_plan(const cw_domain *domain, cw_scope *live, const cw_remainder *rest,
                          cw_value *locals, cell *cells) {
    const cw_plan_check *plan_check = domain->plan_check;
    simulation run = {*live, live, plan_check, cells, 0, domain, rest};
    run.scope.host = &simulated_host;
    run.scope.locals = locals;
    if (plan_check->reads_bindings) {
        memcpy(locals, live->locals, plan_check->first_local * sizeof *locals);
    }
    for (uint32_t i = 0; i < plan_check->place_count; i++) {
        const cw_expr *place = plan_check->places[i].expr;
        cw_value *local = &locals[plan_check->first_local + i];
        if (place->type.kind == CW_VEC3) {
            local->vector = cw_evaluate_vector(place, live);
        } else {
            local->number = cw_evaluate_number(place, live);
        }
    }
    return run_steps(&run, rest);
}

bool cw_domain_plan_holds(const cw_domain *domain, cw_scope *scope, const cw_remainder *rest) {
    const cw_plan_check *plan_check = domain->plan_check;
    size_t local_count = (size_t)plan_check->first_local + plan_check->place_count;
    size_t cell_count = (size_t)plan_check->most_cells * rest->count;
    if (local_count <= LOCALS_ON_STACK && cell_count <= CELLS_ON_STACK) {
        cw_value locals[LOCALS_ON_STACK];
        cell cells[CELLS_ON_STACK];
        return simulate_plan(domain, scope, rest, locals, cells);
    }
    cw_value *locals = cw_allocate(local_count, sizeof *locals);
    cell *cells = cw_allocate(cell_count + 1, sizeof *cells);
    bool holds = simulate_plan(domain, scope, rest, locals, cells);
    free(locals);
    free(cells);
    return holds;
}
