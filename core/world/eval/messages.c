#include "world/eval/messages.h"

#include "world/eval/queries.h"
#include "world/store/sparse_state.h"

#include <string.h>

static void address(cw_worker *worker, const cw_statement *send, const cw_value *values,
                    cw_value to) {
    cw_deferred *op = cw_defer(worker, CW_DEFER_SEND, cw_value_agent(to));
    op->statement = send;
    op->values = values;
}

void cw_message_send(cw_worker *worker, const cw_statement *send) {
    cw_value *values = CW_NEW(&worker->kept, cw_value, send->argument_count);
    for (uint32_t index = 0; index < send->argument_count; index++) {
        values[index] = cw_evaluate(send->arguments[index].value, &worker->scope);
    }
    if (send->value) {
        address(worker, send, values, cw_evaluate(send->value, &worker->scope));
        return;
    }
    uint32_t count = 0;
    const cw_value *receivers = cw_query_begin(worker, send->index, UINT32_MAX, &count);
    for (uint32_t index = 0; index < count; index++) {
        address(worker, send, values, receivers[index]);
    }
    cw_query_end(worker);
}

static cw_value field_value(const cw_deferred *op, const cw_fact *field) {
    for (uint32_t index = 0; index < op->statement->argument_count; index++) {
        const cw_argument *argument = &op->statement->arguments[index];
        cw_value value = op->values[index];
        if (strcmp(argument->name, field->name) == 0 &&
            cw_value_translate(argument->value->type, field, &value)) {
            return value;
        }
    }
    return field->initial;
}

void cw_message_post(cw_worker *worker, const cw_deferred *op) {
    cw_world *world = worker->world;
    const cw_slot *slot = cw_slot_of(world, op->agent);
    if (!slot || !slot->block->machines) {
        return;
    }
    const cw_brain *brain = slot->block->table->brain;
    uint32_t event = cw_names_find(&brain->event_names, op->statement->name);
    if (event == CW_NONE) {
        return;
    }
    if (worker->stage != CW_STAGE_REQUEST &&
        world->tick_scratch.sends++ >= world->settings.max_sends) {
        worker->counters.sends_dropped++;
        return;
    }
    cw_sparse_add(slot->block, slot->lane, CW_SPARSE_EVENT, event, 0);
    for (uint32_t field = 0; field < brain->events[event].field_count; field++) {
        cw_sparse_add(slot->block, slot->lane, CW_SPARSE_FIELD, event, field)->value =
            field_value(op, &brain->events[event].fields[field].fact);
    }
    cw_wake(slot->block, slot->lane);
}
