// Hot reload. A thread looks at the scenarios' brain files and their includes a few times a second,
// which works however an editor saves and wherever a file is mounted. A brain whose files have
// changed and then settled is compiled there, and put into every world that holds it.
#pragma once

#include "server/config/source_files.h"
#include "server/sim/simulation.h"

typedef struct cw_reloader cw_reloader;

cw_reloader *cw_reloader_create(cw_simulation *simulation, cw_service *service);
// Before the scenario starts, so that no edit falls between the two.
void cw_reloader_add_scenario(cw_reloader *reloader, const cw_source_file *scenario);
void cw_reloader_start(cw_reloader *reloader);
// Before the simulation stops.
void cw_reloader_destroy(cw_reloader *reloader);
