// An agent value is a handle. Outside its world it is the agent's id, or null once that is gone.
#include "world/api/agents.h"
#include "world/store/types/fact_type.h"

static bool is_id_or_null(cw_external_value external) {
    if (external.kind == CW_EXTERNAL_NUMBER) {
        return external.number == floor(external.number) && fabs(external.number) < 1e15;
    }
    return external.kind == CW_EXTERNAL_TEXT || external.kind == CW_EXTERNAL_NULL;
}

bool cw_agent_import(const cw_world *world, cw_external_value external, const cw_fact *fact,
                     cw_value *value, cw_error *error) {
    if (!is_id_or_null(external)) {
        return cw_fail(error, CW_INVALID,
                       "'%s' takes an agent's id (a string, or an integer below 10^15) or null",
                       fact->name);
    }
    if (world && external.kind != CW_EXTERNAL_NULL) {
        cw_id id = external.kind == CW_EXTERNAL_TEXT ? (cw_id){.text = external.text}
                                                     : (cw_id){.number = (int64_t)external.number};
        *value = cw_agent_value(cw_agent_find(world, id));
    }
    return true;
}

cw_external_value cw_agent_export(const cw_world *world, cw_type type, cw_value value) {
    (void)type;
    cw_handle agent = cw_value_agent(value);
    if (!cw_slot_of(world, agent)) {
        return (cw_external_value){.kind = CW_EXTERNAL_NULL};
    }
    cw_id id = cw_agent_id(world, agent);
    return id.text ? (cw_external_value){.kind = CW_EXTERNAL_TEXT, .text = id.text}
                   : (cw_external_value){.kind = CW_EXTERNAL_NUMBER, .number = (double)id.number};
}

bool cw_agent_translate(cw_type from, const cw_fact *to, cw_value *value) {
    (void)to;
    (void)value;
    return from.kind == CW_AGENT;
}

cw_value cw_agent_code(cw_codec *codec, cw_type type, cw_value value) {
    (void)type;
    return cw_agent_value(cw_code_handle(codec, cw_value_agent(value)));
}
