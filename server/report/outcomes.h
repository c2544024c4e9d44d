// What a run's brains measured themselves: the final world facts, and their emitted events.
#pragma once

#include "server/report/emit_stats.h"

// `facts` is an object, as cw_world_facts_write gives it. This puts "world_facts" and "emits".
void cw_put_outcomes(cw_writer *writer, const cJSON *facts, const cw_emit_stats *emits);
// Each writes nothing when there is nothing to show.
void cw_write_outcomes_text(cw_writer *text, const cJSON *facts, const cw_emit_stats *emits);
void cw_write_outcomes_sections(cw_writer *page, const cJSON *facts, const cw_emit_stats *emits);
