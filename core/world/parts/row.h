// An agent's row as a whole: each function here calls every part of its state.
#pragma once

#include "world/parts/part.h"

// Finds the parts that a new table uses.
void cw_table_choose_parts(cw_table *table);
// Appends an empty block.
cw_block *cw_table_grow(cw_table *table);
// For an agent's slot, id, place in a spatial index or two, and first plan or events.
enum { CW_BYTES_OUTSIDE_ROW = 256 };
// The bytes of the blocks that so many more agents need.
uint64_t cw_table_bytes_for(const cw_table *table, uint64_t count);
// Frees what the blocks and their agents hold outside the table's arenas.
void cw_table_free_blocks(cw_table *table);
// A copy that is good only for cw_code_row, and belongs to that copy of its table.
cw_block *cw_block_copy(const cw_block *block, cw_table *table, cw_arena *arena);

// Opens the lowest free row.
cw_block *cw_table_open_row(cw_table *table, uint32_t *lane);
// Makes a free lane a new agent's: default facts, and no task running.
void cw_row_open(cw_block *block, uint32_t lane);
void cw_row_close(cw_block *block, uint32_t lane);

// The parts that are coded with the agent, or those that are coded `late`.
void cw_code_row(cw_codec *codec, cw_block *block, uint32_t lane, bool late);
void cw_row_migrate(const cw_migration *move);
// Says which invariant the row breaks, or NULL. Adds the pool's records that it holds to
// `*records`.
const char *cw_row_validate(const cw_block *block, uint32_t lane, size_t *records);
