#include "server/testing/test_run.h"

#include "scenario/event_pattern.h"
#include "server/os/files.h"
#include "server/testing/findings.h"
#include "wire/values.h"

// An expectation that has played, and is not decided yet.
typedef struct {
    size_t entry;
    int64_t opened, met_since; // ticks; the second is -1 while it is not met
    cw_names seen;             // the agents whose event has come
} open_check;

typedef struct {
    cw_judge judge;
    bool passed;                   // at least once
    const char *summary, *details; // of its first failure
} entry_state;

typedef struct {
    cw_world *world;
    const cw_timeline *timeline;
    cw_test_result *result;
    entry_state *entries;
    CW_VECTOR(open_check) open;
    cw_recent_events recent;
    cw_writer text;
    cw_arena scratch;
} test_run;

static double seconds_of(const test_run *run, int64_t tick) {
    return (double)tick / cw_world_get_settings(run->world)->tick_rate;
}

// To the nearest, and at least one if positive.
static int64_t ticks_of(const test_run *run, double seconds) {
    double ticks = round(seconds * cw_world_get_settings(run->world)->tick_rate);
    return seconds > 0 ? (int64_t)fmax(1, ticks) : 0;
}

// The details are what has been written to the run's text.
static void note_failure(test_run *run, entry_state *state, const char *summary, const char *id) {
    if (id) {
        cw_write_history(&run->text, &run->recent, run->world, id, &run->scratch);
    }
    state->summary = summary;
    state->details =
        cw_arena_text(&run->result->arena, cw_writer_text(&run->text), run->text.length);
}

static void fail_check(test_run *run, const open_check *check, cw_verdict verdict) {
    entry_state *state = &run->entries[check->entry];
    cw_arena *arena = &run->result->arena;
    run->text.length = 0;
    cw_write_findings(&run->text, &state->judge, verdict, &check->seen, &run->scratch);
    note_failure(run, state,
                 cw_arena_format(arena, "at %.6g s, expected %s", seconds_of(run, check->opened),
                                 cw_describe_expectation(state->judge.entry, &run->scratch)),
                 verdict.example);
}

// Returns whether it is decided.
static bool judge_check(test_run *run, open_check *check) {
    entry_state *state = &run->entries[check->entry];
    const cw_expectation *expected = state->judge.entry->expectation;
    if (state->summary) {
        return true;
    }
    int64_t now = cw_world_tick(run->world);
    cw_verdict verdict = cw_judge_now(&state->judge, &check->seen, &run->scratch);
    bool decided = false;
    if (verdict.met) {
        check->met_since = check->met_since < 0 ? now : check->met_since;
        decided = now - check->met_since >= ticks_of(run, expected->lasting);
        state->passed |= decided;
    } else {
        check->met_since = -1;
        decided = now - check->opened >= ticks_of(run, expected->within);
        if (decided) {
            fail_check(run, check, verdict);
        }
    }
    cw_arena_reset(&run->scratch);
    return decided;
}

static void on_expect(void *user, const cw_timeline_entry *entry) {
    test_run *run = user;
    open_check check = {.entry = (size_t)(entry - run->timeline->entries),
                        .opened = cw_world_tick(run->world),
                        .met_since = -1};
    if (!judge_check(run, &check)) {
        CW_PUSH(run->open, check);
    }
}

static void on_skipped(void *user, const cw_timeline_entry *entry, const cw_error *cause) {
    test_run *run = user;
    cw_id id = {0};
    cw_error never;
    bool of_one = cw_json_count(entry->ids) == 1 && cw_read_id(entry->ids->child, &id, &never);
    run->text.length = 0;
    note_failure(run, &run->entries[entry - run->timeline->entries],
                 cw_arena_format(&run->result->arena, "at %.6g s, could not %s: %s%s%s",
                                 seconds_of(run, cw_world_tick(run->world)), entry->body->string,
                                 cause->path, cause->path[0] ? ": " : "", cause->message),
                 of_one ? cw_id_text(&run->scratch, id) : NULL);
}

static void take_event(test_run *run, const cw_event *event) {
    const char *id = cw_id_text(&run->scratch, event->agent);
    run->text.length = 0;
    cw_write_event(&run->text, event, cw_world_tick(run->world));
    cw_recent_add(&run->recent, id, cw_writer_text(&run->text));
    const cJSON *json = NULL;
    for (size_t index = 0; index < run->open.count; index++) {
        open_check *check = &run->open.items[index];
        const cJSON *pattern = run->timeline->entries[check->entry].expectation->event;
        cw_error never;
        if (pattern && !json) {
            json = cw_json_parse(&run->scratch, run->text.bytes, run->text.length,
                                 (cw_json_options){0}, &never);
        }
        if (pattern && cw_event_matches(pattern, json)) {
            cw_names_add(&check->seen, id);
        }
    }
    cw_arena_reset(&run->scratch);
}

