#include "scenario/timeline.h"

#include "scenario/entry_kinds.h"
#include "wire/values.h"

#include <assert.h>
#include <inttypes.h>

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

void cw_playback_skip(const cw_playback *playback, uint64_t agents, const cw_error *cause) {
    cw_timeline *timeline = playback->hosted->timeline;
    timeline->totals.skipped += agents;
    if (!playback->entry->warned) {
        playback->entry->warned = true;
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

static void play(cw_service *service, cw_hosted *world) {
    cw_timeline *timeline = world->timeline;
    cw_command_context context = {service, world->world, &timeline->scratch};
    int64_t tick = cw_world_tick(world->world);
    double tick_rate = cw_world_get_settings(world->world)->tick_rate;
    for (size_t index = 0; index < timeline->count; index++) {
        cw_timeline_entry *entry = &timeline->entries[index];
        uint64_t due = agents_due(entry, tick, tick_rate);
        if (due) {
            cw_playback playback = {context, world, entry};
            timeline->totals.done[entry->kind] += cw_entry_types[entry->kind]->play(&playback, due);
            cw_arena_reset(&timeline->scratch);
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
        cw_put_integer(writer, cw_entry_types[kind]->total, (int64_t)totals->done[kind]);
    }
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
