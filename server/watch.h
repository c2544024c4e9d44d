// Hot reload. A thread looks at the scenarios' brain files and their includes a few times a second,
// which works however an editor saves and wherever a file is mounted. A brain whose files have
// changed and then settled is compiled there, and put into every world that holds it.
#pragma once

#include "server/simulation.h"
#include "server/sources.h"

typedef struct cw_watch cw_watch;

cw_watch *cw_watch_create(cw_simulation *simulation, cw_service *service);
// Before the scenario starts, so that no edit falls between the two.
void cw_watch_add_scenario(cw_watch *watch, const cw_document *scenario);
void cw_watch_start(cw_watch *watch);
// Before the simulation stops.
void cw_watch_destroy(cw_watch *watch);
