// What an agent remembers of others. A save holds only what it has not forgotten.
#include "world/store/agent/percept_memory.h"
#include "world/parts/part.h"
#include "world/store/agent/fractions.h"

static cw_stimulus code_stimulus(cw_codec *codec, cw_stimulus stimulus) {
    stimulus.tick = cw_code_past(codec, stimulus.tick);
    stimulus.position = cw_code_vector(codec, stimulus.position);
    return stimulus;
}

static void code_pair_facts(cw_codec *codec, const cw_table *table, cw_memory_entry *entry) {
    const cw_perception *perception = &table->brain->perception;
    for (uint32_t index = 0; index < perception->pair_fact_count; index++) {
        const cw_fact *fact = &perception->pair_facts[index];
        cw_value *place = &cw_pair_facts(table, entry)[index];
        cw_value value = *place;
        cw_code_fact(codec, fact, &value);
        bool has_fraction = fact->type.kind == CW_INT && codec->version >= 2;
        double fraction = has_fraction ? cw_code_fraction(codec, cw_pair_fraction(place)) : 0;
        if (codec->reading) {
            cw_pair_fact_put(fact, place, value, fraction);
        }
    }
}

static void write_entry(cw_codec *codec, const cw_table *table, cw_memory_entry *entry) {
    cw_code_handle(codec, entry->agent);
    for (uint32_t sense = 0; sense < table->brain->perception.sense_count; sense++) {
        if (cw_code_bool(codec, cw_memory_sense(table, entry, 1U << sense) != CW_NONE)) {
            code_stimulus(codec, entry->stimuli[sense]);
        }
    }
    code_pair_facts(codec, table, entry);
}

static void read_entry(cw_codec *codec, cw_block *block, uint32_t lane, cw_handle agent) {
    cw_codec_require(codec, cw_slot_of(codec->world, agent) && agent != block->handle[lane] &&
                                !cw_memory_find(block, lane, agent));
    cw_memory_entry *entry = NULL;
    for (uint32_t sense = 0; sense < block->table->brain->perception.sense_count; sense++) {
        if (!cw_code_bool(codec, false)) {
            continue;
        }
        cw_stimulus stimulus = code_stimulus(codec, (cw_stimulus){0});
        if (cw_codec_require(codec, stimulus.tick <= codec->world->tick)) {
            entry = cw_remember(block, lane, agent, sense, stimulus);
        }
    }
    if (cw_codec_require(codec, entry != NULL) && entry) {
        code_pair_facts(codec, block->table, entry);
    }
}

// Entries, and then null.
static void code_memory(cw_codec *codec, cw_block *block, uint32_t lane) {
    if (codec->reading) {
        for (cw_handle agent = 0; (agent = cw_code_handle(codec, 0));) {
            read_entry(codec, block, lane, agent);
        }
        return;
    }
    cw_memory_entry *entry = NULL;
    for (uint32_t cursor = 0; (entry = cw_memory_next(block, lane, &cursor));) {
        write_entry(codec, block->table, entry);
    }
    cw_code_handle(codec, 0);
}

static size_t size(const cw_table *table) {
    return table->brain->perception.sense_count ? CW_LANES * sizeof(cw_memory *) : 0;
}

static void migrate(const cw_migration *move) {
    cw_memory_migrate(move->old, move->old_lane, move->block, move->lane,
                      move->map ? move->map->pair_facts : NULL);
}

static size_t records(const cw_block *block, uint32_t lane) {
    return block->memories[lane] != NULL;
}

static void copy(cw_block *block, cw_arena *arena) {
    CW_EACH_LANE (lane, block->alive) {
        block->memories[lane] = cw_memory_copy(block, lane, arena);
    }
}

const cw_part cw_memories_part = {
    .size = size,
    .release = cw_memory_clear,
    .code = code_memory,
    .coded_late = true,
    .copy = copy,
    .migrate = migrate,
    .outlives_brain = true,
    .records = records,
};
