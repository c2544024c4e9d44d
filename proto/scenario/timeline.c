#include "scenario/timeline.h"

#include "scenario/entry_kinds.h"
#include "scenario/references.h"
#include "wire/values.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

// The agents due in an entry's first `ticks`. The factor makes up for rounding, without which 0.7
// a second for 10 seconds would give 6.
static double agents_by(const cw_timeline_entry *entry, int64_t ticks, double tick_rate) {
    return floor((double)ticks * entry->rate / tick_rate * (1 + 0x1p-50));
}

static uint64_t agents_due(const cw_timeline_entry *entry, int64_t tick, double tick_rate) {
    if (tick < entry->first || tick >= entry->end) {
        return 0;
    }
    int64_t ticks = tick - entry->first;
    if (entry->rate > 0) {
        return (uint64_t)(agents_by(entry, ticks + 1, tick_rate) -
                          agents_by(entry, ticks, tick_rate));
    }
    return ticks % entry->period ? 0 : (uint64_t)entry->count;
}

double cw_timeline_spawns(const cw_timeline *timeline, int64_t ticks, double tick_rate) {
    double agents = 0;
    for (size_t index = 0; timeline && index < timeline->count; index++) {
        const cw_timeline_entry *entry = &timeline->entries[index];
        int64_t played = (ticks < entry->end ? ticks : entry->end) - entry->first;
        if (entry->kind == CW_TIMELINE_SPAWN && played > 0) {
            int64_t times = (played + entry->period - 1) / entry->period;
            agents += entry->rate > 0 ? agents_by(entry, played, tick_rate)
                                      : (double)times * (double)entry->count;
        }
    }
    return agents;
}

int64_t cw_entry_last_tick(const cw_timeline_entry *entry) {
    if (entry->end == INT64_MAX) {
        return INT64_MAX;
    }
    return entry->end - 1 - (entry->end - 1 - entry->first) % entry->period;
}

const char *cw_id_text(cw_arena *arena, cw_id id) {
    if (id.text) {
        return id.text;
    }
    char digits[24];
    return cw_arena_text(arena, digits,
                         (size_t)snprintf(digits, sizeof digits, "%" PRId64, id.number));
}

void cw_playback_skip(const cw_playback *playback, uint64_t agents, const cw_error *cause) {
    cw_timeline *timeline = playback->hosted->timeline;
    timeline->totals.skipped += agents;
    if (playback->entry->warned) {
        return;
    }
    playback->entry->warned = true;
    if (timeline->observer) {
        timeline->observer->skipped(timeline->observer->user, playback->entry, cause);
    } else {
        cw_service_log(playback->context.service, CW_LOG_WARN,
                       "world '%s', tick %" PRId64
                       ": timeline[%td] skips what it cannot do, and says so only once: %s%s%s",
                       playback->hosted->name, cw_world_tick(playback->context.world) + 1,
                       playback->entry - timeline->entries, cause->path, cause->path[0] ? ": " : "",
                       cause->message);
    }
}

void cw_playback_skip_id(const cw_playback *playback, cw_id id, const char *problem) {
    cw_writer name = {0};
    cw_error cause;
    cw_write_id(&name, id);
    cw_fail(&cause, CW_INVALID, "the agent %s %s", cw_writer_text(&name), problem);
    cw_writer_free(&name);
    cw_playback_skip(playback, 1, &cause);
}

void cw_playback_warn_null(const cw_playback *playback, const cJSON *id) {
    cw_writer name = {0};
    cw_error cause;
    cw_write_tree(&name, id);
    cw_fail(&cause, CW_NOT_FOUND, "the agent %s does not exist now, so the value is null",
            cw_writer_text(&name));
    cw_writer_free(&name);
    cw_playback_skip(playback, 0, &cause);
}

void cw_playback_warn_missing(const cw_playback *playback) {
    if (playback->context.missing->first) {
        cw_playback_warn_null(playback, playback->context.missing->first->json);
    }
}

static uint64_t due_now(const cw_playback *tick, size_t index) {
    const cw_world *world = tick->context.world;
    return agents_due(&tick->hosted->timeline->entries[index], cw_world_tick(world),
                      cw_world_get_settings(world)->tick_rate);
}

