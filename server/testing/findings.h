// Puts into words what an entry expects, and what was found instead.
#pragma once

#include "server/testing/judge.h"
#include "server/testing/recent_events.h"

// Its keys and values as they were written, without its description.
const char *cw_describe_expectation(const cw_timeline_entry *entry, cw_arena *arena);

// Indented lines that are safe to print: the verdict's counts, and then its example agent.
void cw_write_findings(cw_writer *text, const cw_judge *judge, cw_verdict verdict,
                       const cw_names *seen, cw_arena *scratch);
// A heading, and the agent's recent events.
void cw_write_history(cw_writer *text, const cw_recent_events *recent, const cw_world *world,
                      const char *id, cw_arena *scratch);
