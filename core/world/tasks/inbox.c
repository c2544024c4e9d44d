#include "world/tasks/inbox.h"

#include "world/store/sparse_state.h"
#include "world/tasks/dispatch.h"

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
    cw_tasks_settle_delivery(worker);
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
