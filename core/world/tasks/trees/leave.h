// Takes the focused agent out of a tree's nodes, for good or until the tree resumes.
#pragma once

#include "world/tasks/trees/walk.h"

// Ends an entered node whose pass is over: runs its `on_end` and starts its cooldown.
void cw_node_leave(const cw_walk *walk, uint32_t number, cw_result result);
// Ends the pass of an entered node, cancelling what runs beneath it, innermost first.
void cw_node_stop(const cw_walk *walk, uint32_t number);
// Both. The node need not be entered.
void cw_node_cancel(const cw_walk *walk, uint32_t number);

// Cancels the tasks of an active tree and runs its nodes' `on_end`, but keeps its place.
void cw_tree_suspend(const cw_walk *walk);
// Runs their `on_start` again. The tasks start again when the tree is next updated.
void cw_tree_resume(const cw_walk *walk);
