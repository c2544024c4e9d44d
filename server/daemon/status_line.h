// The periodic status line: what the daemon holds, and what it has done since the last line.
#pragma once

#include "service/service.h"

typedef struct {
    uint64_t time, cpu;
    size_t worlds;
    uint64_t agents, ticks, tick_time, overruns, searches, actions, requests;
} cw_status_totals;

cw_status_totals cw_status_take(const cw_service *service);
// Logs the line, and makes `last` the present.
void cw_status_log(cw_status_totals *last, const cw_service *service);
