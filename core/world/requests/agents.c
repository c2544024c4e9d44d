#include "world/api/agents.h"

#include "world/brains/rows.h"
#include "world/eval/statements.h"
#include "world/store/agent/fractions.h"
#include "world/store/indexes/aim_index.h"
#include "world/store/indexes/ids.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tick/commit.h"

#include <assert.h>

bool cw_agent_exists(const cw_world *world, cw_handle agent) {
    return cw_slot_of(world, agent) != NULL;
}

const cw_brain *cw_agent_brain(const cw_world *world, cw_handle agent) {
    return cw_living(world, agent)->block->table->brain;
}

// Leaves its states, and ends its goals and actions, innermost first.
static void cancel_tasks(cw_world *world, cw_handle agent) {
    if (!cw_agent_brain(world, agent)->roots.count) {
        return;
    }
    cw_worker *worker = cw_worker_for_request(world, agent);
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        cw_task_cancel(worker, worker->brain->roots.items[root]);
    }
    cw_commit(worker);
}

static void remove_one(cw_world *world, cw_handle agent) {
    cw_slot *slot = cw_living(world, agent);
    cw_block *block = slot->block;
    slot->block = NULL;
    slot->holders = slot->exclusive = 0;
    cw_row_vacate(block, slot->lane);
    cw_id_revoke(world, agent & CW_SLOT_MASK);
    world->directory.roster.gone++;
    if (slot->generation < CW_LAST_GENERATION) { // else the slot retires: handles are never reused
        slot->generation++;
        CW_PUSH(world->directory.free_slots, (uint32_t)(agent & CW_SLOT_MASK));
    }
}

static void cancel_if_aimless(cw_world *world, cw_handle agent) {
    const cw_slot *slot = cw_slot_of(world, agent);
    if (!slot || !slot->block->aims) {
        return;
    }
    CW_EACH_CHANNEL (channel, slot->block) {
        cw_handle target = slot->block->aims[channel].target[slot->lane];
        if (cw_action_on(slot->block, slot->lane, channel) && target &&
            !cw_slot_of(world, target)) {
            cw_worker *worker = cw_worker_for_request(world, agent);
            cw_action_end(worker, channel, CW_CANCELLED);
            cw_schedule_think(worker->block, worker->lane);
            cw_commit(worker);
        }
    }
}

static void cancel_aimless_actions(cw_world *world, cw_outbox *aimers) {
    cw_outbox_sort(aimers, &world->tick_scratch.spare);
    for (size_t index = 0; index < aimers->count; index++) {
        cancel_if_aimless(world, cw_entry_agent(world, NULL, aimers->items[index].key));
    }
}

void cw_agents_remove(cw_world *world, const cw_handle *agents, size_t count) {
    world->directory.removals++;
    // All stay until the last has run its statements, which may read the others.
    for (size_t index = 0; index < count; index++) {
        if (cw_slot_of(world, agents[index])) {
            cancel_tasks(world, agents[index]);
        }
    }
    cw_outbox aimers = {0};
    for (size_t index = 0; index < count; index++) {
        const cw_slot *slot = cw_slot_of(world, agents[index]);
        if (!slot) {
            continue;
        }
        if (atomic_load_explicit(&slot->block->targeted, memory_order_relaxed)) {
            cw_list_aimers(world, agents[index], &aimers);
        }
        remove_one(world, agents[index]);
    }
    cancel_aimless_actions(world, &aimers);
    CW_FREE_VECTOR(aimers);
    cw_roster_tidy(&world->directory.roster, world, NULL);
}

void cw_agent_set_brain(cw_world *world, cw_handle agent, const cw_brain *brain) {
    cancel_tasks(world, agent);
    cw_row_move(world, agent, cw_world_table(world, brain->name), NULL);
}

cw_handle cw_agents_next(const cw_world *world, uint64_t *cursor) {
    return cw_roster_next(&world->directory.roster, world, NULL, cursor);
}

cw_value cw_agent_get(const cw_world *world, cw_handle agent, uint32_t fact) {
    const cw_slot *slot = cw_living(world, agent);
    const cw_fact *declared = &slot->block->table->brain->facts[fact];
    cw_kind kind = declared->type.kind;
    return cw_unless_gone(
        world, kind, cw_column_load(slot->block->columns + declared->offset, kind, slot->lane));
}

void cw_agent_set(cw_world *world, cw_handle agent, uint32_t fact, cw_value value) {
    const cw_slot *slot = cw_living(world, agent);
    assert(fact < slot->block->table->brain->fact_count);
    // A game that writes back what it has read must not stop a rate.
    if (cw_has_fractions(slot->block, fact) &&
        cw_agent_get(world, agent, fact).number != value.number) {
        cw_fraction_set(slot->block, slot->lane, fact, 0);
    }
    cw_write_fact(slot->block, slot->lane, fact, value);
}

// Whether a write needs nothing but the store, and marks.
static bool is_plain_write(const cw_block *block, uint32_t fact) {
    if (fact == CW_POSITION) {
        return !block->residues && !block->table->world->navigation;
    }
    cw_kind kind = block->table->brain->facts[fact].type.kind;
    return kind != CW_AGENT && kind != CW_VEC3 && !cw_has_fractions(block, fact);
}

// A game writes every position in every frame, which must not make it check every plan again.
static void write_plainly(cw_block *block, uint32_t lane, uint32_t index, const cw_value *value) {
    const cw_table *table = block->table;
    const cw_fact *fact = &table->brain->facts[index];
    if (index == CW_POSITION) {
        cw_block_vectors(block, fact)[lane] = value->vector;
        block->moved |= cw_lane_bit(lane);
        table->world->spatial.still_agent_moved |= !table->moves;
        cw_spatial_touch(block);
        return;
    }
    cw_column_store(block->columns + fact->offset, fact->type.kind, lane,
                    (cw_value){.number = value->number});
    if (table->checked_facts[index]) {
        cw_set_lane(&block->checked, lane, false);
    }
}

void cw_agents_set(cw_world *world, const cw_handle *agents, size_t count, uint32_t fact,
                   const cw_value *values) {
    for (size_t index = 0; index < count; index++) {
        if (!agents[index]) {
            continue;
        }
        const cw_slot *slot = cw_living(world, agents[index]);
        if (is_plain_write(slot->block, fact)) {
            write_plainly(slot->block, slot->lane, fact, &values[index]);
        } else {
            cw_agent_set(world, agents[index], fact, values[index]);
        }
    }
}
