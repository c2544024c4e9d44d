#include "planner/heuristic/landmarks.h"

enum { LOOKS_PER_WORK = 8 };

// Empty when the amount is there at the start, or there is no room.
static cw_landmark_set add_landmark(cw_landmarks *landmarks, uint32_t level, double amount) {
    if (amount <= landmarks->levels->items[level].initial) {
        return 0;
    }
    uint32_t index = 0;
    while (index < landmarks->count &&
           (landmarks->items[index].level != level || landmarks->items[index].amount != amount)) {
        index++;
    }
    if (index == CW_MOST_LANDMARKS) {
        return 0;
    }
    if (index == landmarks->count) {
        landmarks->items[landmarks->count++] = (cw_landmark){.level = level, .amount = amount};
    }
    return (cw_landmark_set)1 << index;
}

static double need_of(cw_uses uses, uint32_t level) {
    for (uint32_t i = 0; i < uses.count; i++) {
        if (uses.items[i].level == level) {
            return uses.items[i].need;
        }
    }
    return -INFINITY;
}

// The least that any supplier of the landmark needs of the level.
static double shared_need(const cw_levels *levels, const cw_landmark *landmark, uint32_t level,
                          uint64_t *looks) {
    cw_uses uses = levels->items[landmark->level].uses;
    double least = INFINITY;
    for (uint32_t i = 0; i < uses.count && least > levels->items[level].initial; i++) {
        if (cw_supplies_landmark(levels, &uses.items[i], landmark)) {
            least = fmin(least, need_of(levels->by_operator[uses.items[i].operator_index], level));
        }
        *looks += 2;
    }
    return least;
}

static void add_needs(cw_landmarks *landmarks, cw_landmark *landmark, uint64_t *looks) {
    const cw_levels *levels = landmarks->levels;
    cw_uses uses = levels->items[landmark->level].uses;
    uint32_t first = 0;
    while (first < uses.count && !cw_supplies_landmark(levels, &uses.items[first], landmark)) {
        first++;
    }
    if (first == uses.count) {
        return;
    }
    cw_uses needs = levels->by_operator[uses.items[first].operator_index];
    for (uint32_t i = 0; i < needs.count; i++) {
        uint32_t level = needs.items[i].level;
        if (level != landmark->level) {
            landmark->needs |=
                add_landmark(landmarks, level, shared_need(levels, landmark, level, looks));
        }
    }
}

// Those that can be reached from `from` by following needs, without going through `avoided`.
static cw_landmark_set reachable(const cw_landmarks *landmarks, cw_landmark_set from,
                                 cw_landmark_set avoided) {
    cw_landmark_set seen = from & ~avoided;
    for (cw_landmark_set open = seen; open;) {
        cw_landmark_set needs = landmarks->items[__builtin_ctzll(open)].needs & ~avoided;
        open = (open & (open - 1)) | (needs & ~seen);
        seen |= needs;
    }
    return seen;
}

void cw_landmarks_find(cw_landmarks *landmarks, const cw_levels *levels, uint64_t *work) {
    landmarks->levels = levels;
    landmarks->count = 0;
    landmarks->goals = 0;
    cw_uses goal = cw_goal_uses(levels);
    for (uint32_t i = 0; i < goal.count; i++) {
        landmarks->goals |= add_landmark(landmarks, goal.items[i].level, goal.items[i].need);
    }
    uint64_t looks = 0;
    for (uint32_t i = 0; i < landmarks->count; i++) {
        add_needs(landmarks, &landmarks->items[i], &looks);
    }
    for (uint32_t i = 0; i < landmarks->count; i++) {
        cw_landmark *landmark = &landmarks->items[i];
        landmark->earlier = reachable(landmarks, landmark->needs, 0);
        // What only this one leads to is pending for its sake.
        cw_landmark_set others = reachable(landmarks, landmarks->goals, (cw_landmark_set)1 << i);
        landmark->before = landmark->needs | (landmark->earlier & ~others);
        landmark->before &= ~((cw_landmark_set)1 << i);
        looks += landmarks->count;
    }
    *work += 1 + looks / LOOKS_PER_WORK;
}
