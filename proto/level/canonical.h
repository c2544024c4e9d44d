// Checks a document against the level's key table, and writes it in one form: keys in the table's
// order, and no descriptions. Entries by name keep their order, which numbers them.
#pragma once

#include "json/parse.h"
#include "json/writer.h"

bool cw_write_canonical_level(cw_writer *writer, const cJSON *document, cw_error *error);
// A member called `description` that is a string is a note, and not an entry.
bool cw_is_level_note(const cJSON *member);
bool cw_check_level_name(const char *name, cw_error *error);
