#include "describe/messages.h"

#define FIELD(name, types, description, ...)                                                       \
    { name, types, description, .required = true, __VA_ARGS__ }
#define SUBSCRIPTION FIELD("subscription", CW_IS_INTEGER, "Its number on this connection.")
#define WORLD FIELD("world", CW_IS_TEXT, "The world's name.")

const cw_rpc_param cw_event_fields[] = {
    FIELD("type", CW_IS_TEXT, "Ignore an event whose type you do not know."),
    FIELD("tick", CW_IS_INTEGER, "The tick that published it."),
    FIELD("agent", CW_IS_ID, "Whose it is."),
    {0},
};

// The schema of each type of field in world/api/event_kinds.h.
#define REQUIRED(json_types) .types = (json_types), .required = true
#define SCHEMA_text REQUIRED(CW_IS_TEXT)
#define SCHEMA_nullable_text REQUIRED(CW_IS_TEXT | CW_IS_NULL)
#define SCHEMA_optional_text .types = CW_IS_TEXT
#define SCHEMA_number REQUIRED(CW_IS_NUMBER)
#define SCHEMA_run REQUIRED(CW_IS_TEXT)
#define SCHEMA_result                                                                              \
    REQUIRED(CW_IS_TEXT), .choices = CW_KEYS("done", "failed", "cancelled", "timeout")
#define SCHEMA_boolean REQUIRED(CW_IS_BOOL)
#define SCHEMA_plan_status REQUIRED(CW_IS_TEXT), .choices = CW_KEYS("impossible", "budget")
#define SCHEMA_names REQUIRED(CW_IS_ARRAY), .items = CW_IS_TEXT
#define SCHEMA_optional_id .types = CW_IS_ID
#define SCHEMA_optional_vec3 .types = CW_IS_ARRAY, .items = CW_IS_NUMBER
#define SCHEMA_optional_fields .types = CW_IS_OBJECT
#define SCHEMA_optional_field_lists .types = CW_IS_ARRAY, .items = CW_IS_OBJECT
#define SCHEMA_vec3 REQUIRED(CW_IS_ARRAY), .items = CW_IS_NUMBER

#define DESCRIBE_FIELD(key, type, format, text, ...)                                               \
    {.name = (key), .description = (text), SCHEMA_##type},
#define DESCRIBE_EVENT(kind, name, format, text, ...)                                              \
    {name, text, (const cw_rpc_param[]){__VA_ARGS__{0}}},

const cw_message_type cw_event_types[CW_EVENT_KINDS + 1] = {
    CW_EVENTS(DESCRIBE_EVENT, DESCRIBE_FIELD)};

const cw_message_type cw_notification_types[] = {
    {"tick", "A subscribed world has ticked.",
     CW_PARAMS(
         SUBSCRIPTION, WORLD, FIELD("tick", CW_IS_INTEGER, "The tick."),
         FIELD("events", CW_IS_ARRAY, "In order.", .items = CW_IS_OBJECT, .component = "event"),
         {"changes", CW_IS_OBJECT, "For each watched fact that changed, `{ids, values}`."},
         {"gone", CW_IS_ARRAY, "Watched agents that were removed or left the area.",
          .items = CW_IS_ID},
         FIELD("cursor", CW_IS_TEXT, "For `since`, to resume after this."),
         {"more", CW_IS_BOOL, "The tick goes on in the next notification."})},
    {"unsubscribed", "The daemon has ended a subscription.",
     CW_PARAMS(SUBSCRIPTION, WORLD, FIELD("reason", CW_IS_TEXT, "`world.delete` or `world.move`."),
               {"address", CW_IS_TEXT, "After a move: the node to ask for the world."})},
    {0},
};
