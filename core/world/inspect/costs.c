#include "world/api/costs.h"

#include "world/parts/row.h"
#include "world/store/agent/history.h"
#include "world/store/worker.h"

void cw_world_profile(cw_world *world, bool on) {
    world->profiling = on;
    for (size_t index = 0; on && index < world->tables.count; index++) {
        cw_table *table = world->tables.items[index];
        table->profiled_nanoseconds = 0;
        for (uint32_t query = 0; query < table->brain->query_count; query++) {
            table->queries[query].tested = 0;
        }
    }
}

cw_costliest cw_world_costliest(const cw_world *world) {
    const cw_table *worst = NULL;
    cw_costliest costliest = {0};
    for (size_t index = 0; index < world->tables.count; index++) {
        const cw_table *table = world->tables.items[index];
        if (table->profiled_nanoseconds > costliest.nanoseconds) {
            worst = table;
            costliest.brain = table->brain->name;
            costliest.nanoseconds = table->profiled_nanoseconds;
        }
    }
    for (uint32_t query = 0; worst && query < worst->brain->query_count; query++) {
        if (worst->queries[query].tested > costliest.tested) {
            costliest.query = worst->brain->queries[query].name;
            costliest.tested = worst->queries[query].tested;
        }
    }
    return costliest;
}

void cw_world_begin_query_budget(cw_world *world, uint64_t most) {
    world->request_worker->query_budget = (cw_query_budget){.most = most};
}

uint64_t cw_world_query_work(const cw_world *world) {
    return world->request_worker->query_budget.spent;
}

bool cw_world_skipped_query(const cw_world *world) {
    return world->request_worker->query_budget.skipped;
}

void cw_world_end_query_budget(cw_world *world) {
    cw_world_begin_query_budget(world, 0);
}

uint64_t cw_world_bytes_of_agents(const cw_world *world) {
    uint64_t bytes = (uint64_t)world->directory.agent_count * CW_BYTES_OUTSIDE_ROW;
    for (size_t index = 0; index < world->tables.count; index++) {
        bytes += cw_arena_size(&world->tables.items[index]->block_memory) +
                 world->tables.items[index]->history_bytes;
    }
    return bytes;
}

static uint64_t full_history_bytes(const cw_table *table, uint64_t agents) {
    return table->thinks ? agents * table->world->settings.history * CW_HISTORY_ENTRY_BYTES : 0;
}

uint64_t cw_world_bytes_to_come(const cw_world *world) {
    uint64_t bytes = 0;
    for (size_t index = 0; index < world->tables.count; index++) {
        const cw_table *table = world->tables.items[index];
        uint64_t full = full_history_bytes(table, table->agent_count);
        bytes += full > table->history_bytes ? full - table->history_bytes : 0;
    }
    return bytes;
}

static uint64_t bytes_of_rows(const cw_table *table, uint64_t count) {
    return cw_table_bytes_for(table, count) + full_history_bytes(table, count);
}

uint64_t cw_world_bytes_of_rows(const cw_world *world, const cw_brain *brain, uint64_t count) {
    cw_world *trial = cw_world_create(&world->settings, &world->options);
    cw_world_put_brain(trial, brain);
    uint64_t bytes = bytes_of_rows(cw_world_table(trial, brain->name), count);
    cw_world_destroy(trial);
    return bytes;
}

uint64_t cw_world_bytes_for_agents(const cw_world *world, const cw_brain *brain, uint64_t count) {
    const cw_table *table = cw_world_table(world, brain->name);
    uint64_t rows = table && table->brain == brain ? bytes_of_rows(table, count)
                                                   : cw_world_bytes_of_rows(world, brain, count);
    return rows + count * CW_BYTES_OUTSIDE_ROW;
}
