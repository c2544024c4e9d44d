// subscribe and unsubscribe.
#include "brain/brain.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "service/feed/feed.h"
#include "session/session_state.h"
#include "wire/values.h"

#include <inttypes.h>

static bool need_session(const cw_call *call, cw_error *error) {
    return call->session ||
           cw_fail(error, CW_WRONG_STATE, "%s needs a connection", call->method->name);
}

static bool read_kinds(const cJSON *types, uint32_t *kinds, cw_error *error) {
    const char *names[CW_EVENT_KINDS + 1] = {0};
    for (int kind = 0; kind < CW_EVENT_KINDS; kind++) {
        names[kind] = cw_event_kind_name((cw_event_kind)kind);
    }
    *kinds = types ? 0 : UINT32_MAX;
    size_t index = 0;
    for (const cJSON *type = types ? types->child : NULL; type; type = type->next, index++) {
        uint32_t kind = 0;
        if (!cw_json_as_choice(type, names, &kind, error)) {
            return cw_fail_within(error, "types[%zu]", index);
        }
        *kinds |= 1U << kind;
    }
    return true;
}

static bool check_ids(const cJSON *ids, cw_error *error) {
    size_t index = 0;
    for (const cJSON *item = ids ? ids->child : NULL; item; item = item->next, index++) {
        cw_id id;
        if (!cw_read_id(item, &id, error)) {
            return cw_fail_within(error, "ids[%zu]", index);
        }
    }
    return true;
}

// The world's brains, then the library's; NULL after the last.
static const cw_brain *known_brain(const cw_call *call, size_t index) {
    size_t held = cw_world_brain_count(call->world->world);
    size_t agents = 0;
    if (index < held) {
        return cw_world_brain_at(call->world->world, index, &agents);
    }
    index -= held;
    return index < call->service->library.count ? call->service->library.items[index].brain : NULL;
}

// Any name is accepted while there is no brain to check it against.
static bool check_fact(const cw_call *call, const char *name, cw_error *error) {
    const cw_brain *brain = NULL;
    for (size_t i = 0; (brain = known_brain(call, i)); i++) {
        if (cw_names_find(&brain->fact_names, name) < brain->fact_count ||
            cw_own_collection(brain, name)) {
            return true;
        }
    }
    cw_nearest nearest = {.wanted = name};
    for (size_t i = 0; (brain = known_brain(call, i)); i++) {
        for (uint32_t fact = 0; fact < brain->fact_count; fact++) {
            cw_nearest_offer(&nearest, brain->facts[fact].name);
        }
    }
    return !known_brain(call, 0) || cw_fail_unknown(error, CW_INVALID, "fact", name, nearest.best);
}

static bool check_watch(const cw_call *call, const cJSON *facts, cw_error *error) {
    if (!CW_WITHIN_LIMIT(&call->service->options.limits, watched_facts, cw_json_count(facts),
                         "watched facts", error)) {
        return cw_fail_within(error, "watch");
    }
    size_t index = 0;
    for (const cJSON *fact = facts ? facts->child : NULL; fact; fact = fact->next, index++) {
        if (!check_fact(call, fact->valuestring, error)) {
            return cw_fail_within(error, "watch[%zu]", index);
        }
    }
    return true;
}

static bool read_area(const cJSON *area, cw_watch_scope *scope, cw_error *error) {
    if (!cw_json_check_keys(area, CW_KEYS("min", "max"), error) ||
        !cw_json_require(area, "min", error) || !cw_json_require(area, "max", error) ||
        !cw_json_get_vec3(area, "min", &scope->area.min, error) ||
        !cw_json_get_vec3(area, "max", &scope->area.max, error)) {
        return false;
    }
    return (scope->area.min.x <= scope->area.max.x && scope->area.min.y <= scope->area.max.y &&
            scope->area.min.z <= scope->area.max.z) ||
           cw_fail(error, CW_INVALID, "an area's min cannot be above its max");
}

