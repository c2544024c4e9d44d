#include "world/eval/percept_ops.h"

#include "world/eval/expr_callbacks.h"
#include "world/eval/queries.h"
#include "world/store/percept_memory.h"

cw_value cw_perceived(const cw_worker *worker, cw_handle agent, uint32_t index) {
    uint32_t member = cw_percept_member(index);
    cw_memory_entry *entry = cw_memory_find(worker->block, worker->lane, agent);
    uint32_t sense =
        entry ? cw_memory_sense(worker->table, entry, cw_percept_senses(index)) : CW_NONE;
    if (sense == CW_NONE) {
        return cw_unperceived(member);
    }
    switch (member) {
    case CW_PERCEPT_KNOWN:
        return (cw_value){.number = 1};
    case CW_PERCEPT_SENSE:
        return (cw_value){.number = sense + 1};
    case CW_PERCEPT_AGE:
        return (cw_value){.number = cw_seconds_since(worker->world, entry->stimuli[sense].tick)};
    case CW_PERCEPT_POSITION:
        return (cw_value){.vector = entry->stimuli[sense].position};
    default:
        member -= CW_BUILT_IN_PERCEPTS;
        return cw_unless_gone(worker->world, worker->brain->perception.pair_facts[member].type.kind,
                              cw_pair_facts(worker->table, entry)[member]);
    }
}

static bool locate(const cw_worker *worker, const cw_memory_entry *entry, uint32_t senses,
                   cw_neighbour *known) {
    uint32_t sense = entry ? cw_memory_sense(worker->table, entry, senses) : CW_NONE;
    if (sense == CW_NONE) {
        return false;
    }
    cw_vec3 here =
        cw_block_vectors(worker->block, &worker->brain->facts[CW_POSITION])[worker->lane];
    cw_vec3 there = entry->stimuli[sense].position;
    *known = (cw_neighbour){.payload = entry->agent,
                            .position = there,
                            .distance_squared = cw_distance_squared(here, there)};
    return true;
}

bool cw_last_known(const cw_worker *worker, cw_handle agent, uint32_t senses, cw_neighbour *known) {
    return locate(worker, cw_memory_find(worker->block, worker->lane, agent), senses, known);
}

static bool is_sought(const cw_worker *worker, const cw_query *query, cw_handle agent) {
    const cw_brain *brain = cw_living(worker->world, agent)->block->table->brain;
    return (query->tag == CW_NONE || cw_has_visible_tag(worker, agent, query->tag)) &&
           (!query->brain || strcmp(query->brain, brain->name) == 0);
}

static uint64_t serial_of(const cw_world *world, cw_handle agent) {
    const cw_slot *slot = cw_living(world, agent);
    return slot->block->serial[slot->lane];
}

// Equally near ones go in spawn order, as in every query of agents.
static bool comes_before(const cw_world *world, const cw_neighbour *left,
                         const cw_neighbour *right) {
    return left->distance_squared < right->distance_squared ||
           (left->distance_squared == right->distance_squared &&
            serial_of(world, left->payload) < serial_of(world, right->payload));
}

uint32_t cw_list_perceived(const cw_worker *worker, const cw_query *query, double radius,
                           cw_neighbour *found) {
    uint32_t count = 0;
    const cw_memory_entry *entry = NULL;
    for (uint32_t cursor = 0; (entry = cw_memory_next(worker->block, worker->lane, &cursor));) {
        cw_neighbour known;
        if (!locate(worker, entry, query->senses, &known) || radius < 0 ||
            known.distance_squared > radius * radius || !is_sought(worker, query, entry->agent)) {
            continue;
        }
        uint32_t place = count++;
        for (; place && comes_before(worker->world, &known, &found[place - 1]); place--) {
            found[place] = found[place - 1];
        }
        found[place] = known;
    }
    return count;
}

// `values` are those of the statement's arguments.
static void perceive(cw_worker *worker, const cw_statement *statement, const cw_value *values,
                     cw_handle agent) {
    const cw_slot *slot = cw_slot_of(worker->world, agent);
    if (!slot || agent == worker->scope.self) {
        return;
    }
    cw_stimulus stimulus = {worker->world->tick, cw_visible_fact(worker, slot, CW_POSITION).vector};
    for (uint32_t index = 0; index < statement->argument_count; index++) {
        if (statement->arguments[index].member == CW_PERCEPT_POSITION) {
            stimulus.position = values[index].vector;
        }
    }
    cw_memory_entry *entry =
        cw_remember(worker->block, worker->lane, agent, statement->sense, stimulus);
    for (uint32_t index = 0; entry && index < statement->argument_count; index++) {
        if (statement->arguments[index].member != CW_PERCEPT_POSITION) {
            uint32_t fact = statement->arguments[index].member - CW_BUILT_IN_PERCEPTS;
            cw_value *value = &cw_pair_facts(worker->table, entry)[fact];
            *value = values[index];
            cw_fact_fit(&worker->brain->perception.pair_facts[fact], value);
        }
    }
}

// Those already known come first, so that a newcomer cannot push out one that is still in view.
static void perceive_results(cw_worker *worker, const cw_statement *statement,
                             const cw_value *values) {
    uint32_t count = 0;
    const cw_value *results =
        cw_query_begin(worker, statement->index, worker->brain->perception.size, &count);
    bool known[CW_LARGEST_MEMORY];
    for (uint32_t index = 0; index < count; index++) {
        known[index] = cw_memory_find(worker->block, worker->lane, cw_value_agent(results[index]));
        if (known[index]) {
            perceive(worker, statement, values, cw_value_agent(results[index]));
        }
    }
    for (uint32_t index = 0; index < count; index++) {
        if (!known[index]) {
            perceive(worker, statement, values, cw_value_agent(results[index]));
        }
    }
    cw_query_end(worker);
}

void cw_run_perceive(cw_worker *worker, const cw_statement *statement) {
    cw_value values[CW_MOST_PAIR_FACTS + 1];
    for (uint32_t index = 0; index < statement->argument_count; index++) {
        values[index] = cw_evaluate(statement->arguments[index].value, &worker->scope);
    }
    if (statement->value) {
        perceive(worker, statement, values,
                 cw_value_agent(cw_evaluate(statement->value, &worker->scope)));
    } else {
        perceive_results(worker, statement, values);
    }
}

static void forget(cw_worker *worker, const cw_statement *statement, cw_value agent) {
    if (cw_value_agent(agent)) {
        cw_forget(worker->block, worker->lane, cw_value_agent(agent),
                  statement->sense == CW_NONE ? CW_EVERY_SENSE : 1U << statement->sense);
    }
}

void cw_run_forget(cw_worker *worker, const cw_statement *statement) {
    if (statement->value) {
        forget(worker, statement, cw_evaluate(statement->value, &worker->scope));
        return;
    }
    uint32_t count = 0;
    const cw_value *results = cw_query_begin(worker, statement->index, UINT32_MAX, &count);
    for (uint32_t index = 0; index < count; index++) {
        forget(worker, statement, results[index]);
    }
    cw_query_end(worker);
}
