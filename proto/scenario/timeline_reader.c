#include "scenario/timeline_reader.h"

#include "methods/spawn.h"
#include "wire/values.h"
#include "json/tree.h"

enum { MOST_ENTRIES = 10000, MOST_SECONDS = 1000000000 };

// In the order of cw_cue_kind and of cw_order.
static const char *const kind_names[] = {"spawn", "remove", "send", NULL};
static const char *const order_names[] = {"oldest", "newest", "random", NULL};

#define SELECTOR_KEYS(order)                                                                       \
    {"ids", CW_IS_ARRAY, "These agents, in place of the other ways to choose.",                    \
     .items = CW_IS_ID},                                                                           \
        {"brain", CW_IS_TEXT, "Only agents of this brain."},                                       \
        {"tag", CW_IS_TEXT, "Only agents with this tag, or one beneath it."},                      \
        {"area", CW_IS_OBJECT, "Only agents in this box, its faces included.",                     \
         .fields = cw_area_keys},                                                                  \
        {"count", CW_IS_INTEGER, "At most so many each time; by default all that match."}, {       \
        "order", CW_IS_TEXT, "Which come first, when more match than are wanted.",                 \
            .choices = order_names, .fallback = (order)                                            \
    }

static const cw_rpc_param remove_keys[] = {SELECTOR_KEYS("\"oldest\""), CW_DESCRIPTION_KEY, {0}};

static const cw_rpc_param send_keys[] = {
    {"event", CW_IS_TEXT, "One that a brain of the world names.", .required = true},
    {"data", CW_IS_OBJECT, "Its fields; the rest take their defaults."},
    SELECTOR_KEYS("\"random\""),
    CW_DESCRIPTION_KEY,
    {0},
};

const cw_rpc_param cw_timeline_keys[] = {
    {"at", CW_IS_NUMBER, "Plays it once, at this simulated second.", .max = MOST_SECONDS},
    {"every", CW_IS_NUMBER, "Instead: plays it at 'from', and then after each so many seconds.",
     .max = MOST_SECONDS},
    {"rate", CW_IS_NUMBER, "Instead: takes so many agents a second, evenly; it may be a fraction.",
     .max = CW_FASTEST_RATE},
    {"from", CW_IS_NUMBER, "The second at which 'every' or 'rate' starts.", .fallback = "0",
     .max = MOST_SECONDS},
    {"until", CW_IS_NUMBER, "The second at which it stops; by default never.", .max = MOST_SECONDS},
    {"spawn", CW_IS_OBJECT, "Adds agents, as agent.spawn does.", .fields = cw_spawn_keys},
    {"remove", CW_IS_OBJECT, "Instead: removes the agents that it chooses.", .fields = remove_keys},
    {"send", CW_IS_OBJECT, "Instead: sends an event to the agents that it chooses.",
     .fields = send_keys},
    CW_DESCRIPTION_KEY,
    {0},
};

// The index of the only one of three keys that the entry has.
static bool find_one_of(const cJSON *entry, const char *const *keys, uint32_t *found,
                        cw_error *error) {
    *found = CW_NONE;
    for (uint32_t index = 0; keys[index]; index++) {
        if (!cw_json_member(entry, keys[index])) {
            continue;
        }
        if (*found != CW_NONE) {
            cw_fail(error, CW_INVALID, "give either '%s' or '%s'", keys[*found], keys[index]);
            return cw_fail_within(error, "%s", keys[index]);
        }
        *found = index;
    }
    return *found != CW_NONE || cw_fail(error, CW_INVALID, "an entry needs '%s', '%s' or '%s'",
                                        keys[0], keys[1], keys[2]);
}

// Fails if the object has one of `keys`, which `other` rules out.
static bool refuse_beside(const cJSON *object, const char *const *keys, const char *other,
                          cw_error *error) {
    for (; *keys; keys++) {
        if (cw_json_member(object, *keys)) {
            cw_fail(error, CW_INVALID, "'%s' does not go with '%s'", *keys, other);
            return cw_fail_within(error, "%s", *keys);
        }
    }
    return true;
}

static int64_t nearest_tick(double seconds, double tick_rate) {
    return (int64_t)(seconds * tick_rate + 0.5);
}

static bool read_span(const cJSON *entry, double tick_rate, cw_cue *cue, cw_error *error) {
    double from = 0;
    double until = INFINITY;
    if (!cw_json_get_number(entry, "from", 0, MOST_SECONDS, &from, error) ||
        !cw_json_get_number(entry, "until", 0, MOST_SECONDS, &until, error)) {
        return false;
    }
    cue->first = nearest_tick(from, tick_rate);
    cue->end = isinf(until) ? INT64_MAX : nearest_tick(until, tick_rate);
    if (cue->end <= cue->first) {
        cw_fail(error, CW_INVALID, "'until' must be at least a tick after 'from', which is %g",
                from);
        return cw_fail_within(error, "until");
    }
    return true;
}

static bool read_timing(const cJSON *entry, double tick_rate, cw_cue *cue, cw_error *error) {
    enum { AT, EVERY, RATE };
    const char *const *keys = CW_KEYS("at", "every", "rate");
    uint32_t way = 0;
    double value = 0;
    if (!find_one_of(entry, keys, &way, error) ||
        !cw_json_get_number(entry, keys[way], 0, way == RATE ? CW_FASTEST_RATE : MOST_SECONDS,
                            &value, error)) {
        return false;
    }
    int64_t ticks = nearest_tick(value, tick_rate);
    cue->period = way == EVERY && ticks ? ticks : 1;
    if (way == AT) {
        cue->first = ticks;
        cue->end = ticks + 1;
        return refuse_beside(entry, CW_KEYS("from", "until"), "at", error);
    }
    if (value == 0) {
        cw_fail(error, CW_INVALID, "'%s' must be above 0", keys[way]);
        return cw_fail_within(error, "%s", keys[way]);
    }
    cue->rate = way == RATE ? value : 0;
    return read_span(entry, tick_rate, cue, error);
}

