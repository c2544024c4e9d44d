#include "server/report/outcomes.h"

#include "server/os/files.h"
#include "server/os/log.h"
#include "server/page/page.h"
#include "json/read.h"
#include "json/tree.h"

#include <inttypes.h>

enum { MEASURES = 7 };
static const char *const measure_names[MEASURES] = {"mean", "min", "p50", "p90",
                                                    "p95",  "p99", "max"};

static double measure(const cw_field_stats *field, size_t index) {
    const double values[MEASURES] = {field->mean,
                                     field->min,
                                     cw_field_percentile(field, 50),
                                     cw_field_percentile(field, 90),
                                     cw_field_percentile(field, 95),
                                     cw_field_percentile(field, 99),
                                     field->max};
    return values[index];
}

static void put_event(cw_writer *writer, const cw_emitted_event *event) {
    cw_put_integer(writer, "count", (int64_t)event->count);
    cw_put_object(writer, "fields");
    for (size_t index = 0; index < event->fields.count; index++) {
        cw_put_object(writer, event->names.items[index]);
        cw_put_integer(writer, "count", (int64_t)event->fields.items[index].count);
        for (size_t which = 0; which < MEASURES; which++) {
            cw_put_number(writer, measure_names[which],
                          measure(&event->fields.items[index], which));
        }
        cw_write_end_object(writer);
    }
    cw_write_end_object(writer);
}

void cw_put_outcomes(cw_writer *writer, const cJSON *facts, const cw_emit_stats *emits) {
    cw_write_key(writer, "world_facts");
    cw_write_tree(writer, facts);
    cw_put_object(writer, "emits");
    for (size_t index = 0; index < emits->events.count; index++) {
        cw_put_object(writer, emits->names.items[index]);
        put_event(writer, &emits->events.items[index]);
        cw_write_end_object(writer);
    }
    cw_write_end_object(writer);
}

static const char *value_text(cw_arena *arena, const cJSON *value) {
    cw_writer json = {0};
    cw_write_tree(&json, value);
    const char *text = cw_arena_text(arena, json.bytes, json.length);
    cw_writer_free(&json);
    return text;
}

static void write_event_text(cw_writer *text, const char *name, const cw_emitted_event *event) {
    CW_WRITE_LITERAL(text, "emit      ");
    cw_write_printable(text, name);
    cw_write_format(text, ": %" PRIu64 "\n", event->count);
    for (size_t index = 0; index < event->fields.count; index++) {
        CW_WRITE_LITERAL(text, "            ");
        cw_write_printable(text, event->names.items[index]);
        for (size_t which = 0; which < MEASURES; which++) {
            cw_write_format(text, "%s %s %.6g", which ? "," : ":", measure_names[which],
                            measure(&event->fields.items[index], which));
        }
        CW_WRITE_LITERAL(text, "\n");
    }
}

void cw_write_outcomes_text(cw_writer *text, const cJSON *facts, const cw_emit_stats *emits) {
    cw_arena arena = {0};
    for (const cJSON *fact = facts->child; fact; fact = fact->next) {
        cw_write_printable(text, cw_arena_format(&arena, "world     %s = %s", fact->string,
                                                 value_text(&arena, fact)));
        CW_WRITE_LITERAL(text, "\n");
    }
    for (size_t index = 0; index < emits->events.count; index++) {
        write_event_text(text, emits->names.items[index], &emits->events.items[index]);
    }
    cw_arena_free(&arena);
}

static void write_facts_section(cw_writer *page, const cJSON *facts, cw_arena *arena) {
    size_t count = cw_json_count(facts);
    const char **cells = CW_NEW(arena, const char *, 2 * (count + 1));
    cells[0] = "Fact";
    cells[1] = "At the end";
    const char **row = cells + 2;
    for (const cJSON *fact = facts->child; fact; fact = fact->next, row += 2) {
        row[0] = fact->string;
        row[1] = value_text(arena, fact);
    }
    cw_page_begin_section(page, "World facts", NULL);
    cw_page_table(page, cells, count + 1, 2, 1);
    cw_page_end_section(page);
}

enum { EMIT_COLUMNS = 3 + MEASURES };
typedef CW_VECTOR(const char *) table_cells;

// `field` is NULL for the row of the event itself.
static void add_row(table_cells *cells, const char *event, const char *name, uint64_t count,
                    const cw_field_stats *field, cw_arena *arena) {
    CW_PUSH(*cells, event);
    CW_PUSH(*cells, name);
    CW_PUSH(*cells, cw_figure(arena, (double)count));
    for (size_t which = 0; which < MEASURES; which++) {
        CW_PUSH(*cells, field ? cw_figure(arena, measure(field, which)) : NULL);
    }
}

static void write_emits_section(cw_writer *page, const cw_emit_stats *emits, cw_arena *arena) {
    table_cells cells = {0};
    for (size_t column = 0; column < EMIT_COLUMNS; column++) {
        CW_PUSH(cells, column < 3 ? CW_KEYS("Event", "Field", "Count")[column]
                                  : measure_names[column - 3]);
    }
    for (size_t index = 0; index < emits->events.count; index++) {
        const cw_emitted_event *event = &emits->events.items[index];
        if (!event->fields.count) {
            add_row(&cells, emits->names.items[index], NULL, event->count, NULL, arena);
        }
        for (size_t number = 0; number < event->fields.count; number++) {
            const cw_field_stats *field = &event->fields.items[number];
            add_row(&cells, emits->names.items[index], event->names.items[number], field->count,
                    field, arena);
        }
    }
    cw_page_begin_section(page, "Emitted events", NULL);
    cw_page_table(page, cells.items, cells.count / EMIT_COLUMNS, EMIT_COLUMNS, 2);
    cw_page_end_section(page);
    CW_FREE_VECTOR(cells);
}

void cw_write_outcomes_sections(cw_writer *page, const cJSON *facts, const cw_emit_stats *emits) {
    cw_arena arena = {0};
    if (facts->child) {
        write_facts_section(page, facts, &arena);
    }
    if (emits->events.count) {
        write_emits_section(page, emits, &arena);
    }
    cw_arena_free(&arena);
}
