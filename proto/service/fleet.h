// What a service asks of the fleet in which it is one node. A single daemon has none. Any thread
// may call these. Those marked as slow wait for the store, so they belong in a job that `waits`.
#pragma once

#include "service/service.h"

#include <stdatomic.h>

// HOST:PORT, which is also a node's name.
typedef struct {
    char text[272];
} cw_node_address;

// Empty when zeroed.
typedef struct {
    cw_names absent;   // no node has them
    const char *world; // the first that another node has, or NULL; borrowed
    cw_node_address address;
    bool in_transit; // why it failed: a world is between two owners
    char http[512];  // that node's URL, or empty
} cw_whereabouts;

typedef struct {
    const char *name;
    const char *members;     // of its summary, as JSON without the braces
    const char *node, *http; // each may be NULL
} cw_listed_world;

// Returns whether to go on.
typedef bool cw_world_visitor(void *visitor, const cw_listed_world *world);

typedef struct {
    uint64_t moved, remaining;
} cw_drain_report;

struct cw_fleet {
    void *user;
    const char *address;
    // Whether the node may answer for its worlds and its library now.
    bool (*is_available)(void *user, cw_error *error);

    // Writes the address of each other node, as they were a moment ago.
    void (*write_other_nodes)(void *user, cw_writer *result);

    // Slow. A world that is on its way to this node has arrived when it returns. It fails if one
    // has no live owner.
    bool (*locate)(void *user, const cw_names *worlds, cw_whereabouts *found, cw_error *error);
    // Slow. One node at a time may change the library. This also brings it up to date.
    bool (*lock_library)(void *user, cw_error *error);
    void (*unlock_library)(void *user);
    // Slow. Returns true once every node has the changes that this one has made.
    bool (*await_library)(void *user);

    // Slow. By name, starting with `from`.
    bool (*list_worlds)(void *user, const char *from, cw_world_visitor *visit, void *visitor,
                        cw_error *error);
    // Slow. Writes an object for each.
    bool (*list_nodes)(void *user, cw_writer *result, cw_error *error);

    // In a turn that holds the world, which is then gone unless `to` is this node. With NULL it
    // chooses the node.
    bool (*move)(void *user, cw_service *view, cw_hosted *world, const char *to,
                 cw_node_address *address, cw_error *error);
    // Slow. Moves a new world if another node has less to do, and says where it is.
    void (*place)(void *user, const char *world, cw_node_address *address);
    // Slow. The node takes no more worlds, and moves those that it can.
    bool (*drain)(void *user, const atomic_bool *cancelled, cw_drain_report *report,
                  cw_error *error);
};
