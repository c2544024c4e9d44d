// Hot reload. A thread looks at the scenarios' brain files and their includes a few times a second,
// which works however an editor saves and wherever a file is mounted. A brain whose files have
// been written and have then settled is compiled there, and handed to the simulation.
#pragma once

#include "server/sim/brain_files.h"
#include "server/sim/simulation.h"

typedef struct cw_reloader cw_reloader;

// The files must outlive the simulation.
cw_reloader *cw_reloader_start(cw_simulation *simulation, cw_brain_files *files,
                               const cw_service *root);
// Before the simulation stops.
void cw_reloader_stop(cw_reloader *reloader);
