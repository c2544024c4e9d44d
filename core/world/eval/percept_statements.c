#include "world/eval/percept_statements.h"

#include "world/eval/queries.h"
#include "world/eval/visibility.h"
#include "world/store/agent/fractions.h"
#include "world/store/agent/percept_memory.h"

static void assign(const cw_statement *statement, cw_fraction_rule rule, const cw_fact *fact,
                   cw_value *place, cw_value value) {
    double fraction = 0;
    if (fact->type.kind == CW_INT) {
        fraction = cw_pair_fraction(place);
        value.number = cw_assign_int(statement, rule, fact, place->number, value.number, &fraction);
    }
    cw_fact_fit(fact, &value);
    cw_pair_fact_put(fact, place, value, fraction);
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
            cw_fraction_rule rule = worker->world->options.drops_fractions
                                        ? CW_FRACTION_DROPPED
                                        : statement->arguments[index].fraction;
            assign(statement, rule, &worker->brain->perception.pair_facts[fact],
                   &cw_pair_facts(worker->table, entry)[fact], values[index]);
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
