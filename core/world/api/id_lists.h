// Named lists of ids, which spare a game sending and looking up the same ids in every frame. They
// are saved with the world, since logged requests refer to them, but are no part of its hash.
#pragma once

#include "world/api/world.h"

enum { CW_MOST_ID_LISTS = 64 };

typedef struct {
    const cw_id *ids;
    const cw_handle *agents; // 0 for an id that names none now
    size_t count;
} cw_id_list;

// Whether the world has that list, or room for it.
bool cw_world_id_list_fits(const cw_world *world, const char *name);
// Copies the ids, which need not name agents. With none, it deletes the list.
void cw_world_put_id_list(cw_world *world, const char *name, const cw_id *ids, size_t count);
// False when there is no such list. It lasts until an agent is spawned or removed, or a list put.
bool cw_world_find_id_list(cw_world *world, const char *name, cw_id_list *list);
