// Builds hub labels by pruned landmark labelling (Akiba et al., 2013): each node in turn, the most
// important first, is added to the labels of the nodes whose way to it no earlier hub covers.
#pragma once

#include "nav/index/index.h"

typedef struct {
    uint32_t hub;    // its rank
    uint32_t parent; // the next node towards it
    double cost;
} cw_draft_entry;

typedef CW_VECTOR(cw_draft_entry) cw_draft_label; // in the order of the hubs

typedef struct {
    const cw_nav_index *index;
    cw_draft_label *labels; // by node
    bool *ranked;           // by node
    uint32_t rank;          // the next one
    size_t entries;
    int64_t work; // that is left

    // The last search.
    cw_nav_numbers settled; // the nodes that no hub covers, parents first
    cw_search_node *nodes;
    cw_nav_set opened;
    cw_nav_heap open;
    double *root_costs; // by hub; infinite between searches
} cw_labeller;

// labeller.c: Dijkstra's search, which stops wherever the labels already give the cost.
void cw_labeller_search(cw_labeller *labeller, uint32_t root);
// Gives the node the next rank. False once the labels are over their budget.
bool cw_labeller_add_hub(cw_labeller *labeller, uint32_t node);
// ranking.c: adds every node, or returns false.
bool cw_labeller_add_all(cw_labeller *labeller);
// packing.c: lays the labels out for queries.
cw_nav_labels cw_labeller_pack(const cw_labeller *labeller);
