#include "world/eval/percept_ops.h"

#include "world/eval/visibility.h"
#include "world/store/agent/percept_memory.h"

cw_value cw_perceived(const cw_worker *worker, cw_handle agent, uint32_t index) {
    uint32_t member = cw_percept_member(index);
    cw_memory_entry *entry = cw_memory_find(worker->block, worker->lane, agent);
    uint32_t sense =
        entry ? cw_memory_sense(worker->table, entry, cw_percept_senses(index)) : CW_NONE;
    if (sense == CW_NONE) {
        return cw_unperceived(member);
    }
    switch (member) {
    case CW_PERCEPT_KNOWN:
        return (cw_value){.number = 1};
    case CW_PERCEPT_SENSE:
        return (cw_value){.number = sense + 1};
    case CW_PERCEPT_AGE:
        return (cw_value){.number = cw_seconds_since(worker->world, entry->stimuli[sense].tick)};
    case CW_PERCEPT_POSITION:
        return (cw_value){.vector = entry->stimuli[sense].position};
    default:
        member -= CW_BUILT_IN_PERCEPTS;
        return cw_unless_gone(worker->world, worker->brain->perception.pair_facts[member].type.kind,
                              cw_pair_facts(worker->table, entry)[member]);
    }
}

static bool locate(const cw_worker *worker, const cw_memory_entry *entry, uint32_t senses,
                   cw_neighbour *known) {
    uint32_t sense = entry ? cw_memory_sense(worker->table, entry, senses) : CW_NONE;
    if (sense == CW_NONE) {
        return false;
    }
    cw_vec3 here =
        cw_block_vectors(worker->block, &worker->brain->facts[CW_POSITION])[worker->lane];
    cw_vec3 there = entry->stimuli[sense].position;
    *known = (cw_neighbour){.payload = entry->agent,
                            .position = there,
                            .distance_squared = cw_distance_squared(here, there)};
    return true;
}

bool cw_last_known(const cw_worker *worker, cw_handle agent, uint32_t senses, cw_neighbour *known) {
    return locate(worker, cw_memory_find(worker->block, worker->lane, agent), senses, known);
}

static bool is_sought(const cw_worker *worker, const cw_query *query, cw_handle agent) {
    const cw_brain *brain = cw_living(worker->world, agent)->block->table->brain;
    return (query->tag == CW_NONE || cw_has_visible_tag(worker, agent, query->tag)) &&
           (!query->brain || strcmp(query->brain, brain->name) == 0);
}

static uint64_t serial_of(const cw_world *world, cw_handle agent) {
    const cw_slot *slot = cw_living(world, agent);
    return slot->block->serial[slot->lane];
}

// Equally near ones go in spawn order, as in every query of agents.
static bool comes_before(const cw_world *world, const cw_neighbour *left,
                         const cw_neighbour *right) {
    return left->distance_squared < right->distance_squared ||
           (left->distance_squared == right->distance_squared &&
            serial_of(world, left->payload) < serial_of(world, right->payload));
}

uint32_t cw_list_perceived(const cw_worker *worker, const cw_query *query, double radius,
                           cw_neighbour *found) {
    uint32_t count = 0;
    const cw_memory_entry *entry = NULL;
    for (uint32_t cursor = 0; (entry = cw_memory_next(worker->block, worker->lane, &cursor));) {
        cw_neighbour known;
        if (!locate(worker, entry, query->senses, &known) || radius < 0 ||
            known.distance_squared > radius * radius || !is_sought(worker, query, entry->agent)) {
            continue;
        }
        uint32_t place = count++;
        for (; place && comes_before(worker->world, &known, &found[place - 1]); place--) {
            found[place] = found[place - 1];
        }
        found[place] = known;
    }
    return count;
}

bool cw_last_known_position(cw_worker *worker, const cw_expr *expr, cw_vec3 *position) {
    cw_handle agent = cw_value_agent(cw_evaluate(expr->operands[0], &worker->scope));
    cw_neighbour known;
    bool found = cw_last_known(worker, agent, cw_percept_senses(expr->index), &known);
    if (found) {
        *position = known.position;
    }
    return found;
}
