// When an agent's sensors last ran, its tasks last ended and its clockworks last visited it.
#include "world/parts/part.h"

static size_t size(const cw_table *table) {
    return table->timer_count * sizeof(cw_ticks);
}

static void reset(cw_block *block, uint32_t lane) {
    for (uint32_t timer = 0; timer < block->table->timer_count; timer++) {
        block->timers[timer].lane[lane] = CW_NOT_YET;
    }
}

static void code(cw_codec *codec, cw_block *block, uint32_t lane) {
    for (uint32_t timer = 0; timer < block->table->timer_count; timer++) {
        CW_CODE(cw_code_past, codec, block->timers[timer].lane[lane]);
    }
}

static void migrate_timer(const cw_migration *move, uint32_t old_timer, const uint32_t *timers,
                          uint32_t mapped) {
    if (old_timer != CW_NONE && mapped != CW_NONE && timers[mapped] != CW_NONE) {
        move->block->timers[timers[mapped]].lane[move->lane] =
            move->old->timers[old_timer].lane[move->old_lane];
    }
}

static void migrate(const cw_migration *move) {
    const cw_table *old = move->old->table;
    const cw_table *table = move->block->table;
    for (uint32_t sensor = 0; sensor < old->brain->sensor_count; sensor++) {
        migrate_timer(move, old->sensor_timers[sensor], table->sensor_timers,
                      move->map->sensors[sensor]);
    }
    for (uint32_t task = 0; task < old->brain->task_count; task++) {
        migrate_timer(move, old->task_timers[task], table->task_timers, move->map->tasks[task]);
    }
    for (uint32_t machine = 0; machine < old->brain->machine_count; machine++) {
        migrate_timer(move, old->visit_timers[machine], table->visit_timers,
                      cw_map_task(move->map, CW_TASK_MACHINE, machine));
    }
}

const cw_part cw_timers_part = {.size = size, .reset = reset, .code = code, .migrate = migrate};
