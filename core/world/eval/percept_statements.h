// The statements `perceive` and `forget`, for the focused agent.
#pragma once

#include "world/store/worker.h"

void cw_run_perceive(cw_worker *worker, const cw_statement *statement);
void cw_run_forget(cw_worker *worker, const cw_statement *statement);
