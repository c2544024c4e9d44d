#include "world/api/save.h"

#include "world/api/agents.h"
#include "world/brains/link.h"
#include "world/brains/rows.h"
#include "world/save/parts.h"
#include "world/store/ids.h"
#include "world/store/tags.h"
#include "world/store/world_facts.h"
#include "world/tick/long_searches.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { STREAM_VERSION = 1, LONGEST_HISTORY = 1 << 16 };
static const uint64_t LAST_SERIAL = (uint64_t)1 << 40;

typedef struct {
    cw_codec codec;
    cw_brain_compiler compiler;
    cw_error *error;
    bool explained; // the error is already filled in
} stream;

static uint32_t code_word(cw_codec *codec, uint32_t word) {
    return (uint32_t)cw_code_number(codec, word, UINT32_MAX);
}

static void code_settings(cw_codec *codec) {
    cw_world *world = codec->world;
    cw_world_settings *settings = &world->settings;
    settings->seed = cw_code_bits(codec, settings->seed);
    settings->tick_rate = cw_code_real(codec, settings->tick_rate);
    settings->simulated = cw_code_bool(codec, settings->simulated);
    settings->plan_budget = cw_code_number(codec, settings->plan_budget, (uint64_t)1 << 53);
    settings->history = (uint32_t)cw_code_number(codec, settings->history, LONGEST_HISTORY);
    settings->max_contexts = code_word(codec, settings->max_contexts);
    settings->max_chain = code_word(codec, settings->max_chain);
    settings->max_sends = code_word(codec, settings->max_sends);
    settings->max_nodes = code_word(codec, settings->max_nodes);
    settings->max_tags = code_word(codec, settings->max_tags);
    world->tick = cw_code_future(codec, world->tick);
    world->last_serial = cw_code_number(codec, world->last_serial, LAST_SERIAL);
    world->last_automatic_id =
        (int64_t)cw_code_number(codec, (uint64_t)world->last_automatic_id, LAST_SERIAL);
    cw_codec_require(codec, settings->tick_rate >= 1e-6 && settings->tick_rate <= 1e6 &&
                                world->tick != CW_NEVER);
}

// Tags and world facts are numbered as they came, so their names go first.
static void code_names(cw_codec *codec) {
    cw_world *world = codec->world;
    cw_error ignored;
    size_t count = cw_code_count(codec, world->tag_names.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        const char *name =
            cw_code_text(codec, codec->reading ? NULL : world->tag_names.items[index]);
        if (codec->reading &&
            cw_codec_require(codec, cw_world_check_tags(world, &name, 1, &ignored))) {
            cw_codec_require(codec, cw_tag_add(world, name) == index);
        }
    }
    count = cw_code_count(codec, world->fact_names.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        const char *name =
            cw_code_text(codec, codec->reading ? NULL : world->fact_names.items[index]);
        cw_codec_require(codec, cw_world_fact_add(world, name) == index);
    }
}

static void read_brain(stream *in, const char *source) {
    cw_world *world = in->codec.world;
    const cw_brain *brain = in->compiler.compile(in->compiler.user, source, in->error);
    in->explained = !brain || !cw_world_check_brain(world, brain, in->error);
    if (cw_codec_require(&in->codec, !in->explained && !cw_world_table(world, brain->name))) {
        cw_table *table = cw_table_create(world, brain);
        CW_PUSH(world->tables, table);
        cw_links_enter(table);
    }
    if (brain) {
        cw_brain_release(brain);
    }
}

static void code_brains(stream *both) {
    cw_codec *codec = &both->codec;
    cw_world *world = codec->world;
    size_t count = cw_code_count(codec, world->tables.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        const char *source =
            cw_code_text(codec, codec->reading ? NULL : world->tables.items[index]->brain->source);
        if (codec->reading && !codec->failed) {
            read_brain(both, source);
        }
    }
    if (codec->reading) {
        cw_links_refresh(world);
    }
}

static void code_world_facts(cw_codec *codec) {
    for (size_t index = 0; index < codec->world->facts.count; index++) {
        cw_world_fact *shared = &codec->world->facts.items[index];
        if (shared->fact) {
            shared->value = cw_code_value(codec, shared->fact->type, shared->value);
            cw_fact_fit(shared->fact, &shared->value);
        } else {
            cw_external_value given = cw_code_external(codec, shared->given);
            if (codec->reading) {
                cw_world_fact_give(shared, given);
            }
        }
    }
}

static void code_slots(cw_codec *codec) {
    cw_world *world = codec->world;
    size_t count = cw_code_count(codec, world->slots.count);
    for (size_t index = 0; index < count && cw_codec_require(codec, count <= CW_SLOT_MASK);
         index++) {
        if (codec->reading) {
            CW_PUSH(world->slots, (cw_slot){0});
        }
        cw_slot *slot = &world->slots.items[index];
        slot->generation = (uint32_t)cw_code_number(codec, slot->generation, CW_LAST_GENERATION);
        slot->holder = (uint32_t)cw_code_number(codec, slot->holder, count);
        cw_codec_require(codec, slot->generation > 0);
    }
}

