// How threads share a service. Each has a view of it, which is a cw_service too, and works in
// turns. For a turn the host grants it some worlds, and perhaps the right to edit the library,
// which no other view has meanwhile. The view then lists those worlds alone, and keeps the library
// as it was when the turn began. So code that is given a view needs no lock, and cannot reach a
// world that it does not hold. summary.h tells it about the others.
#pragma once

#include "service/service.h"
#include "world/api/upgrade.h"

// What a turn needs to itself. Empty when zeroed.
typedef struct {
    CW_VECTOR(const char *) worlds; // borrowed; a name may be one that no world has yet
    bool library;
} cw_hold_set;

// Sorts the names, and drops repeats.
void cw_hold_set_sort(cw_hold_set *holds);
// Adds a copy of the name of every world.
void cw_hold_set_add_all(cw_hold_set *holds, const cw_service *service, cw_arena *arena);

// From the first call to the second, the root is used only through views, summaries and atomics.
void cw_service_begin_sharing(cw_service *root);
void cw_service_end_sharing(cw_service *root);
// It has a copy of the root's options, in which the host may set another `user`.
cw_service *cw_view_open(cw_service *root);
void cw_view_close(cw_service *view);
// The holds are sorted.
void cw_view_begin_turn(cw_service *view, const cw_hold_set *holds);
void cw_view_end_turn(cw_service *view);
// Shows other views what this one has changed. Call it before anyone is told. Returns the store's
// ticket for all that the view can have seen of its worlds.
uint64_t cw_view_publish(cw_service *view);
// Whether there is such a world now, held or not.
bool cw_service_has_world(const cw_service *service, const char *name);

// Each world's log replays without the library or any other world. These tell the host what it
// needs for that.

// A change to a world depends on this entry of the library. False if the log has no room for it.
bool cw_service_take_brain(const cw_service *service, const cw_brain *brain, cw_error *error);
bool cw_service_take_level(const cw_service *service, const cw_level *level, cw_error *error);
// Before a change to the library: makes room for so many bytes there, and in each held world's log.
bool cw_service_reserve(const cw_service *service, size_t bytes, cw_error *error);
// The only ways in which a change to the library may change a world.
void cw_service_upgrade_world(const cw_service *service, cw_hosted *world, const cw_brain *brain,
                              const cw_renames *renames, cw_dropped_list *dropped);
void cw_service_set_world_level(const cw_service *service, cw_hosted *world, const cw_level *level);

// For this layer: ends what cw_service_check_new_world has kept.
void cw_service_give_up_place(cw_service *service);
