// Why an agent does what it does: each task is asked again, by a worker that changes nothing.
#include "world/api/inspect.h"
#include "world/tasks/dispatch.h"

static void *explain_kind(cw_worker *worker, cw_task_kind kind, size_t size, cw_arena *arena) {
    uint32_t count = cw_task_count(worker->brain, kind);
    const cw_task_ops *ops = cw_task_ops_by_kind[kind];
    unsigned char *reports = CW_NEW(arena, unsigned char, count *size);
    for (uint32_t index = 0; ops->explain && index < count; index++) {
        ops->explain(worker, index, arena, reports + index * size);
    }
    return reports;
}

#define EXPLAIN(constant, name, section, ...)                                                      \
    why.section = explain_kind(worker, constant, sizeof(cw_##name##_report), arena);

cw_explanation cw_agent_explain(cw_world *world, cw_handle agent, cw_arena *arena) {
    cw_worker *worker = cw_worker_for_reading(world, agent);
    cw_explanation why;
    CW_EACH_TASK_KIND(EXPLAIN)
    return why;
}
