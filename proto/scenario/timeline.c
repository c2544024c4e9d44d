#include "scenario/timeline.h"

#include "service/method.h"
#include "wire/values.h"
#include "world/api/agents.h"
#include "world/api/control.h"
#include "json/tree.h"

#include <inttypes.h>

// One cue while it plays.
typedef struct {
    cw_service *service;
    cw_hosted *hosted;
    cw_cue *cue;
    cw_arena *arena;
} performance;

// By the end of so many of its ticks. The factor keeps 0.7 a second for 10 seconds from making 6.
static double agents_by(const cw_cue *cue, int64_t ticks, double tick_rate) {
    return floor((double)ticks * cue->rate / tick_rate * (1 + 0x1p-50));
}

static uint64_t agents_due(const cw_cue *cue, int64_t tick, double tick_rate) {
    if (tick < cue->first || tick >= cue->end) {
        return 0;
    }
    int64_t ticks = tick - cue->first;
    if (cue->rate > 0) {
        return (uint64_t)(agents_by(cue, ticks + 1, tick_rate) - agents_by(cue, ticks, tick_rate));
    }
    return ticks % cue->period ? 0 : (uint64_t)cue->count;
}

double cw_timeline_spawns(const cw_timeline *timeline, int64_t ticks, double tick_rate) {
    double agents = 0;
    for (size_t index = 0; timeline && index < timeline->count; index++) {
        const cw_cue *cue = &timeline->cues[index];
        int64_t played = (ticks < cue->end ? ticks : cue->end) - cue->first;
        if (cue->kind == CW_CUE_SPAWN && played > 0) {
            int64_t times = (played + cue->period - 1) / cue->period;
            agents += cue->rate > 0 ? agents_by(cue, played, tick_rate)
                                    : (double)times * (double)cue->count;
        }
    }
    return agents;
}

static void skip(const performance *show, uint64_t agents, const cw_error *cause) {
    cw_timeline *timeline = show->hosted->timeline;
    timeline->totals.skipped += agents;
    if (!show->cue->warned) {
        show->cue->warned = true;
        cw_service_log(show->service, CW_LOG_WARN,
                       "world '%s', tick %" PRId64
                       ": timeline[%td] skips what it cannot do, and says so only once: %s%s%s",
                       show->hosted->name, cw_world_tick(show->hosted->world) + 1,
                       show->cue - timeline->cues, cause->path, cause->path[0] ? ": " : "",
                       cause->message);
    }
}

static void skip_id(const performance *show, cw_id id, const char *trouble) {
    cw_writer name = {0};
    cw_error cause;
    cw_write_id(&name, id);
    cw_fail(&cause, CW_INVALID, "the agent %s %s", cw_writer_text(&name), trouble);
    cw_writer_free(&name);
    skip(show, 1, &cause);
}

cJSON *cw_cue_params(const cw_cue *cue, const char *world, cw_arena *arena) {
    cJSON *params = cw_json_new(arena, cJSON_Object);
    cw_json_insert(params, NULL, "world", cw_json_new_text(arena, world));
    const char *const *spawn_keys = CW_KEYS("brain", "facts", "tags", "area");
    const char *const *send_keys = CW_KEYS("event", "data");
    for (const char *const *key = cue->kind == CW_CUE_SPAWN ? spawn_keys : send_keys; *key; key++) {
        const cJSON *member = cw_json_member(cue->body, *key);
        if (member) {
            cw_json_insert(params, NULL, *key, cw_json_copy(arena, member));
        }
    }
    return params;
}

// `who` is the value of `key`, and stands for so many agents.
static void request_spawn(const performance *show, const char *key, cJSON *who, uint64_t agents) {
    if (!agents) {
        return;
    }
    cJSON *params = cw_cue_params(show->cue, show->hosted->name, show->arena);
    cw_json_insert(params, NULL, key, who);
    cw_error cause;
    if (cw_service_call(show->service, "agent.spawn", params, NULL, &cause)) {
        show->hosted->timeline->totals.done[CW_CUE_SPAWN] += agents;
    } else {
        skip(show, agents, &cause);
    }
}

static void add_id(cJSON *list, cw_id id, cw_arena *arena) {
    cw_json_insert(list, NULL, NULL,
                   id.text ? cw_json_new_text(arena, id.text)
                           : cw_json_new_number(arena, (double)id.number));
}

// The reader has checked it.
static cw_id id_of(const cJSON *item) {
    cw_id id = {0};
    cw_error never;
    cw_read_id(item, &id, &never);
    return id;
}

// How many of `wanted` more agents the limit has room for. The rest are skipped.
static uint64_t admit(const performance *show, uint64_t wanted) {
    const cw_limits *limits = &show->service->options.limits;
    uint64_t present = cw_world_agent_count(show->hosted->world);
    cw_error cause;
    if (CW_WITHIN_LIMIT(limits, agents, present + wanted, "agents", &cause)) {
        return wanted;
    }
    uint64_t room = limits->agents > present ? limits->agents - present : 0;
    skip(show, wanted - room, &cause);
    return room;
}

