#include "scenario/entry_kinds.h"

#include "command/spawn.h"
#include "scenario/timeline_reader.h"

const cw_entry_type *const cw_entry_types[] = {
    [CW_TIMELINE_SPAWN] = &cw_spawn_entry,       [CW_TIMELINE_REMOVE] = &cw_remove_entry,
    [CW_TIMELINE_SEND] = &cw_send_entry,         [CW_TIMELINE_SET] = &cw_set_entry,
    [CW_TIMELINE_PERCEIVE] = &cw_perceive_entry, [CW_TIMELINE_REPORT] = &cw_report_entry,
    [CW_TIMELINE_EXPECT] = &cw_expect_entry,
};
_Static_assert(CW_COUNT_OF(cw_entry_types) == CW_TIMELINE_KINDS, "every kind of entry needs a row");

const cw_rpc_param cw_timeline_keys[] = {
    {"at", CW_IS_NUMBER, "Plays it once, at this simulated second.", .max = CW_LATEST_SECOND},
    {"every", CW_IS_NUMBER, "Instead: plays it at 'from', and then after each so many seconds.",
     .max = CW_LATEST_SECOND},
    {"rate", CW_IS_NUMBER, "Instead: takes so many agents a second, evenly; it may be a fraction.",
     .max = CW_FASTEST_RATE},
    {"from", CW_IS_NUMBER, "The second at which 'every' or 'rate' starts.", .fallback = "0",
     .max = CW_LATEST_SECOND},
    {"until", CW_IS_NUMBER, "The second at which it stops; by default never.",
     .max = CW_LATEST_SECOND},
    {"spawn", CW_IS_OBJECT, "Adds agents, as agent.spawn does.", .fields = cw_spawn_keys},
    {"remove", CW_IS_OBJECT, "Instead: removes the agents that it chooses.",
     .fields = cw_remove_keys},
    {"send", CW_IS_OBJECT, "Instead: sends an event to the agents that it chooses.",
     .fields = cw_send_keys},
    {"set", CW_IS_OBJECT, "Instead: sets facts and tags of agents, or world facts.",
     .fields = cw_set_keys},
    {"perceive", CW_IS_OBJECT, "Instead: tells agents what they perceive.",
     .fields = cw_perceive_keys},
    {"report", CW_IS_OBJECT, "Instead: ends agents' running actions, as a game would.",
     .fields = cw_report_keys},
    {"expect", CW_IS_OBJECT, "Instead: what `clockwork test` checks. Other commands pass over it.",
     .fields = cw_expect_keys},
    CW_DESCRIPTION_KEY,
    {0},
};