// After the agents, so that a slot which is in use, or listed twice, can be refused.
static void code_free_slots(cw_codec *codec) {
    cw_world *world = codec->world;
    size_t count = cw_code_count(codec, world->free_slots.count);
    bool *listed = cw_allocate(codec->reading ? world->slots.count : 0, sizeof *listed);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        uint32_t slot = code_word(codec, codec->reading ? 0 : world->free_slots.items[index]);
        if (codec->reading && cw_codec_require(codec, slot < world->slots.count && !listed[slot] &&
                                                          !world->slots.items[slot].block)) {
            listed[slot] = true;
            world->slots.items[slot].holder = 0;
            CW_PUSH(world->free_slots, slot);
        }
    }
    free(listed);
}

static void code_agent(cw_codec *codec, cw_block *block, uint32_t lane) {
    cw_world *world = codec->world;
    uint32_t slot = code_word(codec, block->handle[lane] & CW_SLOT_MASK);
    uint64_t serial = cw_code_number(codec, block->serial[lane], world->last_serial);
    cw_id id =
        cw_code_id(codec, codec->reading ? (cw_id){0} : cw_agent_id(world, block->handle[lane]));
    if (codec->reading) {
        if (!cw_codec_require(codec, serial && slot < world->slots.count &&
                                         !world->slots.items[slot].block &&
                                         cw_id_slot(world, id) == CW_NONE)) {
            return;
        }
        cw_id_assign(world, slot, id);
        cw_block_open_row(block, lane, world->tick);
        cw_row_occupy(block, lane, cw_handle_of(world, slot), serial);
        cw_roster_add(&world->roster, cw_entry_of(block, lane));
        cw_block_mark_targeted(block);
        block->table->agent_count++;
        block->next_deadline = block->actions ? 0 : CW_NEVER;
    }
    cw_code_row(codec, block, lane);
}

static void code_round(cw_codec *codec, cw_round *round) {
    round->by_hand = cw_code_bool(codec, round->by_hand);
    round->cursor = cw_code_number(codec, round->cursor, LAST_SERIAL);
    size_t count = cw_code_count(codec, round->list.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        if (codec->reading) {
            CW_PUSH(round->list, 0);
        }
        round->list.items[index] = cw_code_number(codec, round->list.items[index], UINT64_MAX);
        cw_codec_require(codec,
                         (round->list.items[index] & CW_SLOT_MASK) < codec->world->slots.count);
    }
}

// Rows keep their places, because a row's block sets the ticks at which it thinks.
static void code_table(cw_codec *codec, cw_table *table) {
    size_t count = cw_code_count(codec, table->blocks.count);
    cw_codec_require(codec, count <= codec->world->slots.count / CW_LANES + 2);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        cw_block *block = codec->reading ? cw_table_grow(table) : table->blocks.items[index];
        cw_lanes alive = cw_code_bits(codec, block->alive);
        if (alive) {
            block->phase = (uint32_t)cw_code_number(codec, block->phase, table->period - 1);
        }
        CW_EACH_LANE (lane, alive) {
            code_agent(codec, block, lane);
        }
    }
    for (uint32_t machine = 0; machine < table->brain->machine_count; machine++) {
        code_round(codec, &table->rounds[machine]);
    }
}

static void code_search_queue(cw_codec *codec) {
    cw_world *world = codec->world;
    size_t count = cw_code_count(codec, world->search_queue.count - world->search_queue_head);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        if (codec->reading) {
            CW_PUSH(world->search_queue, 0);
        }
        cw_handle *agent = &world->search_queue.items[world->search_queue_head + index];
        *agent = cw_code_handle(codec, *agent);
    }
    world->search_backlog = cw_code_bool(codec, world->search_backlog);
    world->last_search_id = code_word(codec, world->last_search_id);
}

static void code_waiters(cw_codec *codec, cw_long_search *job) {
    size_t count = cw_code_count(codec, job->waiters.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        if (codec->reading) {
            CW_PUSH(job->waiters, (cw_waiter){0});
        }
        cw_waiter *waiter = &job->waiters.items[index];
        waiter->agent = cw_code_handle(codec, waiter->agent);
        waiter->signature = cw_code_bits(codec, waiter->signature);
        waiter->retry_digest = cw_code_bits(codec, waiter->retry_digest);
    }
}

static size_t index_of_table(const cw_world *world, const cw_table *table) {
    size_t index = 0;
    while (index < world->tables.count && world->tables.items[index] != table) {
        index++;
    }
    return index;
}

