// Internal: what every plan has to bring about. A landmark is an amount of a level that the goal
// needs, or that all of another landmark's suppliers need, and that is lacking at the start.
#pragma once

#include "planner/heuristic/levels.h"

enum { CW_MOST_LANDMARKS = 64 };

// A bit for each landmark.
typedef uint64_t cw_landmark_set;

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration
#define CW_EACH_BIT(index, bits)                                                                   \
    for (uint64_t left_ = (bits), index = 0;                                                       \
         left_ && ((index = (uint64_t)__builtin_ctzll(left_)), true); left_ &= left_ - 1)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
    uint32_t level;
    double amount;
    cw_landmark_set needs;   // those that its suppliers need
    cw_landmark_set before;  // those that must be supplied earlier, whenever both are pending
    cw_landmark_set earlier; // those that must have held at some time before it is supplied
} cw_landmark;

typedef struct {
    const cw_levels *levels;
    cw_landmark items[CW_MOST_LANDMARKS];
    uint32_t count;
    cw_landmark_set goals;
} cw_landmarks;

void cw_landmarks_find(cw_landmarks *landmarks, const cw_levels *levels, uint64_t *work);

// Whether the use's operator could be the one that takes the level to the landmark's amount.
static inline bool cw_supplies_landmark(const cw_levels *levels, const cw_use *use,
                                        const cw_landmark *landmark) {
    return cw_use_supplies(levels, use) && use->need < landmark->amount;
}

// Those that any plan from the state has yet to supply.
static inline cw_landmark_set cw_landmarks_pending(const cw_landmarks *landmarks,
                                                   const uint64_t *state) {
    cw_landmark_set pending = 0;
    cw_landmark_set seen = landmarks->goals;
    for (cw_landmark_set open = seen; open;) {
        uint32_t index = (uint32_t)__builtin_ctzll(open);
        const cw_landmark *landmark = &landmarks->items[index];
        open &= open - 1;
        if (cw_level_in(landmarks->levels, landmark->level, state) < landmark->amount) {
            pending |= (cw_landmark_set)1 << index;
            open |= landmark->needs & ~seen;
            seen |= landmark->needs;
        }
    }
    return pending;
}
