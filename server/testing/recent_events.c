#include "server/testing/recent_events.h"

#include "server/os/log.h"
#include "world/api/agents.h"
#include "world/api/inspect.h"
#include "json/read.h"

void cw_recent_add(cw_recent_events *recent, const char *id, const char *event) {
    uint32_t index = cw_names_add(&recent->ids, id);
    if (index == recent->rings.count) {
        CW_PUSH(recent->rings, (cw_event_ring){0});
    }
    cw_event_ring *ring = &recent->rings.items[index];
    char **slot = &ring->events[ring->count++ % CW_RECENT_EVENTS];
    free(*slot);
    *slot = cw_copy_text(event);
}

// Empties the line.
static void write_line(cw_writer *text, const cw_world *world, int64_t tick, cw_writer *line) {
    cw_write_format(text, "  %8.2f s  ", (double)tick / cw_world_get_settings(world)->tick_rate);
    cw_write_printable(text, cw_writer_text(line));
    CW_WRITE_LITERAL(text, "\n");
    cw_writer_free(line);
}

static int64_t tick_of(const cJSON *event) {
    return (int64_t)cw_json_member(event, "tick")->valuedouble;
}

// As in "action.end chop, result failed". An event's first field, after `agent`, is its subject.
static void write_event(cw_writer *text, const cw_world *world, const cJSON *event) {
    const cJSON *subject = cw_json_member(event, "agent")->next;
    cw_writer line = {0};
    cw_writer value = {0};
    cw_write_format(&line, "%s", cw_json_member(event, "type")->valuestring);
    for (const cJSON *field = subject; field; field = field->next) {
        if (strcmp(field->string, "run") == 0) {
            continue;
        }
        value.length = 0;
        cw_write_tree(&value, field);
        if (field != subject) {
            cw_write_format(&line, ", %s", field->string);
        }
        cw_write_format(&line, " %s",
                        cJSON_IsString(field) ? field->valuestring : cw_writer_text(&value));
    }
    cw_writer_free(&value);
    write_line(text, world, tick_of(event), &line);
}

typedef struct {
    const cw_history_report *entries;
    uint32_t count, next;
    int64_t from; // the first tick to show
} history_cursor;

static void write_choices(cw_writer *text, const cw_world *world, history_cursor *history,
                          int64_t through) {
    for (; history->next < history->count && history->entries[history->next].tick <= through;
         history->next++) {
        const cw_history_report *entry = &history->entries[history->next];
        if (entry->kind == CW_HISTORY_CHOICE && entry->tick >= history->from) {
            cw_writer line = {0};
            cw_write_format(&line, "choice %s, option %s", entry->task,
                            entry->to ? entry->to : "null");
            write_line(text, world, entry->tick, &line);
        }
    }
}

void cw_write_recent(cw_writer *text, const cw_recent_events *recent, const cw_world *world,
                     const char *id, cw_arena *arena) {
    uint32_t index = cw_names_find(&recent->ids, id);
    cw_event_ring ring = index == CW_NONE ? (cw_event_ring){0} : recent->rings.items[index];
    cw_handle agent = cw_agent_find(world, (cw_id){.text = id});
    history_cursor history = {0};
    history.entries = agent ? cw_agent_history(world, agent, arena, &history.count) : NULL;
    size_t start = text->length;
    size_t first = ring.count > CW_RECENT_EVENTS ? ring.count - CW_RECENT_EVENTS : 0;
    for (size_t number = first; number < ring.count; number++) {
        const char *json = ring.events[number % CW_RECENT_EVENTS];
        cw_error never;
        const cJSON *event = cw_json_parse(arena, json, strlen(json), (cw_json_options){0}, &never);
        history.from = first && number == first ? tick_of(event) : history.from;
        write_choices(text, world, &history, tick_of(event));
        write_event(text, world, event);
    }
    write_choices(text, world, &history, INT64_MAX);
    if (text->length == start) {
        CW_WRITE_LITERAL(text, "      nothing has happened\n");
    }
}

void cw_recent_free(cw_recent_events *recent) {
    for (size_t index = 0; index < recent->rings.count; index++) {
        for (size_t slot = 0; slot < CW_RECENT_EVENTS; slot++) {
            free(recent->rings.items[index].events[slot]);
        }
    }
    CW_FREE_VECTOR(recent->rings);
    cw_names_free(&recent->ids);
}
