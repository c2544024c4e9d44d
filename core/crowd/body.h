// A body: a disc on the ground plane (x and z), as one step of steering sees it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A walker looks this many of its radii beyond its edge, and a step is at most so many long.
enum { CW_BODY_VIEW = 6, CW_LONGEST_STRIDE = 64 };
// In radii, the widest of a corner that a walker keeps.
enum { CW_WIDEST_SWING = 80 };

// A walker has reached another body at this gap, in its own radii.
#define CW_WITHIN_REACH 0.5
// Two bodies are on different floors if their heights differ by more than this, and by more than
// the smaller one's width.
#define CW_BODY_HEIGHT 1.5F

// What a body keeps from step to step while it is among others. It is all zero when it is alone.
// Delays are in radii: the distance that a free walk would have covered in the time.
typedef struct {
    float push_x, push_z; // the way that it last tried to move
    int32_t own_priority;
    int32_t priority;  // with which it pushes, its own or inherited; 0 unless it is held up
    float delay;       // for which it has been slow
    float standstill;  // for which it has got nowhere although it came first
    float urgency;     // from 0 to 1; it follows more closely through a bottleneck
    float view;        // in radii, shorter in a dense crowd; 0 stands for CW_BODY_VIEW
    float veer;        // the sine of its turn away from oncoming walkers
    float swing;       // in radii, how wide of its next waypoint it aims, signed like `turn`
    uint32_t triangle; // of the level, where it last stood, plus one; it is only a hint
} cw_steering_state;

// It fills two cache lines. A step updates its position, facing and state in place, unless its
// outcome is CW_UNHINDERED. The facing means something only for a walker.
typedef struct {
    _Alignas(64) uint64_t rank; // unique; of two that overlap, the lower keeps its place
    double x, z;
    float y, radius;
    float stride;               // how far it can go in this step; 0 for a fixture, which stays put
    float heading_x, heading_z; // a unit vector towards its next waypoint; zero when it stands
    float remaining;            // how far it has to go; 0 when it stands
    float range;                // from the end of that to the goal itself
    float facing_x, facing_z;
    uint32_t name, target; // `target` is the name of the body that it walks to, if any
    float leg;             // how far off its next waypoint is; 0 if its goal is straight ahead
    float turn; // the side to which its path turns there: 1 is from x towards z, -1 back, 0 neither
    cw_steering_state state;
    uint32_t slot; // the crowd sets it
} cw_body;

typedef enum {
    CW_UNHINDERED, // it walks on or stands as it would without a body, and its state is cleared
    CW_STEERED,
    CW_REACHED,   // steered, and as near to its goal as the body that stands there allows
    CW_DISPLACED, // it lay on another body, and goes to a free place
} cw_body_outcome;

static inline bool cw_share_a_floor(float y, float radius, float other_y, float other_radius) {
    float width = 2 * (radius < other_radius ? radius : other_radius);
    return __builtin_fabsf(y - other_y) <= (width > CW_BODY_HEIGHT ? width : CW_BODY_HEIGHT);
}
