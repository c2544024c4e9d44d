// Which agents a timeline entry acts on: those in its `ids`, or those that its selector matches.
#pragma once

#include "command/area.h"
#include "scenario/entry_kinds.h"

// In the order of cw_order; ends with NULL.
extern const char *const cw_order_names[];

#define CW_SELECTOR_KEYS(order)                                                                    \
    {"ids", CW_IS_ARRAY, "These agents, in place of the other ways to choose.",                    \
     .items = CW_IS_ID},                                                                           \
        {"brain", CW_IS_TEXT, "Only agents of this brain."},                                       \
        {"tag", CW_IS_TEXT, "Only agents with this tag, or one beneath it."},                      \
        {"area", CW_IS_OBJECT, "Only agents in this box, its faces included.",                     \
         .fields = cw_area_keys},                                                                  \
        {"count", CW_IS_INTEGER, "At most so many each time; by default all that match."}, {       \
        "order", CW_IS_TEXT, "Which come first, when more match than are wanted.",                 \
            .choices = cw_order_names, .fallback = (order)                                         \
    }

// Reads `ids` and `count`.
bool cw_entry_read_count(cw_timeline_entry *entry, cw_arena *arena, cw_error *error);
// After that, reads the rest of CW_SELECTOR_KEYS. `order` is the default.
bool cw_entry_read_selector(cw_timeline_entry *entry, uint32_t order, cw_arena *arena,
                            cw_error *error);
// The world must know the selector's brain and tag.
bool cw_entry_check_selector(cw_command_context context, const cw_timeline_entry *entry,
                             cw_error *error);

// An item of an entry's `ids`, which were checked when they were read.
cw_id cw_entry_id(const cJSON *item);
// At most `due` agents, in the playback's arena. Ids that name no agent are skipped.
cw_handle *cw_entry_choose(const cw_playback *playback, uint64_t due, size_t *count);
