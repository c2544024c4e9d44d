// The characters of one played game: they walk, feel danger, and perform the actions that the
// daemon gives them. Their ids are 0, 1, 2 and so on.
#pragma once

#include "server/load/workload.h"
#include "json/writer.h"

typedef struct cw_fake_agents cw_fake_agents;

// Borrows the workload.
cw_fake_agents *cw_fake_agents_create(const cw_workload *workload, size_t game);
void cw_fake_agents_destroy(cw_fake_agents *fakes);

// The side of the square that they start in, in metres.
double cw_fake_agents_extent(const cw_workload *workload);
// Puts the member `ids`.
void cw_fake_agents_put_ids(const cw_fake_agents *fakes, cw_writer *writer);
// Moves everyone on by a frame, and puts the ids and `columns` of agent.set. Returns how many
// facts.
size_t cw_fake_agents_put_facts(cw_fake_agents *fakes, cw_writer *writer);
// Puts the `reports` of action.report, for the actions that end in this frame.
void cw_fake_agents_put_reports(cw_fake_agents *fakes, cw_writer *writer);

// Each takes an event of its type, and is false if that cannot be understood.
bool cw_fake_agents_start(cw_fake_agents *fakes, const cJSON *event);
bool cw_fake_agents_end(cw_fake_agents *fakes, const cJSON *event);
