// Typed commands: the changes that requests, scenarios and timelines all make to a world.
//
// A command has two steps. Reading turns JSON into a struct and does every check; it changes
// nothing. Applying cannot fail. Callers check the types of the JSON's members first, against the
// params that the command declares; the dispatcher does that for a request.
#pragma once

#include "command/missing.h"
#include "command/rejections.h"

typedef struct {
    const cw_service *service; // for its limits and its library, which commands only read
    cw_world *world;
    cw_arena *arena; // holds what is read
    // The rest may be NULL.
    cw_missing *missing;        // collects the ids that name no agent
    cw_rejections *rejections;  // with it, the commands that can do so drop only what is bad
    const cw_item_place *place; // of what is being read, for `rejections`
} cw_command_context;

// For a method with `in_world`.
static inline cw_command_context cw_call_context(const cw_call *call) {
    return (cw_command_context){
        .service = call->service, .world = call->world->world, .arena = call->arena};
}

static inline cw_command_context cw_noting_missing(cw_command_context context,
                                                   cw_missing *missing) {
    context.missing = missing;
    return context;
}
