// Typed commands: the changes that requests, scenarios and timelines all make to a world.
//
// A command has two steps. Reading turns JSON into a struct and does every check; it changes
// nothing. Applying cannot fail. Callers check the types of the JSON's members first, against the
// params that the command declares; the dispatcher does that for a request.
#pragma once

#include "service/method.h"
#include "world/api/agents.h"

typedef struct {
    const cw_service *service; // for its limits and its library, which commands only read
    cw_world *world;
    cw_arena *arena; // holds what is read
} cw_command_context;

// For a method with `in_world`.
static inline cw_command_context cw_call_context(const cw_call *call) {
    return (cw_command_context){call->service, call->world->world, call->arena};
}
