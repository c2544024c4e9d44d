// The world's values in their JSON form: ids, data, run tokens and events. What is read borrows its
// texts from the tree; a failure has an empty path.
#pragma once

#include "world/api/event.h"
#include "world/api/world.h"
#include "json/read.h"
#include "json/writer.h"

// Integer ids are below this in magnitude.
#define CW_ID_BOUND INT64_C(1000000000000000)

// An integer, or a text of 1 to CW_LONGEST_ID bytes.
bool cw_read_id(const cJSON *value, cw_id *id, cw_error *error);
void cw_write_id(cw_writer *writer, cw_id id);
// A 64-bit digest, the same for 7 and "7".
uint64_t cw_id_key(cw_id id);

// null, a bool, a number, a string or [x, y, z].
bool cw_read_external(const cJSON *value, cw_external_value *external, cw_error *error);
void cw_write_external(cw_writer *writer, cw_external_value external);
// An object.
void cw_write_fields(cw_writer *writer, cw_fields fields);

// A run token is a string. False when `token` is not one that cw_write_run could have made, which
// makes it stale rather than an error.
bool cw_parse_run(const char *token, cw_run *run);
void cw_write_run(cw_writer *writer, cw_run run);

extern const char *const cw_phase_names[CW_PHASES];
const char *cw_plan_status_text(cw_plan_status status);
// An object, with `type`, `tick` and `agent`.
void cw_write_event(cw_writer *writer, const cw_event *event, int64_t tick);
