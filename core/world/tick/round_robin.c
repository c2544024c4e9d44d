#include "world/tick/round_robin.h"

#include "world/api/control.h"

static void refresh_list(cw_worker *worker, cw_table *table, uint32_t machine) {
    cw_round *round = &table->rounds[machine];
    round->list.count = 0;
    for (size_t index = 0; index < table->roster.count; index++) {
        cw_handle agent = cw_entry_agent(table->world, table, table->roster.items[index]);
        if (agent && cw_worker_holds(cw_worker_select(worker, agent),
                                     table->brain->machines[machine].list)) {
            CW_PUSH(round->list, table->roster.items[index]);
        }
    }
}

static bool has_list(const cw_table *table, uint32_t machine) {
    return table->rounds[machine].by_hand || table->brain->machines[machine].list;
}

// 0 at the end of the list.
static cw_handle next_agent(cw_table *table, uint32_t machine) {
    cw_round *round = &table->rounds[machine];
    if (!has_list(table, machine)) {
        return cw_roster_next(&table->roster, table->world, table, &round->cursor);
    }
    cw_handle agent = 0;
    while (!agent && round->cursor < round->list.count) {
        agent = cw_entry_agent(table->world, table, round->list.items[round->cursor++]);
    }
    return agent;
}

// The list wraps at most once in a tick, and nobody has two turns.
static void turn(cw_worker *worker, cw_table *table, uint32_t machine) {
    cw_round *round = &table->rounds[machine];
    bool wrapped = false;
    for (uint32_t left = table->brain->machines[machine].per_tick; left;) {
        uint64_t cursor = round->cursor;
        cw_handle agent = next_agent(table, machine);
        if (!agent && wrapped) {
            return;
        }
        if (!agent) {
            wrapped = true;
            round->cursor = 0;
            if (has_list(table, machine) && !round->by_hand) {
                refresh_list(worker, table, machine);
            }
            continue;
        }
        const cw_slot *slot = cw_living(table->world, agent);
        cw_lanes *turns = &slot->block->machines[machine].turn;
        if (cw_has_lane(*turns, slot->lane)) {
            round->cursor = cursor;
            return;
        }
        *turns |= cw_lane_bit(slot->lane);
        cw_schedule_think(slot->block, slot->lane);
        left--;
    }
}

void cw_round_robin_advance(cw_worker *worker, cw_table *table) {
    cw_roster_tidy(&table->roster, table->world, table);
    for (uint32_t root = 0; root < table->brain->roots.count; root++) {
        const cw_task *task = &table->brain->tasks[table->brain->roots.items[root]];
        if (task->kind == CW_TASK_MACHINE && table->brain->machines[task->index].per_tick) {
            turn(worker, table, task->index);
        }
    }
}

void cw_world_set_list(cw_world *world, const cw_brain *brain, uint32_t machine,
                       const cw_handle *agents, size_t count) {
    cw_round *round = &cw_world_table(world, brain->name)->rounds[machine];
    round->by_hand = agents != NULL;
    round->cursor = round->list.count = 0;
    for (size_t index = 0; agents && index < count; index++) {
        const cw_slot *slot = cw_slot_of(world, agents[index]);
        if (slot) {
            CW_PUSH(round->list, cw_entry_of(slot->block, slot->lane));
        }
    }
}
