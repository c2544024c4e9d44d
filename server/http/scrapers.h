// What each token sees of the worlds' metrics: its own worlds, and beyond `metrics_worlds` their
// sum. A sum keeps what deleted worlds had at their last scrape, since a counter that fell would
// read as a restart.
#pragma once

#include "server/http/metrics.h"

typedef struct {
    cw_grant *grant;              // NULL where no token is needed
    cw_world_metrics_list worlds; // at its last scrape
    cw_world_metrics gone;
} cw_scraper;

// Empty when zeroed.
typedef CW_VECTOR(cw_scraper) cw_scrapers;

void cw_scrapers_answer(cw_scrapers *scrapers, cw_grant *grant, const cw_metrics *metrics,
                        const cw_network *network, cw_writer *text);
void cw_scrapers_free(cw_scrapers *scrapers);
