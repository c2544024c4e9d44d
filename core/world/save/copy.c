// A copy of a world that is good only for writing its stream. Nearly all of a stream is agents, so
// their blocks are copied byte for byte. The other sections are short, and are encoded at once.
#include "world/parts/row.h"
#include "world/save/sections.h"
#include "world/store/navigation.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCKS_IN_A_JOB = 16 };

typedef CW_VECTOR(unsigned char) encoded;

typedef struct {
    cw_table table; // it borrows the original's arrays
    cw_table *original;
    encoded rounds;
} table_copy;

struct cw_world_copy {
    cw_world world; // has only what the parts of an agent read when they are written
    cw_navigation navigation;
    bool hashing;
    encoded head, tail;
    CW_VECTOR(table_copy) tables;
    CW_VECTOR(cw_arena) arenas; // by worker
};

static void append(void *user, const void *bytes, size_t size) {
    encoded *section = user;
    CW_RESERVE(*section, section->count + size);
    memcpy(section->items + section->count, bytes, size);
    section->count += size;
}

static void divert(cw_codec *codec, encoded *section) {
    cw_codec_flush(codec);
    codec->sink = (cw_sink){section, append};
}

static void encode_short_sections(cw_world_copy *copy, const cw_world *world) {
    cw_codec codec = cw_writing_codec(world, (cw_sink){&copy->head, append}, copy->hashing);
    cw_write_head(&codec);
    for (size_t index = 0; index < world->tables.count; index++) {
        divert(&codec, &copy->tables.items[index].rounds);
        cw_code_rounds(&codec, world->tables.items[index]);
    }
    divert(&codec, &copy->tail);
    cw_code_tail(&codec);
    cw_codec_flush(&codec);
}

static void copy_shared_state(cw_world_copy *copy, const cw_world *world) {
    cw_world *own = &copy->world;
    cw_arena *arena = &copy->arenas.items[0];
    own->settings = world->settings;
    own->tick = world->tick;
    own->epochs.count = world->epochs.count;
    own->epochs.items = cw_arena_copy(arena, world->epochs.items,
                                      world->epochs.count * sizeof *world->epochs.items);
    own->directory.slots.count = world->directory.slots.count;
    own->directory.slots.items = cw_arena_copy(arena, world->directory.slots.items,
                                               world->directory.slots.count * sizeof(cw_slot));
    if (world->navigation) {
        copy->navigation.level = cw_level_retain(world->navigation->level);
        own->navigation = &copy->navigation;
    }
}

static void copy_ids(cw_world *world, cw_block *block, cw_arena *arena) {
    CW_EACH_LANE (lane, block->alive) {
        cw_slot *slot = cw_living(world, block->handle[lane]);
        slot->block = block;
        if (slot->has_text_id) {
            slot->id.text = cw_arena_text(arena, slot->id.text, strlen(slot->id.text));
        }
    }
}

typedef struct {
    cw_world_copy *copy;
    cw_table *table;
} table_jobs;

// Until this, the table's list points to the original blocks.
static void copy_blocks(void *context, size_t job, uint32_t worker) {
    const table_jobs *jobs = context;
    cw_table *table = jobs->table;
    cw_arena arena = jobs->copy->arenas.items[worker]; // the workers' share cache lines
    size_t end = (job + 1) * BLOCKS_IN_A_JOB;
    for (size_t index = job * BLOCKS_IN_A_JOB; index < end && index < table->blocks.count;
         index++) {
        cw_block *block = cw_block_copy(table->blocks.items[index], table, &arena);
        copy_ids(table->world, block, &arena);
        table->blocks.items[index] = block;
    }
    jobs->copy->arenas.items[worker] = arena;
}

static void copy_table(cw_world_copy *copy, table_copy *entry, const cw_parallel *parallel) {
    cw_table *table = &entry->table;
    table->world = &copy->world;
    table->rounds = NULL;
    table->blocks.items = cw_arena_copy(&copy->arenas.items[0], (void *)table->blocks.items,
                                        table->blocks.count * sizeof *table->blocks.items);
    cw_parallel_for(parallel, copy_blocks, &(table_jobs){copy, table},
                    (table->blocks.count + BLOCKS_IN_A_JOB - 1) / BLOCKS_IN_A_JOB);
}

cw_world_copy *cw_world_copy_take(const cw_world *world, cw_copy_purpose purpose,
                                  const cw_parallel *parallel) {
    cw_world_copy *copy = cw_allocate(1, sizeof *copy);
    copy->hashing = purpose == CW_COPY_TO_HASH;
    for (uint32_t worker = 0; worker < (parallel ? parallel->workers : 1); worker++) {
        CW_PUSH(copy->arenas, (cw_arena){.huge_pages = true});
    }
    for (size_t index = 0; index < world->tables.count; index++) {
        cw_table *table = world->tables.items[index];
        CW_PUSH(copy->tables, (table_copy){.table = *table, .original = table});
        cw_table_retain(table);
    }
    encode_short_sections(copy, world);
    copy_shared_state(copy, world);
    for (size_t index = 0; index < copy->tables.count; index++) {
        copy_table(copy, &copy->tables.items[index], parallel);
    }
    return copy;
}

static void write_section(cw_codec *codec, const encoded *section) {
    cw_codec_flush(codec);
    if (section->count) {
        codec->sink.write(codec->sink.user, section->items, section->count);
    }
}

static void write_copy(cw_world_copy *copy, cw_sink sink) {
    cw_codec codec = cw_writing_codec(&copy->world, sink, copy->hashing);
    write_section(&codec, &copy->head);
    cw_code_slots(&codec);
    for (size_t index = 0; index < copy->tables.count; index++) {
        cw_code_blocks(&codec, &copy->tables.items[index].table);
        write_section(&codec, &copy->tables.items[index].rounds);
    }
    for (size_t index = 0; index < copy->tables.count; index++) {
        cw_code_late_parts(&codec, &copy->tables.items[index].table);
    }
    write_section(&codec, &copy->tail);
}

void cw_world_copy_save(cw_world_copy *copy, cw_sink sink) {
    assert(!copy->hashing);
    write_copy(copy, sink);
}

uint64_t cw_world_copy_hash(cw_world_copy *copy) {
    assert(copy->hashing);
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    write_copy(copy, (cw_sink){&state, cw_digest_stream});
    return XXH3_64bits_digest(&state);
}

void cw_world_copy_free(cw_world_copy *copy) {
    if (!copy) {
        return;
    }
    for (size_t index = 0; index < copy->tables.count; index++) {
        cw_table_release(copy->tables.items[index].original);
        CW_FREE_VECTOR(copy->tables.items[index].rounds);
    }
    for (size_t index = 0; index < copy->arenas.count; index++) {
        cw_arena_free(&copy->arenas.items[index]);
    }
    cw_level_release(copy->navigation.level);
    CW_FREE_VECTOR(copy->tables);
    CW_FREE_VECTOR(copy->arenas);
    CW_FREE_VECTOR(copy->head);
    CW_FREE_VECTOR(copy->tail);
    free(copy);
}
