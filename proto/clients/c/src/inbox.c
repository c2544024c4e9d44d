#include "inbox.h"

#include "changes.h"
#include "json.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct cwc_action {
    struct cwc_action *next;
    const char *run, *name, *channel; // these follow `agent`
    cwc_buffer report;
    bool numbered; // its agent's id is an integer
    bool running;  // a mark for cwc_inbox_reconcile
    char agent[];
} action;

static action **bucket_of(action **buckets, size_t count, const char *agent) {
    uint32_t hash = 2166136261U; // FNV-1a
    for (; *agent; agent++) {
        hash = (hash ^ (unsigned char)*agent) * 16777619U;
    }
    return &buckets[hash % count];
}

// The pointer to the agent's open action with that token, or NULL.
static action **find_run(const cwc_inbox *inbox, const char *agent, const char *run) {
    action **place = inbox->buckets ? bucket_of(inbox->buckets, inbox->bucket_count, agent) : NULL;
    while (place && *place &&
           (strcmp((*place)->agent, agent) != 0 || strcmp((*place)->run, run) != 0)) {
        place = &(*place)->next;
    }
    return place && *place ? place : NULL;
}

static bool is_busy(const cwc_inbox *inbox, const char *agent, const char *channel) {
    action *open = inbox->buckets ? *bucket_of(inbox->buckets, inbox->bucket_count, agent) : NULL;
    while (open && (strcmp(open->agent, agent) != 0 || strcmp(open->channel, channel) != 0)) {
        open = open->next;
    }
    return open != NULL;
}

static void insert(action **buckets, size_t count, action *open) {
    action **bucket = bucket_of(buckets, count, open->agent);
    open->next = *bucket;
    *bucket = open;
}

static bool grow(cwc_inbox *inbox) {
    size_t count = 2 * inbox->bucket_count + 63;
    action **buckets = calloc(count, sizeof *buckets);
    if (!buckets) {
        return false;
    }
    for (size_t index = 0; index < inbox->bucket_count; index++) {
        while (inbox->buckets[index]) {
            action *moved = inbox->buckets[index];
            inbox->buckets[index] = moved->next;
            insert(buckets, count, moved);
        }
    }
    free((void *)inbox->buckets);
    inbox->buckets = buckets;
    inbox->bucket_count = count;
    return true;
}

static bool is_number(const clockwork_json *id) {
    return clockwork_json_kind_of(id) == CLOCKWORK_JSON_NUMBER;
}

static bool open_action(cwc_inbox *inbox, const clockwork_event *start) {
    if (inbox->open_count == inbox->bucket_count && !grow(inbox)) {
        return false;
    }
    size_t agent = strlen(start->agent) + 1;
    size_t run = strlen(start->run) + 1;
    size_t name = strlen(start->action) + 1;
    const char *channel = cwc_text_of(start->json, "channel");
    action *open = calloc(1, sizeof *open + agent + run + name + strlen(channel) + 1);
    if (!open) {
        return false;
    }
    memcpy(open->agent, start->agent, agent);
    open->run = memcpy(open->agent + agent, start->run, run);
    open->name = memcpy(open->agent + agent + run, start->action, name);
    open->channel = memcpy(open->agent + agent + run + name, channel, strlen(channel) + 1);
    open->numbered = is_number(clockwork_json_get(start->json, "agent"));
    insert(inbox->buckets, inbox->bucket_count, open);
    inbox->open_count++;
    return true;
}

static void close_action(cwc_inbox *inbox, action **place) {
    action *ended = *place;
    *place = ended->next;
    inbox->open_count--;
    cwc_buffer_free(&ended->report);
    free(ended);
}

static clockwork_event read_event(const clockwork_json *json) {
    const clockwork_json *position = clockwork_json_get(json, "position");
    clockwork_event event = {.type = cwc_text_of(json, "type"),
                             .agent = cwc_text_of(json, "agent"),
                             .action = cwc_text_of(json, "action"),
                             .run = cwc_text_of(json, "run"),
                             .target = cwc_text_of(json, "target"),
                             .result = cwc_text_of(json, "result"),
                             .tick = cwc_integer_of(json, "tick"),
                             .has_position = clockwork_json_count(position) == 3,
                             .json = json};
    for (size_t axis = 0; axis < 3; axis++) {
        event.position[axis] = (float)clockwork_json_number(clockwork_json_at(position, axis));
    }
    return event;
}