static bool read_scope(const cJSON *params, cw_watch_scope *scope, cw_error *error) {
    const cJSON *area = cw_json_member(params, "area");
    *scope = (cw_watch_scope){.every = 1,
                              .by_id = cw_json_member(params, "ids") != NULL,
                              .by_area = area != NULL,
                              .packed = cJSON_IsTrue(cw_json_member(params, "packed"))};
    if ((area || cw_json_member(params, "every")) && !cw_json_member(params, "watch")) {
        cw_fail(error, CW_INVALID, "this narrows `watch`, which is missing");
        return cw_fail_within(error, area ? "area" : "every");
    }
    return cw_json_get_integer(params, "every", 1, INT32_MAX, &scope->every, error) &&
           (!area || read_area(area, scope, error) || cw_fail_within(error, "area"));
}

// Each id once, in the order given.
static cw_audience read_audience(cw_call *call, const cJSON *list) {
    size_t count = cw_json_count(list);
    if (!list || !count) {
        return (cw_audience){.everyone = !list};
    }
    cw_id *ids = CW_NEW(call->arena, cw_id, count);
    uint64_t *keys = CW_NEW(call->arena, uint64_t, count);
    size_t index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++) {
        cw_error checked;
        cw_read_id(item, &ids[index], &checked);
        keys[index] = cw_id_key(ids[index]);
    }
    qsort(keys, count, sizeof *keys, cw_compare_keys);
    bool *seen = CW_NEW(call->arena, bool, count);
    cw_audience audience = {.ids = ids};
    for (index = 0; index < count; index++) {
        uint64_t key = cw_id_key(ids[index]);
        const uint64_t *found = bsearch(&key, keys, count, sizeof key, cw_compare_keys);
        if (!seen[found - keys]) {
            seen[found - keys] = true;
            ids[audience.count++] = ids[index];
        }
    }
    return audience;
}

static cw_watch *create_watch(cw_watch_scope scope, const cJSON *facts, cw_audience named) {
    cw_watch *watch = cw_watch_create(scope);
    for (const cJSON *fact = facts->child; fact; fact = fact->next) {
        cw_watch_add_fact(watch, fact->valuestring);
    }
    for (size_t i = 0; i < named.count; i++) {
        cw_watch_add_id(watch, named.ids[i]);
    }
    return watch;
}

static void add_keys(cw_subscription *subscription, cw_audience audience) {
    for (size_t i = 0; i < audience.count; i++) {
        CW_PUSH(subscription->id_keys, cw_id_key(audience.ids[i]));
    }
    if (audience.count) {
        qsort(subscription->id_keys.items, audience.count, sizeof(uint64_t), cw_compare_keys);
    }
}

static bool subscribe(cw_call *call, cw_error *error) {
    const cJSON *ids = cw_json_member(call->params, "ids");
    const cJSON *facts = cw_json_member(call->params, "watch");
    const char *since = cJSON_GetStringValue(cw_json_member(call->params, "since"));
    cw_subscription wanted = {.feed = call->world->feed,
                              .by_id = ids != NULL,
                              .sent.tick = cw_world_tick(call->world->world)};
    cw_watch_scope scope;
    if (!need_session(call, error) ||
        !CW_WITHIN_LIMIT(&call->service->options.limits, subscriptions,
                         cw_subscriber_count(&call->session->subscriber) + 1, "subscriptions",
                         error) ||
        !read_kinds(cw_json_member(call->params, "types"), &wanted.kinds, error) ||
        !check_ids(ids, error) || !check_watch(call, facts, error) ||
        !read_scope(call->params, &scope, error)) {
        return false;
    }
    cw_audience named = read_audience(call, ids);
    cw_audience audience = wanted.kinds ? named : (cw_audience){0};
    if (since && !cw_feed_read_cursor(call->world->feed, since, audience, &wanted.sent, error)) {
        return cw_fail_within(error, "since");
    }
    cw_subscription *subscription = cw_allocate(1, sizeof *subscription);
    *subscription = wanted;
    subscription->subscriber = &call->session->subscriber;
    subscription->watch = facts && facts->child ? create_watch(scope, facts, named) : NULL;
    add_keys(subscription, audience);
    cw_subscription_begin(subscription, audience);
    const cw_service_host *host = &call->service->options.host;
    if (host->after_subscribe) {
        host->after_subscribe(host->user, call->world);
    }
    cw_put_integer(call->result, "subscription", subscription->number);
    cw_put_integer(call->result, "tick", cw_world_tick(call->world->world));
    cw_write_key(call->result, "cursor");
    cw_feed_write_cursor(call->world->feed, call->result, subscription->sent);
    return true;
}

