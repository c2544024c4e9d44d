#include "world/parts/row.h"

#include "world/store/agent/fractions.h"

#include <assert.h>
#include <string.h>

enum { CACHE_LINE = 64 };

typedef struct {
    const cw_part *part;
    size_t member; // the offset of the block's pointer to its columns, or 0
} listed_part;

#define WITH_COLUMNS(name, type) {&cw_##name##_part, offsetof(cw_block, name)},
#define WITHOUT_COLUMNS(name) {&cw_##name##_part, 0},
static const listed_part parts[] = {CW_AGENT_PARTS(WITH_COLUMNS, WITHOUT_COLUMNS)};
_Static_assert(CW_COUNT_OF(parts) <= 64, "a table has a 64-bit mask of its parts");

void cw_table_choose_parts(cw_table *table) {
    for (size_t index = 0; index < CW_COUNT_OF(parts); index++) {
        const cw_part *part = parts[index].part;
        assert((part->size != NULL) == (parts[index].member != 0));
        assert(!part->records || part->copy);
        bool used = part->is_used ? part->is_used(table) : !part->size || part->size(table) > 0;
        table->parts |= (uint64_t)used << index;
    }
}

// Hands out the next piece of a block, on a cache line. With no memory yet, it only measures.
static unsigned char *carve(unsigned char *memory, size_t *used, size_t bytes) {
    unsigned char *piece = memory ? memory + *used : NULL;
    *used += (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    return piece;
}

static void set_member(cw_block *block, const listed_part *listed, void *columns) {
    memcpy((unsigned char *)block + listed->member, &columns, sizeof columns);
}

static size_t lay_out(cw_block *block, const cw_table *table, unsigned char *memory) {
    static const cw_placement order[] = {CW_PLACE_FOR_BATCHES, CW_PLACE_AFTER_BATCHES,
                                         CW_PLACE_ANYWHERE};
    size_t used = 0;
    carve(memory, &used, sizeof *block);
    block->columns = carve(memory, &used, table->brain->column_bytes);
    for (size_t place = 0; place < CW_COUNT_OF(order); place++) {
        CW_EACH_LANE (index, table->parts) {
            const cw_part *part = parts[index].part;
            if (part->size && part->placement == order[place]) {
                set_member(block, &parts[index], carve(memory, &used, part->size(table)));
            }
        }
    }
    return used;
}

// From arenas, since an allocator would round a block's odd size up by as much as a quarter.
static cw_block *create_block(cw_table *table) {
    cw_block measured;
    size_t bytes = lay_out(&measured, table, NULL);
    cw_block *block =
        memset(cw_arena_take_aligned(&table->block_memory, bytes, CACHE_LINE), 0, bytes);
    lay_out(block, table, (unsigned char *)block);
    return block;
}

cw_block *cw_table_grow(cw_table *table) {
    cw_block *block = create_block(table);
    block->table = table;
    block->index = (uint32_t)table->blocks.count;
    block->view = block->columns;
    block->next_deadline = block->next_alarm = CW_NEVER;
    CW_PUSH(table->blocks, block);
    CW_PUSH(table->busy_blocks, false);
    return block;
}

uint64_t cw_table_bytes_for(const cw_table *table, uint64_t count) {
    cw_block measured;
    uint64_t bytes = lay_out(&measured, table, NULL);
    bytes += table->has_shadow ? table->brain->column_bytes : 0;
    uint64_t free_rows = table->blocks.count * CW_LANES - table->agent_count;
    return count > free_rows ? (count - free_rows + CW_LANES - 1) / CW_LANES * bytes : 0;
}

cw_block *cw_block_copy(const cw_block *block, cw_table *table, cw_arena *arena) {
    cw_block measured;
    size_t bytes = block->alive ? lay_out(&measured, table, NULL) : sizeof *block;
    cw_block *copy = memcpy(cw_arena_take_aligned(arena, bytes, CACHE_LINE), block, bytes);
    copy->table = table;
    if (!block->alive) {
        return copy;
    }
    lay_out(copy, table, (unsigned char *)copy);
    CW_EACH_LANE (index, table->parts) {
        const cw_part *part = parts[index].part;
        if (part->copy) {
            part->copy(copy, arena);
        }
    }
    return copy;
}

static void release(cw_block *block, uint32_t lane) {
    CW_EACH_LANE (index, block->table->parts) {
        if (parts[index].part->release) {
            parts[index].part->release(block, lane);
        }
    }
}

static void free_block(cw_block *block) {
    CW_EACH_LANE (lane, block->alive) {
        release(block, lane);
    }
    for (size_t index = 0; index < block->memberships.count; index++) {
        free(block->memberships.items[index]);
    }
    CW_FREE_VECTOR(block->memberships);
    CW_FREE_VECTOR(block->tags);
    CW_FREE_VECTOR(block->seen_tags);
    free(block->shadow);
    block->table->history_bytes -= (uint64_t)CW_LANES * block->history_room;
    free(block->history);
    free(block->residues);
    free(block->sends);
    free(block->routes);
    cw_fractions_free(block);
}

void cw_table_free_blocks(cw_table *table) {
    for (size_t index = 0; index < table->blocks.count; index++) {
        free_block(table->blocks.items[index]);
    }
    CW_FREE_VECTOR(table->blocks);
    CW_FREE_VECTOR(table->busy_blocks);
}

void cw_row_open(cw_block *block, uint32_t lane) {
    assert(!cw_has_lane(block->alive, lane));
    CW_EACH_LANE (index, block->table->parts) {
        if (parts[index].part->reset) {
            parts[index].part->reset(block, lane);
        }
    }
    block->alive |= cw_lane_bit(lane);
    block->table->agent_count++;
}

cw_block *cw_table_open_row(cw_table *table, uint32_t *lane) {
    size_t *open = &table->first_open_block;
    while (*open < table->blocks.count && !~table->blocks.items[*open]->alive) {
        ++*open;
    }
    cw_block *block =
        *open < table->blocks.count ? table->blocks.items[*open] : cw_table_grow(table);
    if (!block->alive) {
        // Staggered by block, from the first think of the block's first agent.
        block->phase = (uint32_t)((table->world->tick + 1 + block->index) % table->period);
    }
    *lane = (uint32_t)__builtin_ctzll(~block->alive);
    cw_row_open(block, *lane);
    return block;
}

void cw_row_close(cw_block *block, uint32_t lane) {
    assert(cw_has_lane(block->alive, lane));
    cw_table *table = block->table;
    release(block, lane);
    cw_set_lane(&block->alive, lane, false);
    table->agent_count--;
    table->roster.gone++;
    if (block->index < table->first_open_block) {
        table->first_open_block = block->index;
    }
}

void cw_code_row(cw_codec *codec, cw_block *block, uint32_t lane, bool late) {
    CW_EACH_LANE (index, block->table->parts) {
        const cw_part *part = parts[index].part;
        if (part->code && part->coded_late == late && codec->version >= part->since_version) {
            part->code(codec, block, lane);
        }
    }
}

void cw_row_migrate(const cw_migration *move) {
    CW_EACH_LANE (index, move->old->table->parts & move->block->table->parts) {
        const cw_part *part = parts[index].part;
        if (part->migrate && (move->map || part->outlives_brain)) {
            part->migrate(move);
        }
    }
}

const char *cw_row_validate(const cw_block *block, uint32_t lane, size_t *records) {
    CW_EACH_LANE (index, block->table->parts) {
        const cw_part *part = parts[index].part;
        const char *fault = part->validate ? part->validate(block, lane) : NULL;
        if (fault) {
            return fault;
        }
        *records += part->records ? part->records(block, lane) : 0;
    }
    return NULL;
}
