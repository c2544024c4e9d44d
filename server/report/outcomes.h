// What a run's brains measured themselves: the final world facts, and their emitted events.
#pragma once

#include "server/report/emit_stats.h"

// Puts "world_facts" and "emits".
void cw_put_outcomes(cw_writer *writer, const cw_world *world, const cw_emit_stats *emits);
// Each writes nothing when there is nothing to show.
void cw_write_outcomes_text(cw_writer *text, const cw_world *world, const cw_emit_stats *emits);
void cw_write_outcomes_sections(cw_writer *page, const cw_world *world, const cw_emit_stats *emits);
