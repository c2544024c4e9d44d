#include "world/api/save.h"

#include "world/api/agents.h"
#include "world/brains/link.h"
#include "world/brains/rows.h"
#include "world/brains/table_build.h"
#include "world/save/sections.h"
#include "world/store/agent/fractions.h"
#include "world/store/agent/running_tasks.h"
#include "world/store/indexes/id_lists.h"
#include "world/store/indexes/ids.h"
#include "world/store/navigation.h"
#include "world/store/tags.h"
#include "world/store/world_facts.h"
#include "world/tick/long_searches.h"

#include <assert.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { LONGEST_HISTORY = 1 << 16 };
static const uint64_t LAST_SERIAL = (uint64_t)1 << 40;

typedef struct {
    cw_codec *codec;
    cw_brain_compiler compiler;
    cw_error *error;
    bool explained; // the error is already filled in
} stream;

enum { SIMULATED = 1, HAS_LEVEL = 2 };

static uint64_t code_flags(cw_codec *codec) {
    cw_world *world = codec->world;
    uint64_t flags =
        (world->settings.simulated ? SIMULATED : 0U) | (world->navigation ? HAS_LEVEL : 0U);
    flags = cw_code_number(codec, flags, codec->version >= 2 ? SIMULATED | HAS_LEVEL : SIMULATED);
    if (codec->reading) {
        world->settings.simulated = flags & SIMULATED;
    }
    return flags;
}

// Returns whether the world has a level.
static bool code_settings(cw_codec *codec) {
    cw_world *world = codec->world;
    cw_world_settings *settings = &world->settings;
    CW_CODE(cw_code_bits, codec, settings->seed);
    CW_CODE(cw_code_real, codec, settings->tick_rate);
    uint64_t flags = code_flags(codec);
    CW_CODE(cw_code_number, codec, settings->plan_budget, (uint64_t)1 << 53);
    CW_CODE(cw_code_number, codec, settings->history, LONGEST_HISTORY);
    CW_CODE(cw_code_word, codec, settings->max_contexts);
    CW_CODE(cw_code_word, codec, settings->max_chain);
    CW_CODE(cw_code_word, codec, settings->max_sends);
    CW_CODE(cw_code_word, codec, settings->max_nodes);
    CW_CODE(cw_code_word, codec, settings->max_tags);
    CW_CODE(cw_code_future, codec, world->tick);
    CW_CODE(cw_code_number, codec, world->directory.last_serial, LAST_SERIAL);
    CW_CODE(cw_code_number, codec, world->directory.last_automatic_id, LAST_SERIAL);
    if (codec->version >= 2) {
        CW_CODE(cw_code_number, codec, world->sends_by_requests, settings->max_sends);
    }
    cw_codec_require(codec, settings->tick_rate >= 1e-6 && settings->tick_rate <= 1e6 &&
                                world->tick != CW_NEVER);
    return flags & HAS_LEVEL;
}

// Tags and world facts are numbered as they came, so their names go first.
static void code_names(cw_codec *codec) {
    cw_world *world = codec->world;
    cw_code_tag_names(codec);
    size_t count = cw_code_count(codec, world->names.facts.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        const char *name =
            cw_code_text(codec, codec->reading ? NULL : world->names.facts.items[index]);
        cw_codec_require(codec, cw_world_fact_add(world, name) == index);
    }
}

static void read_level(stream *in, const char *source) {
    cw_world *world = in->codec->world;
    if (!in->compiler.compile_level) {
        cw_codec_require(in->codec, false);
        return;
    }
    const cw_level *level = in->compiler.compile_level(in->compiler.user, source, in->error);
    in->explained = !level;
    if (cw_codec_require(in->codec, level != NULL)) {
        cw_navigation_set(world, level);
    }
    cw_level_release(level);
}

static void code_level(stream *both) {
    cw_codec *codec = both->codec;
    const char *source =
        cw_code_text(codec, codec->reading ? NULL : codec->world->navigation->level->source);
    if (codec->reading && !codec->failed) {
        read_level(both, source);
    }
    if (!codec->failed) {
        cw_code_navigation(codec);
    }
}

static void read_brain(stream *in, const char *source) {
    cw_world *world = in->codec->world;
    assert(in->compiler.compile);
    const cw_brain *brain = in->compiler.compile(in->compiler.user, source, in->error);
    in->explained = !brain || !cw_world_check_brain(world, brain, in->error);
    if (cw_codec_require(in->codec, !in->explained && !cw_world_table(world, brain->name))) {
        cw_links_add(cw_table_create(world, brain));
    }
    if (brain) {
        cw_brain_release(brain);
    }
}

static void code_brains(stream *both) {
    cw_codec *codec = both->codec;
    cw_world *world = codec->world;
    size_t count = cw_code_count(codec, world->tables.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        const char *source =
            cw_code_text(codec, codec->reading ? NULL : world->tables.items[index]->brain->source);
        if (codec->reading && !codec->failed) {
            read_brain(both, source);
        }
    }
}

