#include "world/api/perception.h"

#include "world/api/agents.h"
#include "world/pass/think_tiers.h"
#include "world/store/agent/percept_memory.h"

void cw_agent_perceive(cw_world *world, cw_handle agent, cw_handle other, uint32_t sense,
                       const cw_vec3 *position) {
    const cw_slot *slot = cw_living(world, agent);
    const cw_memory_entry *known = cw_memory_find(slot->block, slot->lane, other);
    bool is_new = !known || cw_memory_sense(slot->block->table, known, 1U << sense) == CW_NONE;
    cw_stimulus stimulus = {world->tick,
                            position ? *position : cw_agent_get(world, other, CW_POSITION).vector};
    if (cw_remember(slot->block, slot->lane, other, sense, stimulus) && is_new) {
        cw_wake(slot->block, slot->lane);
    }
}

void cw_agent_set_pair_fact(cw_world *world, cw_handle agent, cw_handle other, uint32_t fact,
                            cw_value value) {
    const cw_slot *slot = cw_living(world, agent);
    cw_memory_entry *entry = cw_memory_find(slot->block, slot->lane, other);
    if (entry) {
        const cw_fact *declared = &slot->block->table->brain->perception.pair_facts[fact];
        cw_value *place = &cw_pair_facts(slot->block->table, entry)[fact];
        bool same = declared->type.kind == CW_INT && place->number == value.number;
        cw_pair_fact_put(declared, place, value, same ? cw_pair_fraction(place) : 0);
    }
}

void cw_agent_forget(cw_world *world, cw_handle agent, cw_handle other, uint32_t sense) {
    const cw_slot *slot = cw_living(world, agent);
    cw_forget(slot->block, slot->lane, other, sense == CW_NONE ? CW_EVERY_SENSE : 1U << sense);
}

bool cw_agent_next_percept(const cw_world *world, cw_handle agent, uint32_t *cursor,
                           cw_percept *percept) {
    const cw_slot *slot = cw_living(world, agent);
    const cw_table *table = slot->block->table;
    uint32_t next_entry = *cursor / CW_MOST_SENSES;
    uint32_t sense = *cursor % CW_MOST_SENSES;
    cw_memory_entry *entry = NULL;
    for (; (entry = cw_memory_next(slot->block, slot->lane, &next_entry)); sense = 0) {
        for (; sense < table->brain->perception.sense_count; sense++) {
            if (cw_memory_sense(table, entry, 1U << sense) == CW_NONE) {
                continue;
            }
            cw_stimulus stimulus = entry->stimuli[sense];
            *percept = (cw_percept){entry->agent, sense, cw_seconds_since(world, stimulus.tick),
                                    stimulus.position, cw_pair_facts(table, entry)};
            *cursor = (next_entry - 1) * CW_MOST_SENSES + sense + 1;
            return true;
        }
    }
    return false;
}

cw_think_status cw_agent_think_status(const cw_world *world, cw_handle agent) {
    const cw_slot *slot = cw_living(world, agent);
    const cw_block *block = slot->block;
    if (!block->tiering) {
        return (cw_think_status){.tier = CW_NONE};
    }
    uint32_t tier = cw_tier_of(block, slot->lane);
    return (cw_think_status){block->table->brain->think.tier_count ? tier : CW_NONE,
                             tier == CW_NONE &&
                                 !cw_has_lane(block->tiering->forced_awake, slot->lane),
                             cw_has_lane(cw_suspended(block), slot->lane)};
}
