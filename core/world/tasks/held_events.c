#include "world/tasks/held_events.h"

#include "world/store/sparse_state.h"

void cw_event_hold(cw_worker *worker, uint32_t machine, uint32_t event) {
    const cw_event_type *type = &worker->brain->events[event];
    cw_held_event_drop(worker, machine);
    cw_sparse_add(worker->block, worker->lane, CW_SPARSE_HELD, event, machine);
    for (uint32_t field = 0; field < type->field_count; field++) {
        cw_sparse_add(worker->block, worker->lane, CW_SPARSE_HELD_FIELD, event,
                      cw_held_detail(machine, field))
            ->value = worker->scope.locals[type->fields[field].local];
    }
}

uint32_t cw_held_event_open(cw_worker *worker, uint32_t machine) {
    const cw_sparse_item *held = cw_sparse_find(worker, CW_SPARSE_HELD, CW_NONE, machine);
    if (!held) {
        return CW_NONE;
    }
    uint32_t event = held->subject;
    const cw_event_type *type = &worker->brain->events[event];
    for (uint32_t field = 0; field < type->field_count; field++) {
        const cw_sparse_item *item =
            cw_sparse_find(worker, CW_SPARSE_HELD_FIELD, event, cw_held_detail(machine, field));
        worker->scope.locals[type->fields[field].local] =
            item ? item->value : type->fields[field].fact.initial;
    }
    cw_held_event_drop(worker, machine);
    return event;
}

void cw_held_event_close(cw_worker *worker, uint32_t event) {
    const cw_event_type *type = &worker->brain->events[event];
    for (uint32_t field = 0; field < type->field_count; field++) {
        worker->scope.locals[type->fields[field].local] = (cw_value){.vector = {0}};
    }
}

void cw_held_event_drop(cw_worker *worker, uint32_t machine) {
    const cw_sparse_item *held = cw_sparse_find(worker, CW_SPARSE_HELD, CW_NONE, machine);
    if (!held) {
        return;
    }
    uint32_t event = held->subject;
    cw_sparse_remove(worker, CW_SPARSE_HELD, event, machine);
    for (uint32_t field = 0; field < worker->brain->events[event].field_count; field++) {
        cw_sparse_remove(worker, CW_SPARSE_HELD_FIELD, event, cw_held_detail(machine, field));
    }
}
