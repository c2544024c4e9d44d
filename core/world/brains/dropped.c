#include "world/brains/dropped.h"

#include "world/store/agent/percept_memory.h"

// Whether an agent loses the fact or the sense of that index.
typedef bool loss_test(const cw_name_map *map, const cw_block *block, uint32_t lane,
                       uint32_t index);

static bool loses_fact(const cw_name_map *map, const cw_block *block, uint32_t lane,
                       uint32_t index) {
    const cw_fact *fact = &map->from->facts[index];
    const cw_collection *list = fact->collection;
    if (list && !list->keys && index >= list->first &&
        index - list->first >=
            cw_column_load(block->columns + cw_count_fact(list)->offset, CW_INT, lane).number) {
        return false;
    }
    uint32_t mapped = map->facts[index];
    cw_value value = cw_column_load(block->columns + fact->offset, fact->type.kind, lane);
    return mapped == CW_NONE || !cw_value_translate(fact->type, &map->to->facts[mapped], &value);
}

static bool loses_pair_fact(const cw_name_map *map, const cw_block *block, uint32_t lane,
                            uint32_t index) {
    cw_type type = map->from->perception.pair_facts[index].type;
    uint32_t mapped = map->pair_facts[index];
    cw_memory_entry *entry = NULL;
    for (uint32_t cursor = 0; (entry = cw_memory_next(block, lane, &cursor));) {
        cw_value value = cw_pair_facts(block->table, entry)[index];
        if (mapped == CW_NONE ||
            !cw_value_translate(type, &map->to->perception.pair_facts[mapped], &value)) {
            return true;
        }
    }
    return false;
}

static bool remembers_by_sense(const cw_name_map *map, const cw_block *block, uint32_t lane,
                               uint32_t index) {
    (void)map;
    cw_memory_entry *entry = NULL;
    for (uint32_t cursor = 0; (entry = cw_memory_next(block, lane, &cursor));) {
        if (cw_memory_sense(block->table, entry, 1U << index) != CW_NONE) {
            return true;
        }
    }
    return false;
}

static void list_loss(const cw_table *old, const cw_name_map *map, loss_test *loses, uint32_t index,
                      cw_dropped loss, cw_dropped_list *dropped) {
    for (size_t number = 0; number < old->blocks.count; number++) {
        const cw_block *block = old->blocks.items[number];
        CW_EACH_LANE (lane, block->alive) {
            loss.agents += loses(map, block, lane, index);
        }
    }
    if (loss.agents) {
        CW_PUSH(*dropped, loss);
    }
}

static bool keeps_its_type(const cw_fact *fact, const cw_fact *facts, uint32_t mapped) {
    return mapped != CW_NONE && cw_type_equal(fact->type, facts[mapped].type);
}

void cw_list_dropped_values(const cw_table *old, const cw_name_map *map, cw_dropped_list *dropped) {
    for (uint32_t index = 0; index < old->brain->fact_count; index++) {
        const cw_fact *fact = &old->brain->facts[index];
        if (!keeps_its_type(fact, map->to->facts, map->facts[index])) {
            list_loss(old, map, loses_fact, index,
                      (cw_dropped){.kind = CW_DROPPED_FACT, .name = fact->name}, dropped);
        }
    }
    const cw_perception *perception = &old->brain->perception;
    for (uint32_t index = 0; index < perception->pair_fact_count; index++) {
        const cw_fact *fact = &perception->pair_facts[index];
        if (!keeps_its_type(fact, map->to->perception.pair_facts, map->pair_facts[index])) {
            list_loss(old, map, loses_pair_fact, index,
                      (cw_dropped){.kind = CW_DROPPED_PAIR_FACT, .name = fact->name}, dropped);
        }
    }
    for (uint32_t index = 0; index < perception->sense_count; index++) {
        const char *name = perception->senses[index].name;
        if (cw_sense_find(map->to, name) == CW_NONE) {
            list_loss(old, map, remembers_by_sense, index,
                      (cw_dropped){.kind = CW_DROPPED_SENSE, .name = name}, dropped);
        }
    }
}

void cw_list_dropped_states(const cw_table *old, const cw_name_map *map, cw_dropped_list *dropped) {
    for (uint32_t index = 0; index < old->brain->machine_count; index++) {
        const cw_machine *machine = &old->brain->machines[index];
        size_t *agents = cw_allocate(machine->state_count, sizeof *agents);
        for (size_t number = 0; number < old->blocks.count; number++) {
            const cw_block *block = old->blocks.items[number];
            CW_EACH_LANE (lane, block->machines[index].active & block->alive) {
                agents[block->machines[index].state[lane]]++;
            }
        }
        for (uint32_t state = 0; state < machine->state_count; state++) {
            if (agents[state] && map->states[index][state] == CW_NONE) {
                CW_PUSH(*dropped, (cw_dropped){CW_DROPPED_STATE, machine->states[state].name,
                                               machine->name, agents[state]});
            }
        }
        free(agents);
    }
}
