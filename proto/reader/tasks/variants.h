// Reads an action's `for`. Private to the reader.
#pragma once

#include "reader/reader.h"

// How many variants the action has. 0 without a `for`, or when the brain has an error.
uint32_t cw_count_variants(cw_reader *reader, const cJSON *json);
// Fills in the variant's names and binds them in the place's `for_scope`. With `kept`, a list's
// item is read as it was when the action started.
void cw_read_for(cw_place *place, const cJSON *json, bool kept, cw_action *variant);
// Counts text that is compiled again for a variant. False, after refusing it, past the limit.
bool cw_spend_on_variants(cw_reader *reader, const cJSON *at, size_t bytes);
// Puts the later variants after the declared actions.
void cw_append_variants(cw_reader *reader);