static void spawn_named(const performance *show) {
    cw_id *free_ids = CW_NEW(show->arena, cw_id, (size_t)show->cue->count);
    uint64_t count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, show->cue->ids) {
        if (cw_agent_find(show->hosted->world, id_of(item))) {
            skip_id(show, id_of(item), "exists already");
        } else {
            free_ids[count++] = id_of(item);
        }
    }
    count = admit(show, count);
    cJSON *ids = cw_json_new(show->arena, cJSON_Array);
    for (size_t index = 0; index < count; index++) {
        add_id(ids, free_ids[index], show->arena);
    }
    request_spawn(show, "ids", ids, count);
}

static void spawn(const performance *show, uint64_t due) {
    if (show->cue->ids) {
        spawn_named(show);
        return;
    }
    uint64_t count = admit(show, due);
    request_spawn(show, "count", cw_json_new_number(show->arena, (double)count), count);
}

static cw_handle *choose(const performance *show, uint64_t due, size_t *count) {
    const cw_world *world = show->hosted->world;
    if (!show->cue->ids) {
        return cw_agents_select(world, &show->cue->selector, due, show->arena, count);
    }
    cw_handle *agents = CW_NEW(show->arena, cw_handle, due);
    *count = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, show->cue->ids) {
        cw_handle agent = cw_agent_find(world, id_of(item));
        if (agent) {
            agents[(*count)++] = agent;
        } else {
            skip_id(show, id_of(item), "does not exist");
        }
    }
    return agents;
}

static void remove_agents(const performance *show, uint64_t due) {
    size_t count = 0;
    const cw_handle *agents = choose(show, due, &count);
    if (count) {
        cw_agents_remove(show->hosted->world, agents, count);
        show->hosted->timeline->totals.done[CW_CUE_REMOVE] += count;
    }
}

bool cw_cue_read_event(const cw_cue *cue, const cw_world *world, const cw_brain *brain,
                       cw_arena *arena, cw_cue_event *read, cw_error *error) {
    uint32_t event = cw_names_find(&brain->event_names, cue->selector.event);
    *read = (cw_cue_event){.brain = brain, .event = CW_NONE};
    if (event == CW_NONE || event < CW_BUILT_IN_EVENTS) {
        return true;
    }
    const cw_event_type *type = &brain->events[event];
    read->fields = CW_NEW(arena, cw_value, type->field_count);
    for (uint32_t index = 0; index < type->field_count; index++) {
        const cw_fact *fact = &type->fields[index].fact;
        const cJSON *given = cw_json_member(cw_json_member(cue->body, "data"), fact->name);
        cw_external_value external;
        read->fields[index] = fact->initial;
        if (given && !(cw_read_external(given, &external, error) &&
                       cw_world_convert(world, external, fact, &read->fields[index], error))) {
            return cw_fail_within(error, "data.%s", fact->name);
        }
    }
    read->event = event;
    return true;
}

// Directly, because a request that named a whole crowd would cost more than the event.
static void send_event(const performance *show, uint64_t due) {
    cw_world *world = show->hosted->world;
    size_t count = 0;
    const cw_handle *agents = choose(show, due, &count);
    cw_cue_event read = {0};
    cw_error cause;
    bool valid = false;
    for (size_t index = 0; index < count; index++) {
        const cw_brain *brain = cw_agent_brain(world, agents[index]);
        if (index == 0 || brain != read.brain) {
            valid = cw_cue_read_event(show->cue, world, brain, show->arena, &read, &cause);
        }
        if (!valid) {
            skip(show, 1, &cause);
        } else if (read.event != CW_NONE) {
            cw_agent_deliver(world, agents[index], read.event, read.fields);
            show->hosted->timeline->totals.done[CW_CUE_SEND]++;
        }
    }
}

void cw_timeline_play(cw_service *service, cw_hosted *world) {
    static void (*const players[CW_CUE_KINDS])(const performance *,
                                               uint64_t) = {spawn, remove_agents, send_event};
    cw_timeline *timeline = world->timeline;
    int64_t tick = cw_world_tick(world->world);
    double tick_rate = cw_world_get_settings(world->world)->tick_rate;
    for (cw_cue *cue = timeline->cues; cue < timeline->cues + timeline->count; cue++) {
        uint64_t due = agents_due(cue, tick, tick_rate);
        if (due) {
            players[cue->kind](&(performance){service, world, cue, &timeline->scratch}, due);
            cw_arena_reset(&timeline->scratch);
        }
    }
}

void cw_put_timeline(cw_writer *writer, const cw_timeline *timeline) {
    if (!timeline) {
        return;
    }
    const cw_timeline_totals *totals = &timeline->totals;
    cw_put_object(writer, "timeline");
    cw_put_integer(writer, "spawned", (int64_t)totals->done[CW_CUE_SPAWN]);
    cw_put_integer(writer, "removed", (int64_t)totals->done[CW_CUE_REMOVE]);
    cw_put_integer(writer, "sent", (int64_t)totals->done[CW_CUE_SEND]);
    cw_put_integer(writer, "skipped", (int64_t)totals->skipped);
    cw_write_end_object(writer);
}

void cw_timeline_destroy(cw_timeline *timeline) {
    if (timeline) {
        cw_arena_free(&timeline->arena);
        cw_arena_free(&timeline->scratch);
        free(timeline);
    }
}
