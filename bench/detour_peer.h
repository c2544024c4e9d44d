// Detour on a level's floor, for comparison. The floor's triangles are merged into convex polygons
// of up to six vertices, longest edge first, as Recast would hand them over.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct detour_peer detour_peer;

// Nine floats for each triangle, and for each a mask of the edges that are walls. NULL if the floor
// is too large for one of Detour's tiles.
detour_peer *detour_create(const float *corners, const unsigned *walls, size_t triangles);
void detour_destroy(detour_peer *peer);
// Finds both ends' polygons, the corridor and its corners. Negative if there is no way.
double detour_path_length(detour_peer *peer, const float from[3], const float to[3]);

// DetourCrowd with the options that Recast's demo turns on, at the second of its four qualities of
// avoidance. The demo uses the fourth, which is slower.
typedef struct detour_crowd detour_crowd;

detour_crowd *detour_crowd_create(detour_peer *peer, int agents, float radius, float speed);
void detour_crowd_destroy(detour_crowd *crowd);
// Finds the agent's path at once, instead of a few in each update.
void detour_crowd_add(detour_crowd *crowd, const float from[3], const float to[3]);
void detour_crowd_update(detour_crowd *crowd, float seconds);
const float *detour_crowd_position(detour_crowd *crowd, int agent);

#ifdef __cplusplus
}
#endif
