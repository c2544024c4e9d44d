// The false parts of a condition, as agent.explain reports them.
#pragma once

#include "world/api/inspect.h"
#include "json/writer.h"

// Puts `unmet`, unless there are none.
void cw_put_unmet(cw_writer *writer, cw_world *world, cw_false_clauses clauses);