static bool read_ids(cw_cue *cue, cw_arena *arena, cw_error *error) {
    cue->count = (int64_t)cw_json_count(cue->ids);
    cw_id *ids = CW_NEW(arena, cw_id, (size_t)cue->count);
    return cw_read_distinct_ids(cue->ids, NULL, ids, error);
}

static bool read_how_many(cw_cue *cue, cw_arena *arena, cw_error *error) {
    const cJSON *body = cue->body;
    cue->count = CW_EVERY_MATCH;
    if (cue->rate > 0) {
        return refuse_beside(body, CW_KEYS("ids", "count"), "rate", error);
    }
    if (!cw_json_get_array(body, "ids", &cue->ids, error) ||
        !cw_json_get_integer(body, "count", 0, CW_MAX_AGENTS, &cue->count, error)) {
        return false;
    }
    if (cue->ids) {
        return refuse_beside(body, CW_KEYS("count"), "ids", error) && read_ids(cue, arena, error);
    }
    return cue->kind != CW_CUE_SPAWN || cue->count != CW_EVERY_MATCH ||
           cw_fail(error, CW_INVALID, "give 'ids' or 'count', or give the entry a 'rate'");
}

static bool read_selector(cw_cue *cue, cw_arena *arena, cw_error *error) {
    const cJSON *body = cue->body;
    cw_selector *selector = &cue->selector;
    uint32_t order = cue->kind == CW_CUE_SEND ? CW_AT_RANDOM : CW_OLDEST_FIRST;
    if ((cue->kind == CW_CUE_SEND && !cw_json_require(body, "event", error)) ||
        !cw_json_get_text(body, "event", &selector->event, error)) {
        return false;
    }
    if (cue->ids) {
        return refuse_beside(body, CW_KEYS("brain", "tag", "area", "order"), "ids", error);
    }
    if (!cw_json_get_text(body, "brain", &selector->brain, error) ||
        !cw_json_get_text(body, "tag", &selector->tag, error) ||
        !cw_json_get_choice(body, "order", order_names, &order, error)) {
        return false;
    }
    selector->order = order;
    const cJSON *area = cw_json_member(body, "area");
    cw_box *box = area ? CW_NEW(arena, cw_box, 1) : NULL;
    selector->area = box;
    return !area || cw_read_area(area, box, error) || cw_fail_within(error, "area");
}

static bool read_entry(const cJSON *entry, double tick_rate, cw_cue *cue, cw_arena *arena,
                       cw_error *error) {
    static const cw_rpc_param *const body_keys[] = {cw_spawn_keys, remove_keys, send_keys};
    uint32_t kind = 0;
    if (!cw_check_declared_keys(entry, cw_timeline_keys, error) ||
        !find_one_of(entry, kind_names, &kind, error) ||
        !read_timing(entry, tick_rate, cue, error)) {
        return false;
    }
    cue->kind = kind;
    cue->body = cw_json_member(entry, kind_names[kind]);
    return (cw_check_declared_keys(cue->body, body_keys[kind], error) &&
            read_how_many(cue, arena, error) &&
            (kind == CW_CUE_SPAWN || read_selector(cue, arena, error))) ||
           cw_fail_within(error, "%s", kind_names[kind]);
}

static bool read_entries(cw_timeline *timeline, const cJSON *list, double tick_rate,
                         cw_error *error) {
    size_t count = cw_json_count(list);
    if (count > MOST_ENTRIES) {
        return cw_fail(error, CW_OVER_LIMIT, "a timeline may have at most %d entries, not %zu",
                       MOST_ENTRIES, count);
    }
    timeline->cues = CW_NEW(&timeline->arena, cw_cue, count + 1);
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, list) {
        cw_cue *cue = &timeline->cues[timeline->count];
        cue->selector.stream = timeline->count;
        if (!read_entry(entry, tick_rate, cue, &timeline->arena, error)) {
            return cw_fail_within(error, "[%zu]", timeline->count);
        }
        timeline->count++;
    }
    return true;
}

cw_timeline *cw_timeline_read(const cJSON *list, double tick_rate, cw_error *error) {
    cw_timeline *timeline = cw_allocate(1, sizeof *timeline);
    if (!cw_json_expect_array(list, error) ||
        !read_entries(timeline, cw_json_copy(&timeline->arena, list), tick_rate, error)) {
        cw_timeline_destroy(timeline);
        return NULL;
    }
    cw_writer text = {0};
    cw_write_tree(&text, list);
    timeline->text = cw_arena_text(&timeline->arena, text.bytes, text.length);
    cw_writer_free(&text);
    return timeline;
}

cw_timeline *cw_timeline_parse(const char *text, size_t length, const cw_world *world,
                               cw_error *error) {
    cw_arena arena = {0};
    cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
    const cJSON *list = cw_json_parse(&arena, text, length, options, error);
    cw_timeline *timeline =
        list ? cw_timeline_read(list, cw_world_get_settings(world)->tick_rate, error) : NULL;
    cw_arena_free(&arena);
    if (!timeline) {
        cw_fail(error, error->code, "its timeline is corrupt: %s", error->message);
    }
    return timeline;
}
