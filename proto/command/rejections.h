// The bad writes of a request with `partial`, which are listed while the rest applies.
#pragma once

#include "service/method.h"

#define CW_PARTIAL_PARAM                                                                           \
    { "partial", CW_IS_BOOL, "Drops only the bad writes, and lists them.", .fallback = "false" }
#define CW_REJECTED_RESULTS                                                                        \
    {"rejected", CW_IS_ARRAY, "With `partial`: the writes that were dropped.",                     \
     .items = CW_IS_OBJECT, .fields = cw_rejection_fields},                                        \
    {                                                                                              \
        "truncated", CW_IS_BOOL, "There were too many to list them all."                           \
    }

extern const cw_rpc_param cw_rejection_fields[];

typedef struct {
    cw_writer *writer;
    size_t most_bytes;
    bool truncated;
} cw_rejections;

// An item of a list.
typedef struct {
    const char *list;
    size_t index;
    const cJSON *id; // of the agent that it is about, or NULL
} cw_item_place;

// Opens "rejected" in the call's result and returns `rejections`; NULL unless the call is partial.
// Put nothing else in the result until cw_rejections_end.
cw_rejections *cw_rejections_begin(const cw_call *call, cw_rejections *rejections);
// Takes NULL.
void cw_rejections_end(cw_rejections *rejections);

// Lists an error whose path starts inside `place`, and returns true, to go on. Without `rejections`
// it returns false and leaves the error alone. `place` and `fact` may be NULL.
bool cw_reject(cw_rejections *rejections, const cw_item_place *place, const char *fact,
               cw_error *error);
