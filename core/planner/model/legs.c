#include "planner/model/legs.h"

#include "base/maths.h"
#include "brain/level_answers.h"
#include "planner/model/travel.h"

// A path takes longer than this, but small tasks should still end within their first slice.
enum { KNOWN_LEGS = 1 << 13, WORK_PER_PATH = 16 };

typedef struct {
    uint64_t search, doors;
    double range;
    uint32_t from; // twice the stop, plus one if the agent stands short of it
    uint32_t to;
} leg_key;

typedef struct cw_known_leg {
    leg_key key;
    cw_leg leg;
} known_leg;

void cw_legs_begin(cw_legs *legs, cw_problem *problem, uint64_t *work) {
    if (!legs->known) {
        legs->scratch = cw_nav_scratch_create();
        legs->known = cw_allocate(KNOWN_LEGS, sizeof *legs->known);
    }
    legs->search++;
    legs->work = work;
    problem->legs = legs;
    problem->travels = true;
}

void cw_legs_free(cw_legs *legs) {
    if (legs->known) {
        cw_nav_scratch_destroy(legs->scratch);
        free(legs->known);
    }
}

static void read_frozen_doors(const cw_problem *problem, cw_door_set *closed) {
    const cw_domain *domain = problem->domain;
    *closed = (cw_door_set){0};
    memcpy(closed->words, problem->input + domain->input.doors,
           cw_words_for(domain->relevance.terrain->level->door_count) * sizeof(uint64_t));
}

void cw_doors_in(const cw_problem *problem, const uint64_t *state, cw_door_set *closed) {
    const cw_domain *domain = problem->domain;
    read_frozen_doors(problem, closed);
    for (uint32_t i = 0; i < domain->door_count; i++) {
        cw_door_variable door = domain->doors[i];
        cw_door_set_put(closed, door.door, cw_problem_read(problem, door.variable, state) == 0);
    }
}

cw_value cw_answer_in_formula(const cw_problem *problem, const cw_level_question *question) {
    const cw_domain *domain = problem->domain;
    cw_door_set closed;
    read_frozen_doors(problem, &closed);
    for (uint32_t i = 0; question->op != CW_OP_IN_ZONE && i < domain->door_count; i++) {
        uint32_t local = domain->variables[domain->doors[i].variable].local;
        cw_door_set_put(&closed, domain->doors[i].door, problem->scope.locals[local].number == 0);
    }
    cw_nav_query paths = cw_problem_paths(problem, &closed);
    return cw_answer_on_level(domain->relevance.terrain->level, &paths, question);
}

// One bit for each door that varies, and a hash when they are more than 64.
static uint64_t doors_key(const cw_problem *problem, const uint64_t *state) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < problem->domain->door_count; i++) {
        bool open = cw_problem_read(problem, problem->domain->doors[i].variable, state) != 0;
        key = (i % 64 ? key : cw_mix(key)) ^ (uint64_t)open << (i % 64);
    }
    return key;
}

static cw_nav_point point_at(const cw_problem *problem, uint32_t stop) {
    return cw_nav_point_of(cw_stop_at(problem, stop).position);
}

// A state does not say where an agent stands that stopped short. It is taken to be as near as it
// can get from where the plan begins.
static cw_leg find_leg(const cw_problem *problem, const uint64_t *state, const leg_key *key) {
    cw_door_set closed;
    cw_doors_in(problem, state, &closed);
    cw_nav_query paths = cw_problem_paths(problem, &closed);
    cw_nav_point from = point_at(problem, key->from / 2);
    if (key->from % 2) {
        from = cw_nav_approach_target(&paths, point_at(problem, 0), from, INFINITY).end;
    }
    cw_nav_approach way =
        cw_nav_approach_target(&paths, from, point_at(problem, key->to), key->range);
    *problem->legs->work += (uint64_t)WORK_PER_PATH * (1 + key->from % 2);
    double least = cw_least_leg(problem, key->from / 2, key->to);
    return (cw_leg){way.arrives ? cw_max(way.cost, least) : INFINITY, way.stops_short};
}

cw_leg cw_leg_to(const cw_problem *problem, const uint64_t *state, const cw_operator *op) {
    const cw_domain *domain = problem->domain;
    uint32_t from = (uint32_t)cw_field_get(domain->last_stop, state);
    uint32_t to = cw_stop_at(problem, op->stop).first;
    if (!cw_action_walks(&domain->brain->actions[op->action])) {
        return (cw_leg){cw_least_leg(problem, from, to), true};
    }
    leg_key key = {problem->legs->search, doors_key(problem, state),
                   cw_bits_number(problem->input[domain->input.ranges + op->stop - 1]),
                   2 * from + (uint32_t)cw_field_get(domain->stopped_short, state), to};
    uint64_t hash =
        cw_hash_combine(key.doors ^ cw_number_bits(key.range), (uint64_t)key.from << 32 | key.to);
    known_leg *known = &problem->legs->known[hash % KNOWN_LEGS];
    if (known->key.search != key.search || known->key.doors != key.doors ||
        known->key.range != key.range || known->key.from != key.from || known->key.to != key.to) {
        *known = (known_leg){key, find_leg(problem, state, &key)};
    }
    return known->leg;
}
