// The characters of one played game: they walk, feel danger, and perform the actions that the
// daemon gives them. Their ids are 0, 1, 2 and so on.
#pragma once

#include "server/load/workload.h"
#include "json/writer.h"

// For each agent: `position` and `danger`.
enum { CW_FACTS_A_FRAME = 2 };

typedef struct cw_fake_agents cw_fake_agents;

// Borrows the workload.
cw_fake_agents *cw_fake_agents_create(const cw_workload *workload, size_t game);
void cw_fake_agents_destroy(cw_fake_agents *fakes);

// The side of the square that they start in, in metres.
double cw_fake_agents_extent(const cw_workload *workload);
// Puts the member `ids`.
void cw_fake_agents_put_ids(const cw_fake_agents *fakes, cw_writer *writer);
// Moves everyone on by a frame, and puts the `ids` and `columns` of agent.set.
void cw_fake_agents_put_facts(cw_fake_agents *fakes, cw_writer *writer);
// Puts the `reports` of action.report, for the actions that end in this frame.
void cw_fake_agents_put_reports(cw_fake_agents *fakes, cw_writer *writer);

typedef struct {
    uint64_t events, plans, actions_started, actions_ended;
} cw_event_counts;

// Acts on a list of events and counts them. False if one cannot be understood.
bool cw_fake_agents_hear(cw_fake_agents *fakes, const cJSON *events, cw_event_counts *counts);
