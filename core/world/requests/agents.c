#include "world/api/agents.h"

#include "world/brains/rows.h"
#include "world/eval/statements.h"
#include "world/store/ids.h"
#include "world/tasks/action.h"
#include "world/tasks/dispatch.h"
#include "world/tasks/goal.h"
#include "world/tick/commit.h"

#include <assert.h>

bool cw_agent_exists(const cw_world *world, cw_handle agent) {
    return cw_slot_of(world, agent) != NULL;
}

const cw_brain *cw_agent_brain(const cw_world *world, cw_handle agent) {
    return cw_living(world, agent)->block->table->brain;
}

static uint32_t take_slot(cw_world *world) {
    if (world->directory.free_slots.count) {
        return world->directory.free_slots.items[--world->directory.free_slots.count];
    }
    CW_PUSH(world->directory.slots, (cw_slot){.generation = 1});
    return (uint32_t)world->directory.slots.count - 1;
}

static cw_id automatic_id(cw_world *world) {
    cw_id id = {0};
    do {
        id.number = ++world->directory.last_automatic_id;
    } while (cw_id_slot(world, id) != CW_NONE);
    return id;
}

cw_handle cw_agent_spawn(cw_world *world, const cw_brain *brain, const cw_id *id) {
    assert(cw_world_table(world, brain->name) && (!id || cw_id_slot(world, *id) == CW_NONE));
    uint32_t slot = take_slot(world);
    cw_id_assign(world, slot, id ? *id : automatic_id(world));
    uint32_t lane = 0;
    cw_block *block = cw_table_open_row(cw_world_table(world, brain->name), &lane);
    cw_row_occupy(block, lane, cw_handle_of(world, slot), ++world->directory.last_serial);
    cw_roster_add(&world->directory.roster, cw_entry_of(block, lane));
    return block->handle[lane];
}

void cw_agent_scatter(cw_world *world, cw_handle agent, cw_vec3 min, cw_vec3 max) {
    const cw_slot *slot = cw_living(world, agent);
    // The complement keeps this stream apart from the agent's own draws.
    uint64_t key = cw_hash_combine(~world->settings.seed, slot->block->serial[slot->lane]);
    cw_vec3 point = cw_vec3_of(min.x + ((double)max.x - min.x) * cw_random(key, 0),
                               min.y + ((double)max.y - min.y) * cw_random(key, 1),
                               min.z + ((double)max.z - min.z) * cw_random(key, 2));
    cw_agent_set(world, agent, CW_POSITION, (cw_value){.vector = point});
}

static void remove_one(cw_world *world, cw_handle agent) {
    cw_slot *slot = cw_living(world, agent);
    cw_block *block = slot->block;
    if (block->goal_states && block->goal_states[slot->lane].goal != CW_UNSET) {
        cw_goal_end(cw_worker_for_request(world, agent), CW_CANCELLED);
        cw_commit(world->request_worker);
    } else if (cw_has_lane(block->running, slot->lane)) {
        cw_action_cancel(cw_worker_for_request(world, agent));
        cw_commit(world->request_worker);
    }
    slot->block = NULL;
    slot->holder = 0;
    cw_row_vacate(block, slot->lane);
    cw_id_revoke(world, agent & CW_SLOT_MASK);
    world->directory.roster.gone++;
    if (slot->generation < CW_LAST_GENERATION) { // else the slot retires: handles are never reused
        slot->generation++;
        CW_PUSH(world->directory.free_slots, (uint32_t)(agent & CW_SLOT_MASK));
    }
}

static void collect_aimless(cw_world *world, const cw_block *block, cw_outbox *found) {
    CW_EACH_LANE (lane, block->running) {
        cw_handle target = block->aims->target[lane];
        if (target && !cw_slot_of(world, target)) {
            CW_PUSH(*found, (cw_post){cw_entry_of(block, lane), NULL});
        }
    }
}

static void cancel_aimless_actions(cw_world *world) {
    cw_outbox found = {0};
    for (size_t number = 0; number < world->tables.count; number++) {
        const cw_table *table = world->tables.items[number];
        for (size_t index = 0; table->aims && table->busy && index < table->blocks.count; index++) {
            collect_aimless(world, table->blocks.items[index], &found);
        }
    }
    cw_outbox_sort(&found, &world->tick_scratch.spare);
    for (size_t index = 0; index < found.count; index++) {
        cw_worker *worker =
            cw_worker_for_request(world, cw_entry_agent(world, NULL, found.items[index].key));
        cw_action_end(worker, CW_CANCELLED);
        cw_schedule_think(worker->block, worker->lane);
        cw_commit(worker);
    }
    CW_FREE_VECTOR(found);
}

void cw_agents_remove(cw_world *world, const cw_handle *agents, size_t count) {
    bool any_was_a_target = false;
    world->directory.removals++;
    for (size_t index = 0; index < count; index++) {
        const cw_slot *slot = cw_slot_of(world, agents[index]);
        if (slot) {
            any_was_a_target |= atomic_load_explicit(&slot->block->targeted, memory_order_relaxed);
            remove_one(world, agents[index]);
        }
    }
    if (any_was_a_target) {
        cancel_aimless_actions(world);
    }
    cw_roster_tidy(&world->directory.roster, world, NULL);
}

void cw_agent_set_brain(cw_world *world, cw_handle agent, const cw_brain *brain) {
    cw_table *table = cw_world_table(world, brain->name);
    cw_worker *worker = cw_worker_for_request(world, agent);
    for (uint32_t root = 0; root < worker->brain->roots.count; root++) {
        cw_task_cancel(worker, worker->brain->roots.items[root]);
    }
    cw_commit(worker);
    cw_row_move(world, agent, table, NULL);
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
    cw_write_fact(slot->block, slot->lane, fact, value);
}
