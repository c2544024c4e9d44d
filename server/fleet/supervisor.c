// The node's slow duties: starting again after it was fenced, draining, summaries and rebalancing.
#include "server/fleet/node_state.h"

#include "server/os/log.h"

#include <inttypes.h>

enum { ROUND_MILLISECONDS = 500, ROUNDS_PER_REBALANCE = 4, MOVES_PER_REBALANCE = 16 };

// Nothing that the node has not committed ever will be. No later ticket is committed until all that
// could reveal those changes has been dropped.
static void start_again(cw_node *node) {
    cw_release_all(node);
    cw_distrust_library(node);
    cw_monitor_enter(&node->monitor);
    while (node->committing || node->queue.ticket) {
        cw_monitor_wait(&node->monitor, CW_NEVER);
    }
    uint64_t ticket = node->committed_ticket = node->last_ticket;
    cw_monitor_leave(&node->monitor);
    cw_simulation_lose(node->options.simulation, ticket);
    cw_monitor_enter(&node->monitor);
    node->lease_ends = 0;
    node->rejoining = true;
    cw_monitor_leave(&node->monitor);
    cw_wake_heartbeat(node);
}

static void retire(cw_node *node) {
    cw_drain_report report;
    cw_error error;
    if (!cw_drain(node, &node->hurried, &report, &error)) {
        cw_log_line(CW_LOG_WARN, "could not drain: %s", error.message);
    } else if (report.remaining) {
        cw_log_line(CW_LOG_INFO, "worlds that stay in the store for the next node: %" PRIu64,
                    report.remaining);
    }
    node->options.retired(node->options.user);
}

static void do_round(cw_node *node, cw_node_state state, uint64_t round) {
    cw_error error;
    cw_drain_report report;
    if (!cw_node_is_available(node, &error)) {
        return;
    }
    cw_describe_worlds(node);
    if (round % ROUNDS_PER_REBALANCE) {
        return;
    }
    if (state == CW_NODE_DRAINING) {
        cw_drain(node, &node->hurried, &report, &error); // a node that takes them may have come
    } else if (!node->options.config->no_rebalance) {
        for (int moves = 0; moves < MOVES_PER_REBALANCE && cw_rebalance(node); moves++) {
        }
    }
}

void *cw_run_supervisor(void *argument) {
    cw_node *node = argument;
    uint64_t next_round = 0;
    cw_monitor_enter(&node->monitor);
    for (uint64_t round = 1; !node->stopping;) {
        bool fenced = node->fenced && !node->rejoining;
        bool retiring = node->retiring && !fenced;
        cw_node_state state = node->state;
        if (!fenced && !retiring && cw_now() < next_round) {
            cw_monitor_wait_with(&node->chores, &node->monitor, next_round);
            continue;
        }
        node->retiring &= !retiring;
        cw_monitor_leave(&node->monitor);
        if (fenced) {
            start_again(node);
        } else if (retiring) {
            retire(node);
        } else {
            do_round(node, state, round++);
            next_round = cw_now() + ROUND_MILLISECONDS * CW_MILLISECOND;
        }
        cw_monitor_enter(&node->monitor);
    }
    cw_monitor_leave(&node->monitor);
    return NULL;
}
