#include "world/eval/messages.h"

#include "world/eval/queries.h"
#include "world/store/sparse_state.h"
#include "world/tasks/dispatch.h"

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

static bool is_numeric(cw_kind kind) {
    return kind == CW_INT || kind == CW_NUMBER;
}

bool cw_value_translate(cw_type from, const cw_fact *to, cw_value *value) {
    if (from.kind == CW_ENUM && to->type.kind == CW_ENUM) {
        uint32_t label = cw_labels_find(to->type.labels, from.labels->names[(size_t)value->number]);
        value->number = label;
        return label != CW_NONE;
    }
    if (from.kind != to->type.kind && !(is_numeric(from.kind) && is_numeric(to->type.kind))) {
        return false;
    }
    cw_fact_fit(to, value);
    return true;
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
    if (worker->stage != CW_STAGE_REQUEST && world->sends++ >= world->settings.max_sends) {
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

void cw_message_deliver(cw_worker *worker, uint32_t event, const cw_value *fields) {
    const cw_event_type *type = &worker->brain->events[event];
    for (uint32_t field = 0; field < type->field_count; field++) {
        worker->scope.locals[type->fields[field].local] = fields[field];
    }
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        cw_task_deliver(worker, worker->brain->roots.items[root], event);
    }
    for (uint32_t field = 0; field < type->field_count; field++) {
        worker->scope.locals[type->fields[field].local] = (cw_value){.vector = {0}};
    }
}

void cw_messages_receive(cw_worker *worker) {
    if (!cw_sparse_find(worker, CW_SPARSE_EVENT, CW_NONE, CW_NONE)) {
        return;
    }
    uint32_t count = 0;
    const cw_sparse_item *sparse = cw_sparse_items(worker, &count);
    sparse =
        cw_arena_copy(&worker->scratch, sparse, count * sizeof *sparse); // handlers change them
    cw_sparse_remove(worker, CW_SPARSE_EVENT, CW_NONE, CW_NONE);
    cw_sparse_remove(worker, CW_SPARSE_FIELD, CW_NONE, CW_NONE);
    for (uint32_t index = 0; index < count; index++) {
        if (sparse[index].kind != CW_SPARSE_EVENT) {
            continue;
        }
        uint32_t event = sparse[index].subject;
        const cw_event_type *type = &worker->brain->events[event];
        cw_value *fields = CW_NEW(&worker->scratch, cw_value, type->field_count);
        for (uint32_t field = 0; field < type->field_count; field++) {
            fields[field] = type->fields[field].fact.initial;
        }
        for (; index + 1 < count && sparse[index + 1].kind == CW_SPARSE_FIELD &&
               sparse[index + 1].subject == event;
             index++) {
            fields[sparse[index + 1].detail] = sparse[index + 1].value;
        }
        cw_message_deliver(worker, event, fields);
    }
}
