// The daemon from start to stop: listen, recover, start the scenarios, serve until a signal, save.
#pragma once

#include "server/config/config.h"

// Serves on the calling thread, and returns the exit status. The service comes from
// cw_engine_create, and must be empty if the config has `data`.
int cw_serve(cw_service *service, const cw_config *config);
