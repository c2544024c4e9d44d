#include "world/store/agent/percept_memory.h"

#include <string.h>

struct cw_memory {
    uint32_t count, capacity;
    uint64_t entries[]; // of `entry_bytes` each
};

static size_t entry_bytes(const cw_table *table) {
    const cw_perception *perception = &table->brain->perception;
    return sizeof(cw_memory_entry) + perception->sense_count * sizeof(cw_stimulus) +
           perception->pair_fact_count * sizeof(cw_value);
}

static size_t bytes_for(const cw_table *table, uint32_t capacity) {
    return sizeof(cw_memory) + capacity * entry_bytes(table);
}

static cw_memory_entry *entry_at(const cw_table *table, cw_memory *memory, uint32_t index) {
    return (cw_memory_entry *)((unsigned char *)memory->entries + index * entry_bytes(table));
}

static cw_memory *memory_of(const cw_block *block, uint32_t lane) {
    return block->memories ? block->memories[lane] : NULL;
}

// The last tick in which the trace is remembered.
static int64_t end_of(const cw_table *table, uint32_t sense, cw_stimulus stimulus) {
    return stimulus.tick == CW_NOT_YET ? CW_NOT_YET : stimulus.tick + table->memory_spans[sense];
}

uint32_t cw_memory_sense(const cw_table *table, const cw_memory_entry *entry, uint32_t senses) {
    uint32_t latest = CW_NONE;
    for (uint32_t sense = 0; sense < table->brain->perception.sense_count; sense++) {
        cw_stimulus stimulus = entry->stimuli[sense];
        if ((senses >> sense & 1) && end_of(table, sense, stimulus) >= table->world->tick &&
            (latest == CW_NONE || stimulus.tick > entry->stimuli[latest].tick)) {
            latest = sense;
        }
    }
    return latest;
}

static bool is_remembered(const cw_table *table, const cw_memory_entry *entry) {
    return cw_memory_sense(table, entry, CW_EVERY_SENSE) != CW_NONE &&
           cw_slot_of(table->world, entry->agent);
}

cw_memory_entry *cw_memory_next(const cw_block *block, uint32_t lane, uint32_t *cursor) {
    cw_memory *memory = memory_of(block, lane);
    while (memory && *cursor < memory->count) {
        cw_memory_entry *entry = entry_at(block->table, memory, (*cursor)++);
        if (is_remembered(block->table, entry)) {
            return entry;
        }
    }
    return NULL;
}

cw_memory_entry *cw_memory_find(const cw_block *block, uint32_t lane, cw_handle agent) {
    cw_memory *memory = memory_of(block, lane);
    for (uint32_t index = 0; memory && index < memory->count; index++) {
        cw_memory_entry *entry = entry_at(block->table, memory, index);
        if (entry->agent == agent) {
            return is_remembered(block->table, entry) ? entry : NULL;
        }
    }
    return NULL;
}

static void drop_forgotten(const cw_block *block, uint32_t lane) {
    cw_memory *memory = block->memories[lane];
    uint32_t kept = 0;
    cw_memory_entry *entry = NULL;
    for (uint32_t cursor = 0; (entry = cw_memory_next(block, lane, &cursor)); kept++) {
        if (cursor - 1 != kept) {
            memcpy(entry_at(block->table, memory, kept), entry, entry_bytes(block->table));
        }
    }
    memory->count = kept;
}

// How firmly an agent is held in memory.
typedef struct {
    int64_t end;
    double distance_squared;
} hold;

static hold hold_of(const cw_block *block, uint32_t lane, uint32_t sense, cw_stimulus stimulus) {
    const cw_table *table = block->table;
    cw_vec3 here = cw_block_vectors(block, &table->brain->facts[CW_POSITION])[lane];
    return (hold){end_of(table, sense, stimulus), cw_distance_squared(here, stimulus.position)};
}

static bool is_weaker(hold left, hold right) {
    return left.end < right.end ||
           (left.end == right.end && left.distance_squared > right.distance_squared);
}

static hold firmest_hold(const cw_block *block, uint32_t lane, const cw_memory_entry *entry) {
    hold firmest = {CW_NOT_YET, 0};
    for (uint32_t sense = 0; sense < block->table->brain->perception.sense_count; sense++) {
        hold next = hold_of(block, lane, sense, entry->stimuli[sense]);
        firmest = is_weaker(firmest, next) ? next : firmest;
    }
    return firmest;
}

// False when every entry is held at least as firmly as the newcomer would be.
static bool drop_weakest(const cw_block *block, uint32_t lane, hold weakest) {
    cw_memory_entry *loser = NULL;
    cw_memory_entry *entry = NULL;
    for (uint32_t cursor = 0; (entry = cw_memory_next(block, lane, &cursor));) {
        hold held = firmest_hold(block, lane, entry);
        if (is_weaker(held, weakest)) {
            weakest = held;
            loser = entry;
        }
    }
    if (loser) {
        loser->agent = 0;
        drop_forgotten(block, lane);
    }
    return loser != NULL;
}