static void after_tick(test_run *run) {
    size_t count = 0;
    const cw_event *const *events = cw_world_events(run->world, &count);
    for (size_t index = 0; index < count; index++) {
        take_event(run, events[index]);
    }
    size_t kept = 0;
    for (size_t index = 0; index < run->open.count; index++) {
        open_check check = run->open.items[index];
        if (judge_check(run, &check)) {
            cw_names_free(&check.seen);
        } else {
            run->open.items[kept++] = check;
        }
    }
    run->open.count = kept;
}

static bool is_endless(const cw_timeline_entry *entry) {
    return cw_entry_last_tick(entry) == INT64_MAX;
}

// The last tick before which an entry starts, or one that stops plays.
static int64_t last_tick_of(const cw_timeline *timeline) {
    int64_t last = 0;
    for (size_t index = 0; index < timeline->count; index++) {
        const cw_timeline_entry *entry = &timeline->entries[index];
        int64_t tick = is_endless(entry) ? entry->first : cw_entry_last_tick(entry);
        last = tick > last ? tick : last;
    }
    return last;
}

// An expectation that repeats for ever is waited for only until it has been decided once.
static bool is_waiting(const test_run *run) {
    for (size_t index = 0; index < run->open.count; index++) {
        const entry_state *state = &run->entries[run->open.items[index].entry];
        if (!is_endless(state->judge.entry) || !state->passed) {
            return true;
        }
    }
    return false;
}

static const char *description_of(const cJSON *entry_json, const cw_timeline_entry *entry) {
    const char *own = cJSON_GetStringValue(cw_json_member(entry->body, "description"));
    return own ? own : cJSON_GetStringValue(cw_json_member(entry_json, "description"));
}

static void add_case(test_run *run, const cw_source_file *file, size_t index, const cJSON *json) {
    const entry_state *state = &run->entries[index];
    const cw_timeline_entry *entry = state->judge.entry;
    cw_arena *arena = &run->result->arena;
    const char *description = description_of(json, entry);
    cw_test_case test = {.outcome = state->summary ? CW_CASE_FAILED : CW_CASE_PASSED,
                         .summary = state->summary,
                         .details = state->details};
    test.name = cw_arena_format(arena, "timeline[%zu]: %s", index,
                                description ? description : cw_describe_expectation(entry, arena));
    if (state->summary) {
        cw_error place = {0};
        cw_fail_within(&place, "timeline[%zu]", index);
        cw_json_locate(file->text, file->length, &place);
        test.line = place.line;
        test.column = place.column;
    }
    if (state->summary && description) {
        test.summary = cw_arena_format(arena, "%s: %s", description, state->summary);
    }
    CW_PUSH(run->result->cases, test);
}

static void conclude(test_run *run, const cw_source_file *file) {
    const cJSON *json = cw_json_member(file->json, "timeline")->child;
    for (size_t index = 0; index < run->timeline->count; index++, json = json->next) {
        if (run->timeline->entries[index].expectation || run->entries[index].summary) {
            add_case(run, file, index, json);
        }
        cw_judge_free(&run->entries[index].judge);
    }
    run->result->simulated_seconds = seconds_of(run, cw_world_tick(run->world));
    for (size_t index = 0; index < run->open.count; index++) {
        cw_names_free(&run->open.items[index].seen);
    }
    CW_FREE_VECTOR(run->open);
    free(run->entries);
    cw_recent_free(&run->recent);
    cw_writer_free(&run->text);
    cw_arena_free(&run->scratch);
}

void cw_run_test(cw_service *service, cw_hosted *world, const cw_source_file *file,
                 cw_test_result *result) {
    cw_timeline *timeline = world->timeline;
    test_run run = {.world = world->world,
                    .timeline = timeline,
                    .result = result,
                    .entries = cw_allocate(timeline->count, sizeof(entry_state))};
    for (size_t index = 0; index < timeline->count; index++) {
        run.entries[index].judge =
            (cw_judge){.world = run.world, .entry = &timeline->entries[index]};
    }
    const cw_timeline_observer observer = {&run, on_expect, on_skipped};
    timeline->observer = &observer;
    int64_t last_tick = last_tick_of(timeline);
    while (cw_world_tick(run.world) <= last_tick || is_waiting(&run)) {
        cw_error never; // only a journal refuses ticks
        cw_service_tick(service, world, true, &never);
        after_tick(&run);
    }
    timeline->observer = NULL;
    conclude(&run, file);
}

bool cw_check_testable(const cw_hosted *world, cw_error *error) {
    const cw_timeline *timeline = world->timeline;
    bool expects = false;
    bool ends = false;
    for (size_t index = 0; timeline && index < timeline->count; index++) {
        const cw_timeline_entry *entry = &timeline->entries[index];
        expects |= entry->kind == CW_TIMELINE_EXPECT;
        ends |= !is_endless(entry);
    }
    if (expects && ends) {
        return true;
    }
    cw_fail(error, CW_INVALID,
            expects ? "nothing ends the test; give an entry 'until'"
                    : "there is nothing to test; add an entry with 'expect' to the timeline");
    return cw_fail_within(error, "timeline");
}