static void play_entry(cw_playback playback, size_t index) {
    cw_timeline *timeline = playback.hosted->timeline;
    cw_missing missing = {0};
    playback.context.missing = &missing;
    playback.entry = &timeline->entries[index];
    cw_timeline_kind kind = playback.entry->kind;
    timeline->totals.done[kind] += cw_entry_types[kind]->play(&playback, due_now(&playback, index));
    cw_arena_reset(&timeline->scratch);
}

// One past the last spawn that is due; 0 if none is.
static size_t end_of_spawns(const cw_playback *tick) {
    const cw_timeline *timeline = tick->hosted->timeline;
    size_t end = timeline->count;
    while (end &&
           !(timeline->entries[end - 1].kind == CW_TIMELINE_SPAWN && due_now(tick, end - 1))) {
        end--;
    }
    return end;
}

static void resolve_waiting(cw_playback tick) {
    for (size_t index = 0; index < tick.waiting->count; index++) {
        cw_waiting_reference waiting = tick.waiting->items[index];
        tick.entry = waiting.entry;
        if (!cw_reference_resolve(tick.context.world, waiting.reference) && tick.entry) {
            cw_playback_warn_null(&tick, cw_reference_target(waiting.reference));
        }
    }
    cw_arena_reset(&tick.hosted->timeline->tick_scratch);
}

// Plays the entries before `end` in order, but lets their values name any agent that they spawn.
static void play_with_spawns(cw_playback tick, size_t end) {
    const cw_timeline *timeline = tick.hosted->timeline;
    cw_waiting_references waiting = {0};
    CW_VECTOR(size_t) postponed = {0};
    tick.waiting = &waiting;
    const cJSON *reference = NULL;
    cJSON_ArrayForEach (reference, timeline->references) {
        if (!cw_agent_named(tick.context.world, cw_reference_target(reference))) {
            CW_PUSH(waiting, (cw_waiting_reference){reference, NULL});
        }
    }
    for (size_t index = 0; index < end; index++) {
        const cw_entry_type *type = cw_entry_types[timeline->entries[index].kind];
        if (!due_now(&tick, index)) {
            continue;
        }
        if (type->names_missing_agent &&
            type->names_missing_agent(tick.context, &timeline->entries[index])) {
            CW_PUSH(postponed, index);
        } else {
            play_entry(tick, index);
        }
    }
    resolve_waiting(tick);
    for (size_t index = 0; index < postponed.count; index++) {
        play_entry(tick, postponed.items[index]);
    }
    CW_FREE_VECTOR(waiting);
    CW_FREE_VECTOR(postponed);
}

static void play(cw_service *service, cw_hosted *world) {
    cw_playback tick = {.context = {service, world->world, &world->timeline->scratch},
                        .hosted = world};
    size_t end = end_of_spawns(&tick);
    if (end) {
        play_with_spawns(tick, end);
    }
    for (size_t index = end; index < world->timeline->count; index++) {
        if (due_now(&tick, index)) {
            play_entry(tick, index);
        }
    }
}

void cw_timeline_attach(cw_hosted *world, cw_timeline *timeline) {
    static const cw_timeline_hooks hooks = {.before_tick = play, .destroy = cw_timeline_destroy};
    assert(!world->timeline);
    world->timeline = timeline;
    world->timeline_hooks = &hooks;
}

void cw_put_timeline(cw_writer *writer, const cw_timeline *timeline) {
    if (!timeline) {
        return;
    }
    const cw_timeline_totals *totals = &timeline->totals;
    cw_put_object(writer, "timeline");
    for (int kind = 0; kind < CW_TIMELINE_KINDS; kind++) {
        if (cw_entry_types[kind]->total) {
            cw_put_integer(writer, cw_entry_types[kind]->total, (int64_t)totals->done[kind]);
        }
    }
    cw_put_integer(writer, "skipped", (int64_t)totals->skipped);
    cw_write_end_object(writer);
}

void cw_timeline_destroy(cw_timeline *timeline) {
    if (timeline) {
        cw_names_free(&timeline->spawned_ids);
        CW_FREE_VECTOR(timeline->spawned_brains);
        cw_arena_free(&timeline->arena);
        cw_arena_free(&timeline->scratch);
        cw_arena_free(&timeline->tick_scratch);
        free(timeline);
    }
}