// A search's nodes are not saved: running it for the work granted so far makes them again.
static void code_long_search(cw_codec *codec, cw_long_search *job) {
    cw_world *world = codec->world;
    cw_long_search key = job ? *job : (cw_long_search){0};
    size_t number = cw_code_number(codec, index_of_table(world, key.table), UINT32_MAX);
    if (!cw_codec_require(codec, number < world->tables.count)) {
        return;
    }
    cw_table *table = world->tables.items[number];
    key.planner =
        (uint16_t)cw_code_optional(codec, cw_widen(key.planner), table->brain->planner_count);
    uint32_t goal = cw_code_optional(codec, key.goal, table->brain->goal_count);
    const cw_domain *domain = goal == CW_NONE ? NULL : *cw_table_domain(table, key.planner, goal);
    if (!cw_codec_require(codec, domain != NULL)) {
        return;
    }
    size_t words = cw_code_count(codec, cw_domain_input_words(domain));
    uint64_t *input = cw_allocate(words, sizeof *input);
    for (size_t word = 0; word < words; word++) {
        input[word] = cw_code_bits(codec, job ? job->input[word] : 0);
    }
    if (!job && cw_codec_require(codec, words == cw_domain_input_words(domain) &&
                                            cw_domain_input_is_sound(domain, input,
                                                                     world->settings.max_nodes))) {
        job = cw_long_search_add(world, table, key.planner, goal, input);
    }
    free(input);
    if (job) {
        job->id = code_word(codec, job->id);
        job->granted = cw_code_number(codec, job->granted, (uint64_t)1 << 62);
        code_waiters(codec, job);
    }
}

static void code_world(stream *both) {
    cw_codec *codec = &both->codec;
    cw_world *world = codec->world;
    code_settings(codec);
    if (codec->reading && !codec->failed && both->compiler.admit) {
        both->explained = !both->compiler.admit(both->compiler.user, &world->settings, both->error);
        cw_codec_require(codec, !both->explained);
    }
    code_names(codec);
    code_brains(both);
    code_world_facts(codec);
    code_slots(codec);
    for (size_t index = 0; index < world->tables.count; index++) {
        code_table(codec, world->tables.items[index]);
    }
    for (size_t index = 0; index < world->tables.count; index++) {
        cw_code_memories(codec, world->tables.items[index]);
    }
    code_free_slots(codec);
    code_search_queue(codec);
    size_t count = cw_code_count(codec, world->long_searches.count);
    for (size_t index = 0; index < count && !codec->failed; index++) {
        code_long_search(codec, codec->reading ? NULL : &world->long_searches.items[index]);
    }
    cw_code_pending_events(codec);
}

// The codec stores back each value that it writes, unchanged, which is why it drops the const.
static void write_world(const cw_world *world, cw_sink sink, bool hashing) {
    stream out = {.codec = {.world = (cw_world *)world, .hashing = hashing, .sink = sink}};
    cw_code_number(&out.codec, STREAM_VERSION, STREAM_VERSION);
    code_world(&out);
    cw_codec_flush(&out.codec);
}

void cw_world_save(const cw_world *world, cw_sink sink) {
    write_world(world, sink, false);
}

static void digest(void *state, const void *bytes, size_t size) {
    XXH3_64bits_update(state, bytes, size);
}

uint64_t cw_world_hash(const cw_world *world) {
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    write_world(world, (cw_sink){&state, digest}, true);
    return XXH3_64bits_digest(&state);
}

cw_world *cw_world_load(const void *bytes, size_t size, cw_brain_compiler compiler,
                        const cw_world_options *options, cw_error *error) {
    cw_world_settings settings = cw_world_default_settings();
    cw_world *world = cw_world_create(&settings, options);
    stream in = {
        {.world = world, .reading = true, .at = bytes, .end = (const unsigned char *)bytes + size},
        compiler,
        error,
        false};
    uint64_t version = cw_code_number(&in.codec, 0, UINT32_MAX);
    if (version > STREAM_VERSION) {
        in.explained =
            !cw_fail(error, CW_INVALID, "the save has format %u, and this release reads up to %d",
                     (unsigned)version, STREAM_VERSION);
    }
    if (cw_codec_require(&in.codec, version == STREAM_VERSION)) {
        code_world(&in);
    }
    if (!cw_codec_require(&in.codec, in.codec.at == in.codec.end)) {
        if (!in.explained) {
            cw_fail(error, CW_INVALID, "the save is corrupt near byte %zu of its world",
                    (size_t)(in.codec.at - (const unsigned char *)bytes));
        }
        cw_world_destroy(world);
        return NULL;
    }
    cw_world_set_epoch(world, world->options.epoch);
    cw_roster_tidy(&world->roster, world, NULL);
    world->still_agent_moved = true;
    return world;
}
