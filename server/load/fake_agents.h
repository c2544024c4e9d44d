// The characters of one played game: they walk, feel danger, and perform the actions that the
// daemon gives them. Their ids are 0, 1, 2 and so on.
#pragma once

#include "server/load/workload.h"
#include "json/writer.h"

// For each agent: `position` and `danger`.
enum { CW_FACTS_A_FRAME = 2 };

typedef struct cw_cast cw_cast;

// Borrows the workload.
cw_cast *cw_cast_create(const cw_workload *workload, size_t game);
void cw_cast_destroy(cw_cast *cast);

// The side of the square that they start in, in metres.
double cw_cast_extent(const cw_workload *workload);
// Puts the member `ids`.
void cw_cast_put_ids(const cw_cast *cast, cw_writer *writer);
// Moves everyone on by a frame, and puts the `ids` and `columns` of agent.set.
void cw_cast_put_facts(cw_cast *cast, cw_writer *writer);
// Puts the `reports` of action.report, for the actions that end in this frame.
void cw_cast_put_reports(cw_cast *cast, cw_writer *writer);

typedef struct {
    uint64_t events, plans, actions_started, actions_ended;
} cw_event_counts;

// Acts on a list of events and counts them. False if one cannot be understood.
bool cw_cast_hear(cw_cast *cast, const cJSON *events, cw_event_counts *counts);
