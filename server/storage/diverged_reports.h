// Replaying action.report from a build that simulates differently. The replay may start an agent's
// actions at other ticks, so a report that was once accepted can carry a run token that no longer
// matches. Playing it as it stands would silently drop its facts.
#pragma once

#include "base/names.h"
#include "service/service.h"

// Empty when zeroed.
typedef struct {
    cw_names tokens; // that have been reported, since only the first report of each counts
    uint64_t rematched;
} cw_diverged_reports;

// As cw_service_apply. A report of a run that the replay has not reached ends the agent's running
// action, if there is one. Otherwise, if its run is not open, its facts alone are applied.
bool cw_diverged_apply(cw_diverged_reports *reports, cw_service *service, const char *request,
                       size_t length, cw_error *error);
void cw_diverged_reports_free(cw_diverged_reports *reports);
