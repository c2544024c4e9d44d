// What a session's next turn must hold. Every turn of a batch holds all the worlds that it names,
// so nothing falls inside it in any of them.
#include "session/message.h"
#include "session/session_state.h"

enum { QUICK_BYTES = 2048 };

static void hold(cw_hold_set *holds, const char *name) {
    size_t count = holds->worlds.count;
    bool repeats = count && strcmp(holds->worlds.items[count - 1], name) == 0;
    if (!repeats && strnlen(name, CW_LONGEST_ID + 1) <= CW_LONGEST_ID) {
        CW_PUSH(holds->worlds, name);
    }
}

static const cw_rpc_param *declared(const cw_rpc_method *method, const char *name) {
    const cw_rpc_param *param = method->params;
    while (param && param->name && strcmp(param->name, name) != 0) {
        param++;
    }
    return param && param->name ? param : NULL;
}

// The list may be as long as its line, so only the worlds that exist are held. `*holds_all` is
// the number of tokens for which every world has been added already.
static void hold_listed(cw_session *session, const cJSON *list, size_t *holds_all) {
    cw_hold_set *holds = &session->turn.holds;
    if (cJSON_IsString(list) && *holds_all != session->planned_grants.count + 1) {
        *holds_all = session->planned_grants.count + 1;
        cw_hold_set_add_all(holds, session->root, &session->turn_names);
    }
    for (const cJSON *item = cJSON_IsArray(list) ? list->child : NULL; item; item = item->next) {
        if (cJSON_IsString(item) && cw_service_has_world(session->root, item->valuestring)) {
            hold(holds, item->valuestring);
        }
    }
}

static void hold_declared(cw_session *session, const cw_rpc_method *method, const cJSON *params,
                          size_t *holds_all) {
    cw_hold_set *holds = &session->turn.holds;
    const cw_rpc_param *world = declared(method, "world");
    const char *name = world ? cJSON_GetStringValue(cw_json_member(params, "world")) : NULL;
    const cJSON *number = method->in_world ? NULL : cw_json_member(params, "subscription");
    if (number && cJSON_IsNumber(number) && number->valuedouble >= 1 &&
        number->valuedouble <= (double)CW_JSON_MAX_INTEGER) {
        name = cw_subscriber_world(&session->subscriber, (int64_t)number->valuedouble,
                                   &session->turn_names);
    } else if (!name && world && (world->fallback || method->in_world || method->creates_world)) {
        name = "default";
    }
    if (name) {
        hold(holds, name);
    }
    if (declared(method, "worlds")) {
        hold_listed(session, cw_json_member(params, "worlds"), holds_all);
    }
}

// With its own token, or with one that the batch has given so far. `world` may be NULL.
static bool may_call(const cw_session *session, const cw_rpc_method *method, const char *world) {
    bool allowed = false;
    for (size_t i = 0; !allowed && i <= session->planned_grants.count; i++) {
        const cw_grant *grant = i ? session->planned_grants.items[i - 1] : session->caller.grant;
        allowed = cw_rights_of(session, grant) >= cw_rights_needed(method) &&
                  (!world || cw_grant_allows_world(grant, world));
    }
    return allowed;
}

// Or else naming a foreign world would be a way to stall it.
static void drop_foreign(cw_session *session, const cw_rpc_method *method, size_t first) {
    cw_hold_set *holds = &session->turn.holds;
    size_t kept = first;
    for (size_t i = first; i < holds->worlds.count; i++) {
        if (may_call(session, method, holds->worlds.items[i])) {
            holds->worlds.items[kept++] = holds->worlds.items[i];
        }
    }
    holds->worlds.count = kept;
}

static void add_named(cw_session *session, const cw_rpc_method *method, const cJSON *name) {
    if (cJSON_IsString(name) && may_call(session, method, name->valuestring)) {
        hold(&session->turn.named, name->valuestring);
    }
}

// The holds from `first` on are the request's, but they lack listed worlds that are elsewhere. A
// lone request to make a world needs no lookup, since the store refuses a name that is taken.
static void note_named(cw_session *session, const cw_rpc_method *method, const cJSON *request,
                       size_t first) {
    cw_turn *turn = &session->turn;
    const cJSON *list = cw_json_member(cw_json_member(request, "params"), "worlds");
    turn->needs_store |= !method->of_node;
    if (declared(method, "worlds")) {
        bool bounded = cw_json_count(list) <= session->root->options.limits.worlds;
        for (const cJSON *name = list && bounded ? list->child : NULL; name; name = name->next) {
            add_named(session, method, name);
        }
    } else if (!method->creates_world || method->new_world_param ||
               request != session->first->json) {
        for (size_t i = first; i < turn->holds.worlds.count; i++) {
            hold(&turn->named, turn->holds.worlds.items[i]);
        }
    }
}

static void plan_request(cw_session *session, const cJSON *request, size_t *holds_all) {
    const cw_service *root = session->root;
    cw_turn *turn = &session->turn;
    const char *name = cJSON_GetStringValue(cw_json_member(request, "method"));
    uint32_t index = name ? cw_names_find(&root->method_names, name) : CW_NONE;
    if (index == CW_NONE) {
        return;
    }
    const cw_rpc_method *method = root->options.methods[index];
    const cJSON *params = cw_json_member(request, "params");
    const char *token =
        method->secret ? cJSON_GetStringValue(cw_json_member(params, "token")) : NULL;
    if (token && root->options.keyring) {
        cw_session_plan_grant(session, token);
    }
    if (!may_call(session, method, NULL)) {
        return;
    }
    size_t first = turn->holds.worlds.count;
    if (method->holds) {
        method->holds(params, &turn->holds);
    } else {
        hold_declared(session, method, params, holds_all);
    }
    drop_foreign(session, method, first);
    if (root->options.fleet) {
        note_named(session, method, request, first);
    }
    turn->holds.library |= cw_holds_library(method);
    turn->steps |= method == &cw_method_world_step;
    turn->quick &= method->quick || method == &cw_method_world_step;
}

static void plan_message(cw_session *session, const cw_message *message) {
    const cJSON *json = message->json;
    cw_session_forget_planned_grants(session);
    cw_session_renew_grant(session);
    size_t holds_all = 0;
    session->turn.quick = message->length <= QUICK_BYTES;
    if (!cJSON_IsArray(json)) {
        plan_request(session, json, &holds_all);
    } else if (cw_json_count(json) <= session->root->options.limits.batch_length) {
        for (const cJSON *request = json->child; request; request = request->next) {
            plan_request(session, request, &holds_all);
        }
    }
    cw_hold_set_sort(&session->turn.holds);
    cw_hold_set_sort(&session->turn.named);
}

const cw_turn *cw_session_plan(cw_session *session) {
    cw_turn *turn = &session->turn;
    if (session->planned) {
        return turn;
    }
    *turn = (cw_turn){.holds.worlds = turn->holds.worlds, .named = turn->named};
    turn->holds.worlds.count = turn->named.worlds.count = 0;
    cw_arena_reset(&session->turn_names);
    if (session->ended) {
        const char *name = cw_subscriber_world(&session->subscriber, 0, &session->turn_names);
        if (name) {
            hold(&turn->holds, name);
        }
    } else if (!session->first->unparsed) {
        plan_message(session, session->first);
        session->planned = true;
    }
    return turn;
}