static bool unsubscribe(cw_call *call, cw_error *error) {
    const cJSON *number = cw_json_member(call->params, "subscription");
    if (!need_session(call, error)) {
        return false;
    }
    const cw_hosted *world =
        number ? NULL : cw_service_world(call->service, cw_world_param(call), error);
    if (!number && !world) {
        return cw_fail_within(error, "world");
    }
    int64_t wanted = number ? (int64_t)number->valuedouble : 0;
    int64_t ended = 0;
    for (size_t i = 0; i < call->service->worlds.count; i++) {
        const cw_hosted *held = call->service->worlds.items[i];
        if (number ? wanted > 0 : held == world) {
            ended += (int64_t)cw_subscriber_end(&call->session->subscriber, held->feed, wanted);
        }
    }
    if (number && !ended) {
        cw_fail(error, CW_NOT_FOUND, "this connection has no subscription %" PRId64,
                (int64_t)number->valuedouble);
        return cw_fail_within(error, "subscription");
    }
    cw_put_integer(call->result, "ended", ended);
    return true;
}

const cw_rpc_method cw_method_subscribe = {
    .name = "subscribe",
    .description = "Sends this connection a `tick` notification after each of a world's ticks.",
    .handler = subscribe,
    .access = CW_READS,
    .in_world = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM, {"types", CW_IS_ARRAY, "Only events of these types.", .items = CW_IS_TEXT},
        {"ids", CW_IS_ARRAY, "Only these agents, which need not exist yet.", .items = CW_IS_ID},
        {"watch", CW_IS_ARRAY, "Facts whose changes are streamed.", .items = CW_IS_TEXT},
        {"area", CW_IS_OBJECT, "Watch only the agents in this box.",
         .fields = CW_PARAMS(
             {"min", CW_IS_ARRAY, "Its lowest corner.", .required = true, .items = CW_IS_NUMBER},
             {"max", CW_IS_ARRAY, "Its highest corner.", .required = true, .items = CW_IS_NUMBER})},
        {"every", CW_IS_INTEGER, "Ticks between reports of watched facts.", .fallback = "1"},
        {"packed", CW_IS_BOOL, "Send watched facts as packed columns.", .fallback = "false"},
        {"since", CW_IS_TEXT, "A cursor to resume after. Fails if events since then are gone.",
         .required = false}),
    .result = CW_PARAMS(
        {"subscription", CW_IS_INTEGER, "Its number on this connection.", .required = true},
        {"tick", CW_IS_INTEGER, "The world's tick.", .required = true},
        {"cursor", CW_IS_TEXT, "The point after which it starts.", .required = true}),
};

const cw_rpc_method cw_method_unsubscribe = {
    .name = "unsubscribe",
    .description = "Ends one of this connection's subscriptions, or all that it has to a world.",
    .handler = unsubscribe,
    .access = CW_READS,
    .params = CW_PARAMS({"subscription", CW_IS_INTEGER, "Its number.", .required = false},
                        CW_WORLD_PARAM),
    .result = CW_PARAMS({"ended", CW_IS_INTEGER, "How many it ended.", .required = true}),
};