static void code_world_facts(cw_codec *codec) {
    for (size_t index = 0; index < codec->world->names.fact_values.count; index++) {
        cw_world_fact *shared = &codec->world->names.fact_values.items[index];
        if (shared->fact) {
            cw_code_fact(codec, shared->fact, &shared->value);
            if (codec->version >= 2 && shared->fact->type.kind == CW_INT) {
                CW_CODE(cw_code_fraction, codec, shared->fraction);
            }
        } else {
            cw_external_value given = cw_code_external(codec, shared->given);
            if (codec->reading) {
                cw_world_fact_give(shared, given);
            }
        }
    }
}

void cw_code_slots(cw_codec *codec) {
    cw_world *world = codec->world;
    size_t count = cw_code_count(codec, world->directory.slots.count);
    for (size_t index = 0; index < count && cw_codec_require(codec, count <= CW_SLOT_MASK);
         index++) {
        if (codec->reading) {
            CW_PUSH(world->directory.slots, (cw_slot){0});
        }
        cw_slot *slot = &world->directory.slots.items[index];
        CW_CODE(cw_code_number, codec, slot->generation, CW_LAST_GENERATION);
        if (codec->version < 2) {
            cw_read_sole_holder(codec, (uint32_t)index, count);
        }
        cw_codec_require(codec, slot->generation > 0);
    }
}

// After the agents, so that a slot which is in use, or listed twice, can be refused.
static void read_free_slots(cw_codec *codec, size_t count) {
    cw_directory *directory = &codec->world->directory;
    bool *listed = cw_allocate(directory->slots.count, sizeof *listed);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        uint32_t slot = cw_code_word(codec, 0);
        if (cw_codec_require(codec, slot < directory->slots.count && !listed[slot] &&
                                        !directory->slots.items[slot].block)) {
            listed[slot] = true;
            CW_PUSH(directory->free_slots, slot);
        }
    }
    free(listed);
}

static void code_free_slots(cw_codec *codec) {
    const cw_directory *directory = &codec->world->directory;
    size_t count = cw_code_count(codec, directory->free_slots.count);
    if (codec->reading) {
        read_free_slots(codec, count);
        return;
    }
    for (size_t index = 0; index < count; index++) {
        cw_code_word(codec, directory->free_slots.items[index]);
    }
}

static void code_agent(cw_codec *codec, cw_block *block, uint32_t lane) {
    cw_world *world = codec->world;
    uint32_t slot = cw_code_word(codec, block->handle[lane] & CW_SLOT_MASK);
    uint64_t serial = cw_code_number(codec, block->serial[lane], world->directory.last_serial);
    cw_id id =
        cw_code_id(codec, codec->reading ? (cw_id){0} : cw_agent_id(world, block->handle[lane]));
    if (codec->reading) {
        if (!cw_codec_require(codec, serial && slot < world->directory.slots.count &&
                                         !world->directory.slots.items[slot].block &&
                                         cw_id_slot(world, id) == CW_NONE)) {
            return;
        }
        cw_id_assign(world, slot, id);
        cw_row_open(block, lane);
        cw_row_occupy(block, lane, cw_handle_of(world, slot), serial);
        cw_roster_add(&world->directory.roster, cw_entry_of(block, lane));
        cw_block_mark_targeted(block);
        block->next_deadline = block->actions ? 0 : CW_NEVER;
    }
    cw_code_row(codec, block, lane, false);
    if (codec->reading && !codec->failed) {
        cw_codec_require(codec, cw_tasks_are_rooted(block, lane));
    }
}

void cw_code_late_parts(cw_codec *codec, const cw_table *table) {
    for (size_t index = 0; index < table->blocks.count; index++) {
        CW_EACH_LANE (lane, table->blocks.items[index]->alive) {
            cw_code_row(codec, table->blocks.items[index], lane, true);
        }
    }
}

static void code_round(cw_codec *codec, cw_round *round) {
    CW_CODE(cw_code_bool, codec, round->by_hand);
    CW_CODE(cw_code_number, codec, round->cursor, LAST_SERIAL);
    size_t count = cw_code_count(codec, round->list.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        if (codec->reading) {
            CW_PUSH(round->list, 0);
        }
        CW_CODE(cw_code_number, codec, round->list.items[index], UINT64_MAX);
        cw_codec_require(codec, (round->list.items[index] & CW_SLOT_MASK) <
                                    codec->world->directory.slots.count);
    }
}

// Rows keep their places, because a row's block sets the ticks at which it thinks.
void cw_code_blocks(cw_codec *codec, cw_table *table) {
    size_t count = cw_code_count(codec, table->blocks.count);
    cw_codec_require(codec, count <= codec->world->directory.slots.count / CW_LANES + 2);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        cw_block *block = codec->reading ? cw_table_grow(table) : table->blocks.items[index];
        cw_lanes alive = cw_code_bits(codec, block->alive);
        if (alive) {
            CW_CODE(cw_code_number, codec, block->phase, table->period - 1);
        }
        CW_EACH_LANE (lane, alive) {
            code_agent(codec, block, lane);
        }
    }
}

