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
// The dtNavMesh.
void *detour_mesh(detour_peer *peer);

#ifdef __cplusplus
}
#endif