// The tick after an attach can repeat what `running` said, which is left out here.
static bool add_event(cwc_inbox *inbox, const clockwork_json *json) {
    clockwork_event event = read_event(json);
    if (!cwc_reserve(&inbox->events, sizeof event)) {
        return cwc_commit(&inbox->events, inbox->events.length);
    }
    if (strcmp(event.type, "action.start") == 0) {
        if (is_busy(inbox, event.agent, cwc_text_of(json, "channel"))) {
            return true;
        }
        if (!open_action(inbox, &event)) {
            return false;
        }
    } else if (strcmp(event.type, "action.end") == 0) {
        action **place = find_run(inbox, event.agent, event.run);
        if (!place) {
            return true;
        }
        close_action(inbox, place);
    }
    cwc_append(&inbox->events, &event, sizeof event);
    return true;
}

bool cwc_inbox_add(cwc_inbox *inbox, const clockwork_json *events) {
    const clockwork_json *event = clockwork_json_at(events, 0);
    while (event && add_event(inbox, event)) {
        event = clockwork_json_next(event);
    }
    return !event;
}

bool cwc_inbox_keep(cwc_inbox *inbox, clockwork_json *message) {
    cwc_append(&inbox->messages, (const void *)&message, sizeof message);
    if (!cwc_commit(&inbox->messages, inbox->messages.length)) {
        free(message);
        return false;
    }
    return true;
}

// Adds to a list of the client's own events, and leaves the object open.
static void begin_event(cwc_buffer *list, const char *type, long long tick, const char *agent,
                        bool numbered) {
    cwc_write(list, "%s{\"type\":\"%s\",\"tick\":%lld,", list->length ? "," : "[", type, tick);
    cwc_write(list, numbered ? "\"agent\":%s" : "\"agent\":\"%s\"", agent);
}

static clockwork_json *end_list(cwc_buffer *list) {
    cwc_write(list, list->length ? "]" : "[]");
    clockwork_json *events = list->failed ? NULL : cwc_parse(list->bytes, list->length);
    cwc_buffer_free(list);
    return events;
}

static void begin_action_event(cwc_buffer *list, const char *type, long long tick,
                               const action *open) {
    begin_event(list, type, tick, open->agent, open->numbered);
    if (*open->channel) {
        cwc_write(list, ",\"channel\":\"%s\"", open->channel);
    }
    cwc_write(list, ",\"action\":\"%s\",\"run\":\"%s\"", open->name, open->run);
}

// A position that an action aims at may have moved during a gap.
static void add_update(cwc_buffer *list, long long tick, const action *open,
                       const clockwork_json *start) {
    const clockwork_json *position = clockwork_json_get(start, "position");
    if (clockwork_json_count(position) == 3 && !*cwc_text_of(start, "target")) {
        begin_action_event(list, "action.update", tick, open);
        cwc_write(list, ",\"position\":[%g,%g,%g]}",
                  clockwork_json_number(clockwork_json_at(position, 0)),
                  clockwork_json_number(clockwork_json_at(position, 1)),
                  clockwork_json_number(clockwork_json_at(position, 2)));
    }
}

bool cwc_inbox_reconcile(cwc_inbox *inbox, const clockwork_json *running, long long tick) {
    cwc_buffer list = {0};
    for (const clockwork_json *start = clockwork_json_at(running, 0); start;
         start = clockwork_json_next(start)) {
        action **place = find_run(inbox, cwc_text_of(start, "agent"), cwc_text_of(start, "run"));
        if (place) {
            (*place)->running = true;
            add_update(&list, tick, *place, start);
        }
    }
    for (size_t index = 0; index < inbox->bucket_count; index++) {
        for (action *open = inbox->buckets[index]; open; open = open->next) {
            if (!open->running) {
                begin_action_event(&list, "action.end", tick, open);
                cwc_write(&list, ",\"result\":\"unknown\"}");
            }
            open->running = false;
        }
    }
    clockwork_json *ends = end_list(&list);
    return ends && cwc_inbox_keep(inbox, ends) && cwc_inbox_add(inbox, ends) &&
           cwc_inbox_add(inbox, running);
}