static void grow(cw_block *block, uint32_t lane) {
    const cw_table *table = block->table;
    const cw_memory *memory = block->memories[lane];
    uint32_t capacity = memory ? 2 * memory->capacity : 2;
    capacity = capacity < table->brain->perception.size ? capacity : table->brain->perception.size;
    cw_memory *larger = cw_pool_take(&table->world->pool, bytes_for(table, capacity));
    larger->count = 0;
    if (memory) {
        memcpy(larger, memory, bytes_for(table, memory->count));
    }
    larger->capacity = capacity;
    cw_memory_clear(block, lane);
    block->memories[lane] = larger;
}

static cw_memory_entry *append(cw_block *block, uint32_t lane, cw_handle agent) {
    const cw_perception *perception = &block->table->brain->perception;
    const cw_memory *memory = block->memories[lane];
    if (!memory || memory->count == memory->capacity) {
        grow(block, lane);
    }
    cw_memory_entry *entry =
        entry_at(block->table, block->memories[lane], block->memories[lane]->count++);
    entry->agent = agent;
    for (uint32_t sense = 0; sense < perception->sense_count; sense++) {
        entry->stimuli[sense] = (cw_stimulus){.tick = CW_NOT_YET};
    }
    for (uint32_t fact = 0; fact < perception->pair_fact_count; fact++) {
        const cw_fact *declared = &perception->pair_facts[fact];
        cw_pair_fact_put(declared, &cw_pair_facts(block->table, entry)[fact], declared->initial, 0);
    }
    return entry;
}

static bool make_room(const cw_block *block, uint32_t lane, hold newcomer) {
    if (!block->memories[lane]) {
        return true;
    }
    drop_forgotten(block, lane);
    return block->memories[lane]->count < block->table->brain->perception.size ||
           drop_weakest(block, lane, newcomer);
}

cw_memory_entry *cw_remember(cw_block *block, uint32_t lane, cw_handle agent, uint32_t sense,
                             cw_stimulus stimulus) {
    cw_memory_entry *entry = cw_memory_find(block, lane, agent);
    if (!entry && make_room(block, lane, hold_of(block, lane, sense, stimulus))) {
        entry = append(block, lane, agent);
    }
    if (entry) {
        entry->stimuli[sense] = stimulus;
    }
    return entry;
}

void cw_forget(cw_block *block, uint32_t lane, cw_handle agent, uint32_t senses) {
    cw_memory_entry *entry = NULL;
    for (uint32_t cursor = 0; (entry = cw_memory_next(block, lane, &cursor));) {
        for (uint32_t sense = 0; sense < block->table->brain->perception.sense_count; sense++) {
            if ((!agent || entry->agent == agent) && (senses >> sense & 1)) {
                entry->stimuli[sense].tick = CW_NOT_YET;
            }
        }
    }
}

cw_memory *cw_memory_copy(const cw_block *block, uint32_t lane, cw_arena *arena) {
    const cw_memory *memory = memory_of(block, lane);
    return memory ? cw_arena_copy(arena, memory, bytes_for(block->table, memory->count)) : NULL;
}

void cw_memory_clear(cw_block *block, uint32_t lane) {
    cw_memory *memory = memory_of(block, lane);
    if (memory) {
        cw_pool_give(&block->table->world->pool, memory, bytes_for(block->table, memory->capacity));
        block->memories[lane] = NULL;
    }
}

static void migrate_facts(const cw_table *from, cw_memory_entry *old, const cw_table *to,
                          cw_memory_entry *entry, const uint32_t *pair_facts) {
    for (uint32_t index = 0; index < from->brain->perception.pair_fact_count; index++) {
        const cw_fact *fact = &from->brain->perception.pair_facts[index];
        uint32_t mapped = pair_facts ? pair_facts[index] : cw_pair_fact_find(to->brain, fact->name);
        cw_value value = cw_pair_facts(from, old)[index];
        if (mapped != CW_NONE &&
            cw_value_translate(fact->type, &to->brain->perception.pair_facts[mapped], &value)) {
            const cw_value *before = &cw_pair_facts(from, old)[index];
            bool same = fact->type.kind == CW_INT && value.number == before->number;
            cw_pair_fact_put(&to->brain->perception.pair_facts[mapped],
                             &cw_pair_facts(to, entry)[mapped], value,
                             same ? cw_pair_fraction(before) : 0);
        }
    }
}

void cw_memory_migrate(const cw_block *from, uint32_t from_lane, cw_block *to, uint32_t to_lane,
                       const uint32_t *pair_facts) {
    const cw_perception *perception = &from->table->brain->perception;
    cw_memory_entry *old = NULL;
    for (uint32_t cursor = 0; (old = cw_memory_next(from, from_lane, &cursor));) {
        cw_memory_entry *entry = NULL;
        for (uint32_t sense = 0; sense < perception->sense_count; sense++) {
            uint32_t mapped = cw_sense_find(to->table->brain, perception->senses[sense].name);
            if (mapped != CW_NONE && cw_memory_sense(from->table, old, 1U << sense) != CW_NONE &&
                end_of(to->table, mapped, old->stimuli[sense]) >= to->table->world->tick) {
                entry = cw_remember(to, to_lane, old->agent, mapped, old->stimuli[sense]);
            }
        }
        if (entry) {
            migrate_facts(from->table, old, to->table, entry, pair_facts);
        }
    }
}
