// Which agents a timeline entry acts on: those in its `ids`, or those that its selector matches.
#pragma once

#include "command/area.h"
#include "scenario/entry_kinds.h"

// In the order of cw_order; ends with NULL.
extern const char *const cw_order_names[];

#define CW_AGENT_KEYS                                                                              \
    {"id", CW_IS_ID, "This agent, in place of the other ways to choose."},                         \
        {"ids", CW_IS_ARRAY, "These agents, in place of the other ways to choose.",                \
         .items = CW_IS_ID},                                                                       \
        {"brain", CW_IS_TEXT, "Only agents of this brain."},                                       \
        {"tag", CW_IS_TEXT, "Only agents with this tag, or one beneath it."},                      \
        {"zone", CW_IS_TEXT, "Only agents in this zone of the level."}, {                          \
        "area", CW_IS_OBJECT, "Only agents in this box, its faces included.",                      \
            .fields = cw_area_keys                                                                 \
    }

#define CW_SELECTOR_KEYS(order)                                                                    \
    CW_AGENT_KEYS,                                                                                 \
        {"count", CW_IS_INTEGER, "At most so many each time; by default all that match."}, {       \
        "order", CW_IS_TEXT, "Which come first, when more match than are wanted.",                 \
            .choices = cw_order_names, .fallback = (order)                                         \
    }

// Reads `id` or `ids`.
bool cw_entry_read_ids(cw_timeline_entry *entry, cw_arena *arena, cw_error *error);
// The same, and `count`.
bool cw_entry_read_count(cw_timeline_entry *entry, cw_arena *arena, cw_error *error);
// After that, reads the rest of CW_SELECTOR_KEYS. `order` is the default.
bool cw_entry_read_selector(cw_timeline_entry *entry, uint32_t order, cw_arena *arena,
                            cw_error *error);
// The world must know the selector's brain and tag.
bool cw_entry_check_selector(cw_command_context context, const cw_timeline_entry *entry,
                             cw_error *error);
// Reads CW_SELECTOR_KEYS, oldest first by default, and checks the types of the body's members.
bool cw_entry_read_agents(cw_timeline_entry *entry, const cw_rpc_param *keys, cw_arena *arena,
                          cw_error *error);

typedef bool cw_brain_check_of_entry(cw_command_context context, const cw_timeline_entry *entry,
                                     const cw_brain *brain, cw_error *error);

// Checks the selector, and then the entry against the brain of each agent that it names. Where that
// is not known yet, it must suit some brain of the world.
bool cw_entry_check_brains(cw_command_context context, const cw_timeline_entry *entry,
                           cw_brain_check_of_entry *check, cw_error *error);

// An item of an entry's `ids`, which were checked when they were read.
cw_id cw_entry_id(const cJSON *item);
// At most `due` agents, in the playback's arena. Ids that name no agent are skipped.
cw_handle *cw_entry_choose(const cw_playback *playback, uint64_t due, size_t *count);
