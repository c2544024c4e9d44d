// Lists and maps in their JSON form, as arrays and objects.
#pragma once

#include "wire/values.h"

// The plain facts that the array or object sets, as an object by their names, or NULL. It sets a
// whole list, and only those entries of a map that it names. The values are not yet checked.
const cJSON *cw_read_entries(cw_arena *arena, const cw_collection *collection, const cJSON *json,
                             cw_error *error);
// Refuses the facts of a list, which is set only as a whole.
bool cw_check_settable(const cw_fact *fact, cw_error *error);

// The agent's own fact, or entry of a map, of that name; or NULL.
const cw_fact *cw_readable_fact(const cw_brain *brain, const char *name);

// The value of one of a collection's facts.
typedef cw_external_value cw_entry_reader(const void *context, const cw_fact *fact);
void cw_write_collection(cw_writer *writer, const cw_collection *collection, cw_entry_reader *read,
                         const void *context);
// That of an agent, whose facts are in that lane of the columns.
void cw_write_own_collection(cw_writer *writer, const cw_world *world,
                             const cw_collection *collection, const unsigned char *columns,
                             uint32_t lane);
