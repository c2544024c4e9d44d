// Internal: an admissible estimate of the travel still to pay, which adds to any estimate of the
// actions' own costs. It is the exact cost of the shortest route that makes some visits in an order
// that their landmarks allow, tabulated for each set of visits and each stop (Held and Karp).
#pragma once

#include "planner/heuristic/landmarks.h"
#include "planner/model/travel.h"

enum { CW_MOST_VISITS = 18, CW_MOST_QUOTAS = 4 };

// Going to any one of some places: for a pending landmark, or to draw on a stock for a quota.
typedef struct {
    uint32_t landmark;
    const uint32_t *places;
    uint32_t place_count;
    uint32_t before; // a bit for each visit that comes earlier
    uint32_t quotas; // a bit for each quota that must be met earlier
    uint32_t quota;  // CW_NONE for a landmark's own visit
    uint32_t stock;  // the level that falls once it is drawn on
    double supply;   // the most that it gives the quota
    double yield;    // the most that it gives for each unit that the stock falls
    double due;      // what it must give, since all the other stocks cannot
} cw_visit;

// A landmark whose suppliers can each give only so much, so that it takes several of them.
typedef struct {
    uint32_t landmark;
    double amount;
} cw_quota;

// Empty when zeroed. It keeps its memory for the next build.
typedef struct {
    cw_landmarks landmarks;
    cw_visit visits[CW_MOST_VISITS];
    cw_quota quotas[CW_MOST_QUOTAS];
    uint32_t visit_count, quota_count;
    bool cut_short; // a higher limit could do better
    uint32_t work;  // of one estimate

    // A place is a distinct position among the stops.
    uint32_t *place_of; // by stop
    uint32_t *stops;    // by place
    uint32_t place_count;
    double **distances;      // by place, for those of the visits; then by place
    CW_VECTOR(double) costs; // by the set of visits left, then by place
    uint32_t next_set;
} cw_tour;

// The table will have some tens of times `limit` entries at most. These two add to `work`.
void cw_tour_begin(cw_tour *tour, const cw_levels *levels, uint32_t limit, cw_arena *arena,
                   uint64_t *work);
// Goes on until it is complete, which returns true, or `work` reaches `until`.
bool cw_tour_build(cw_tour *tour, uint64_t *work, uint64_t until);

// Infinite for a dead end.
static inline double cw_tour_estimate(const cw_tour *tour, const uint64_t *state) {
    if (!tour->visit_count) {
        return 0;
    }
    const cw_levels *levels = tour->landmarks.levels;
    cw_landmark_set pending = cw_landmarks_pending(&tour->landmarks, state);
    size_t left = 0;
    for (uint32_t i = 0; i < tour->visit_count; i++) {
        const cw_visit *visit = &tour->visits[i];
        bool to_do = (pending >> visit->landmark) & 1;
        if (visit->quota != CW_NONE) {
            double drawn =
                levels->items[visit->stock].initial - cw_level_in(levels, visit->stock, state);
            to_do = drawn <= 0 || drawn * visit->yield < visit->due;
        }
        left |= (size_t)to_do << i;
    }
    uint64_t stop = cw_field_get(levels->problem->domain->last_stop, state);
    return tour->costs.items[left * tour->place_count + tour->place_of[stop]];
}
