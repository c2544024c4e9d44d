#include "server/testing/findings.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "world/api/agents.h"
#include "json/read.h"

#include <ctype.h>

static const char *json_text(const cJSON *json, cw_arena *arena) {
    cw_writer text = {0};
    cw_write_tree(&text, json);
    const char *copy = cw_arena_text(arena, text.bytes, text.length);
    cw_writer_free(&text);
    return copy;
}

const char *cw_describe_expectation(const cw_timeline_entry *entry, cw_arena *arena) {
    const char *text = "";
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, entry->body) {
        if (strcmp(member->string, "description") != 0) {
            text = cw_arena_format(arena, "%s%s%s %s", text, *text ? ", " : "", member->string,
                                   json_text(member, arena));
        }
    }
    return text;
}

typedef struct {
    cw_writer *text;
    cw_world *world;
    cw_handle agent; // or 0
    cw_arena *arena;
    cw_names shown; // facts
} finder;

static void write_line(const finder *find, const char *line) {
    CW_WRITE_LITERAL(find->text, "      ");
    cw_write_printable(find->text, line);
    CW_WRITE_LITERAL(find->text, "\n");
}

// `label` is as an expression spells it. Does nothing if that is no fact.
static void show_fact(finder *find, const char *label) {
    const char *dot = strchr(label, '.');
    bool of_world = strncmp(label, "world.", strlen("world.")) == 0;
    const char *name = of_world || strncmp(label, "self.", strlen("self.")) == 0 ? dot + 1 : label;
    name = cw_arena_text(find->arena, name, strcspn(name, "."));
    const cJSON *value = cw_fact_json(find->world, of_world ? 0 : find->agent, name, find->arena);
    label = cw_arena_format(find->arena, "%s%s", of_world ? "world." : "", name);
    if (value && cw_names_find(&find->shown, label) == CW_NONE) {
        cw_names_add(&find->shown, label);
        write_line(find,
                   cw_arena_format(find->arena, "%s = %s", label, json_text(value, find->arena)));
    }
}

static bool is_in_name(char next) {
    return isalnum((unsigned char)next) || next == '_' || next == '.' || (next & 0x80);
}

static void show_facts_in(finder *find, const char *expression) {
    while (expression && *expression) {
        size_t length = 0;
        while (is_in_name(expression[length])) {
            length++;
        }
        if (length) {
            const char *word = cw_arena_text(find->arena, expression, length);
            show_fact(find, strncmp(word, "distance", strlen("distance")) == 0 ? "position" : word);
        }
        expression += length ? length : 1;
    }
}

static void show_activities(const finder *find, cw_activity_kind kind, bool even_none) {
    cw_activities doing = cw_agent_activities(find->world, find->agent, kind, find->arena);
    const char *line = cw_activity_names[kind];
    for (size_t index = 0; index < doing.count; index++) {
        const char *owner = doing.items[index].owner;
        line = cw_arena_format(find->arena, "%s%s %s%s%s", line, index ? "," : "",
                               owner ? owner : "", owner ? "." : "", doing.items[index].name);
    }
    if (doing.count || even_none) {
        write_line(find, doing.count ? line : cw_arena_format(find->arena, "no %s", line));
    }
}

static void show_agent(finder *find, const cw_expectation *expected) {
    const cJSON *fact = NULL;
    cJSON_ArrayForEach (fact, expected->facts) {
        show_fact(find, fact->string);
    }
    for (cw_activity_kind kind = 0; kind < CW_ACTIVITY_KINDS; kind++) {
        show_activities(find, kind, kind == CW_DOING_ACTION || expected->activities[kind]);
    }
}

static void write_heading(cw_writer *text, const cw_judge *judge, cw_verdict verdict) {
    const cw_expectation *expected = judge->entry->expectation;
    cw_write_format(text, "  found at %.2f s",
                    (double)cw_world_tick(judge->world) /
                        cw_world_get_settings(judge->world)->tick_rate);
    if (expected->of_agents && verdict.chosen == 0) {
        CW_WRITE_LITERAL(text, " that there is no such agent");
    } else if (verdict.chosen > 1 || expected->count >= 0 || expected->at_least >= 0) {
        cw_write_format(text, " that %zu of %zu agents met it", verdict.meeting, verdict.chosen);
    }
    if (verdict.example) {
        CW_WRITE_LITERAL(text, ", for ");
        cw_write_printable(text, verdict.example);
    }
    CW_WRITE_LITERAL(text, "\n");
}

void cw_write_findings(cw_writer *text, const cw_judge *judge, cw_verdict verdict,
                       const cw_names *seen, cw_arena *scratch) {
    const cw_expectation *expected = judge->entry->expectation;
    finder find = {.text = text, .world = judge->world, .arena = scratch};
    write_heading(text, judge, verdict);
    if (expected->of_agents && !verdict.example) {
        return;
    }
    if (expected->event) {
        bool came = verdict.example && cw_names_find(seen, verdict.example) != CW_NONE;
        write_line(&find, came ? "the event came" : "the event did not come");
    }
    if (expected->of_agents) {
        find.agent = cw_agent_find(judge->world, (cw_id){.text = verdict.example});
        if (!find.agent) {
            write_line(&find, "the agent does not exist");
            return;
        }
    }
    show_facts_in(&find, expected->holds);
    if (find.agent) {
        show_agent(&find, expected);
    }
    cw_names_free(&find.shown);
}

void cw_write_history(cw_writer *text, const cw_recent_events *recent, const cw_world *world,
                      const char *id, cw_arena *scratch) {
    CW_WRITE_LITERAL(text, "  recent history of ");
    cw_write_printable(text, id);
    CW_WRITE_LITERAL(text, "\n");
    cw_write_recent(text, recent, world, id, scratch);
}
