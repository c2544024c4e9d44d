// Which effects serve which conditions in a compiled brain. An effect serves a condition when it
// can move a fact that the condition reads towards making it true.
#pragma once

#include "brain/brain.h"

typedef enum {
    CW_LINK_REQUIRES,
    CW_LINK_WANTS,
    CW_LINK_EFFECT, // one that spends an int with a `min`, as `logs -= 2` needs two logs
} cw_link_kind;

typedef struct {
    uint32_t action, effect;
    uint32_t task; // the action or goal that it serves
    cw_link_kind kind;
    uint32_t served_effect; // for CW_LINK_EFFECT
} cw_effect_link;

typedef CW_VECTOR(cw_effect_link) cw_effect_links;

// Appends them in the order of actions and their effects; no action serves itself. False when it
// stopped early: their number can grow with the square of the brain.
bool cw_find_effect_links(const cw_brain *brain, cw_effect_links *links);