void cw_code_rounds(cw_codec *codec, cw_table *table) {
    for (uint32_t machine = 0; machine < table->brain->machine_count; machine++) {
        code_round(codec, &table->rounds[machine]);
    }
}

static void code_head(stream *both) {
    cw_codec *codec = both->codec;
    cw_world *world = codec->world;
    bool has_level = code_settings(codec);
    if (codec->reading && !codec->failed && both->compiler.admit) {
        both->explained = !both->compiler.admit(both->compiler.user, &world->settings, both->error);
        cw_codec_require(codec, !both->explained);
    }
    code_names(codec);
    if (has_level) {
        code_level(both);
    }
    code_brains(both);
    code_world_facts(codec);
    if (codec->reading && world->navigation) {
        cw_doors_read(world);
    }
}

void cw_write_head(cw_codec *codec) {
    cw_code_number(codec, CW_STREAM_VERSION, CW_STREAM_VERSION);
    code_head(&(stream){.codec = codec});
}

void cw_code_tail(cw_codec *codec) {
    code_free_slots(codec);
    cw_code_claims(codec);
    cw_code_searches(codec);
    cw_code_pending_events(codec);
    cw_code_id_lists(codec);
}

// For the list that comes next in the stream: the table's blocks or, without a table, the slots.
static void reserve_memory(stream *both, const cw_table *table) {
    cw_codec *codec = both->codec;
    if (!both->compiler.reserve || codec->failed) {
        return;
    }
    const unsigned char *at = codec->at;
    uint64_t count = cw_code_count(codec, 0);
    codec->at = codec->failed ? codec->at : at;
    uint64_t bytes =
        table ? cw_table_bytes_for(table, count * CW_LANES) : count * CW_BYTES_OUTSIDE_ROW;
    both->explained = !both->compiler.reserve(both->compiler.user, bytes, both->error);
    cw_codec_require(codec, !both->explained);
}

// All that follows the head.
static void code_rest(stream *both) {
    cw_codec *codec = both->codec;
    cw_world *world = codec->world;
    reserve_memory(both, NULL);
    cw_code_slots(codec);
    for (size_t index = 0; index < world->tables.count; index++) {
        reserve_memory(both, world->tables.items[index]);
        cw_code_blocks(codec, world->tables.items[index]);
        cw_code_rounds(codec, world->tables.items[index]);
    }
    for (size_t index = 0; index < world->tables.count; index++) {
        cw_code_late_parts(codec, world->tables.items[index]);
    }
    cw_code_tail(codec);
}

// The same functions read and write, so the const is dropped. They change nothing when writing.
cw_codec cw_writing_codec(const cw_world *world, cw_sink sink, bool hashing) {
    return (cw_codec){
        .world = (cw_world *)world, .version = CW_STREAM_VERSION, .hashing = hashing, .sink = sink};
}

static void write_world(const cw_world *world, cw_sink sink, bool hashing) {
    cw_codec codec = cw_writing_codec(world, sink, hashing);
    cw_write_head(&codec);
    code_rest(&(stream){.codec = &codec});
    cw_codec_flush(&codec);
}

void cw_world_save(const cw_world *world, cw_sink sink) {
    write_world(world, sink, false);
}

void cw_digest_stream(void *state, const void *bytes, size_t size) {
    XXH3_64bits_update(state, bytes, size);
}

uint64_t cw_world_hash(const cw_world *world) {
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    write_world(world, (cw_sink){&state, cw_digest_stream}, true);
    return XXH3_64bits_digest(&state);
}

cw_world *cw_world_load(const void *bytes, size_t size, cw_brain_compiler compiler,
                        const cw_world_options *options, cw_error *error) {
    cw_world_settings settings = cw_world_default_settings();
    cw_world *world = cw_world_create(&settings, options);
    cw_codec codec = {
        .world = world, .reading = true, .at = bytes, .end = (const unsigned char *)bytes + size};
    stream in = {.codec = &codec, .compiler = compiler, .error = error};
    uint64_t version = cw_code_number(&codec, 0, UINT32_MAX);
    if (version > CW_STREAM_VERSION) {
        in.explained =
            !cw_fail(error, CW_INVALID, "the save has format %u, and this release reads up to %d",
                     (unsigned)version, CW_STREAM_VERSION);
    }
    codec.version = (uint32_t)version;
    if (cw_codec_require(&codec, version >= 1 && version <= CW_STREAM_VERSION)) {
        code_head(&in);
        code_rest(&in);
    }
    if (!cw_codec_require(&codec, codec.at == codec.end)) {
        if (!in.explained) {
            cw_fail(error, CW_INVALID, "the save is corrupt near byte %zu of its world",
                    (size_t)(codec.at - (const unsigned char *)bytes));
        }
        cw_world_destroy(world);
        return NULL;
    }
    cw_world_set_epoch(world, world->options.epoch);
    cw_roster_tidy(&world->directory.roster, world, NULL);
    world->spatial.still_agent_moved = true;
    cw_long_searches_catch_up(world);
    return world;
}