bool cwc_inbox_repeat_reports(const cwc_inbox *inbox, cwc_buffer *reports) {
    size_t reported = reports->length;
    for (size_t index = 0; index < inbox->bucket_count; index++) {
        for (const action *open = inbox->buckets[index]; open; open = open->next) {
            cwc_append(reports, open->report.bytes, open->report.length);
        }
    }
    return cwc_commit(reports, reported);
}

bool cwc_inbox_set_missing(cwc_inbox *inbox, const clockwork_json *ids, long long tick,
                           const cwc_buffer *writes) {
    cwc_buffer list = {0};
    for (const clockwork_json *id = clockwork_json_at(ids, 0); id; id = clockwork_json_next(id)) {
        if (!cwc_changes_spawn(writes, clockwork_json_text(id))) {
            begin_event(&list, "agent.missing", tick, clockwork_json_text(id), is_number(id));
            cwc_write(&list, "}");
        }
    }
    free(inbox->missing);
    inbox->missing = end_list(&list);
    return inbox->missing != NULL;
}

bool cwc_inbox_report(cwc_inbox *inbox, const char *agent, const char *run, const char *result,
                      const char *facts, cwc_buffer *reports) {
    action **place = find_run(inbox, agent, run);
    if (!place || (*place)->report.length) {
        return true;
    }
    cwc_buffer *report = &(*place)->report;
    cwc_append_field(report, CWC_REPORT);
    cwc_write(report, "\"agent\":\"%s\",\"run\":\"%s\",\"result\":\"%s\"", agent, run, result);
    cwc_append_field(report, "");
    cwc_append_field(report, facts);
    if (!cwc_commit(report, 0)) {
        return false;
    }
    cwc_append(reports, report->bytes, report->length);
    if (!cwc_commit(reports, reports->length)) {
        report->length = 0;
    }
    return report->length > 0;
}

void cwc_inbox_release(cwc_inbox *inbox) {
    inbox->whole_events = inbox->events.length;
    inbox->whole_messages = inbox->messages.length;
}

static void free_messages(cwc_buffer *messages) {
    for (size_t index = 0; index < messages->length / sizeof(clockwork_json *); index++) {
        free(((clockwork_json **)(void *)messages->bytes)[index]);
    }
    messages->length = 0;
}

bool cwc_inbox_take(cwc_inbox *inbox, clockwork_events *events) {
    cwc_buffer *taken = &inbox->taken_events;
    free_messages(&inbox->taken_messages);
    taken->length = 0;
    for (const clockwork_json *json = clockwork_json_at(inbox->missing, 0); json;
         json = clockwork_json_next(json)) {
        clockwork_event event = read_event(json);
        cwc_append(taken, &event, sizeof event);
    }
    cwc_append(taken, inbox->events.bytes, inbox->whole_events);
    cwc_append(&inbox->taken_messages, inbox->messages.bytes, inbox->whole_messages);
    cwc_append(&inbox->taken_messages, (const void *)&inbox->missing, sizeof inbox->missing);
    bool copied = cwc_commit(taken, 0);
    if (!cwc_commit(&inbox->taken_messages, 0) || !copied) {
        inbox->taken_messages.length = 0;
        return false;
    }
    cwc_erase_front(&inbox->events, inbox->whole_events);
    cwc_erase_front(&inbox->messages, inbox->whole_messages);
    inbox->whole_events = inbox->whole_messages = 0;
    inbox->missing = NULL;
    events->items = (const clockwork_event *)(void *)taken->bytes;
    events->count = taken->length / sizeof *events->items;
    return true;
}

void cwc_inbox_clear(cwc_inbox *inbox) {
    for (size_t index = 0; index < inbox->bucket_count; index++) {
        while (inbox->buckets[index]) {
            close_action(inbox, &inbox->buckets[index]);
        }
    }
    free((void *)inbox->buckets);
    free(inbox->missing);
    free_messages(&inbox->messages);
    cwc_buffer_free(&inbox->events);
    cwc_buffer_free(&inbox->messages);
    *inbox =
        (cwc_inbox){.taken_events = inbox->taken_events, .taken_messages = inbox->taken_messages};
}

void cwc_inbox_free(cwc_inbox *inbox) {
    cwc_inbox_clear(inbox);
    free_messages(&inbox->taken_messages);
    cwc_buffer_free(&inbox->taken_events);
    cwc_buffer_free(&inbox->taken_messages);
}
