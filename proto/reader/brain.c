#include "reader/brain.h"

#include "reader/reader.h"
#include "json/writer.h"

#include <stdatomic.h>
#include <string.h>

const cw_brain_limits cw_default_brain_limits = {
    .facts = 16384,
    .tasks = 65536,
    .task_depth = 32,
    .includes = 63,
    .query_values = 65536,
    .json_values = 1000000,
    .event_fields = 256,
    .expression_depth = CW_DEFAULT_NESTING,
};

static void compile_sensors(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    const cJSON *section = cw_top_level(reader, "sensors");
    cw_sensor *sensors =
        CW_NEW(&brain->arena, cw_sensor, cw_json_count(section) + brain->perception.sense_count);
    brain->sensors = sensors;
    cw_compile_senses(reader, sensors);
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, section) {
        cw_place place = {.reader = reader, .flags = CW_ALLOW_RANDOM};
        sensors[brain->sensor_count++] = (cw_sensor){
            .name = cw_keep_text(reader, json->string),
            .every = cw_member_number(json, "every", 0),
            .body =
                cw_read_statements(&place, cJSON_IsArray(json) ? json : cw_json_member(json, "do")),
        };
    }
}

static void read_settings(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    const cJSON *name = cw_top_level(reader, "name");
    cw_check_name(reader->document, name, name->valuestring);
    brain->name = cw_keep_text(reader, name->valuestring);
    cw_read_think(reader);
    brain->body_radius = cw_member_number(cw_top_level(reader, "body"), "radius", 0);
}

static void declare_names(cw_reader *reader) {
    for (const char *const *text = CW_KEYS("", "done", "failed", "cancelled", "timeout"); *text;
         text++) {
        cw_add_text(reader, *text);
    }
    cw_names_add(&reader->channels, "main");
    cw_declare_facts(reader);
    cw_declare_events(reader);
    cw_declare_senses(reader);
    cw_declare_definitions(reader);
    cw_declare_queries(reader);
    cw_declare_tasks(reader);
    cw_declare_bindings(reader);
}

static void compile_code(cw_reader *reader) {
    cw_try_definitions(reader, false);
    for (uint32_t query = 0; query < reader->brain->query_count; query++) {
        cw_compile_query(reader, query);
    }
    compile_sensors(reader);
    cw_compile_tasks(reader);
    cw_try_definitions(reader, true);
}

static cw_names take_names(cw_section *section) {
    cw_names names = section->names;
    section->names = (cw_names){0};
    return names;
}

// Moves into the brain whatever has been growing in the reader.
static void seal(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    brain->texts = cw_keep_labels(reader, &reader->texts);
    brain->tags = cw_keep_labels(reader, &reader->tags);
    brain->channels = cw_keep_labels(reader, &reader->channels);
    brain->event_count = (uint32_t)reader->events.count;
    brain->events = cw_arena_copy(&brain->arena, reader->events.items,
                                  reader->events.count * sizeof *brain->events);
    brain->fact_names = take_names(&reader->fact_section);
    brain->world_fact_names = take_names(&reader->world_fact_section);
    brain->task_names = take_names(&reader->task_section);
}

static void free_reader(cw_reader *reader) {
    cw_section_free(&reader->fact_section);
    cw_section_free(&reader->world_fact_section);
    cw_section_free(&reader->pair_fact_section);
    cw_section_free(&reader->task_section);
    cw_section_free(&reader->defines);
    cw_section_free(&reader->routines);
    cw_section_free(&reader->query_section);
    cw_names_free(&reader->fields);
    cw_names_free(&reader->texts);
    cw_names_free(&reader->tags);
    cw_names_free(&reader->channels);
    cw_names_free(&reader->bindings);
    CW_FREE_VECTOR(reader->events);
    CW_FREE_VECTOR(reader->variants);
    CW_FREE_VECTOR(reader->node_sources);
}

static void keep_source(cw_reader *reader) {
    cw_writer writer = {0};
    cw_write_tree(&writer, reader->document->root);
    reader->brain->source = cw_arena_text(&reader->brain->arena, writer.bytes, writer.length);
    cw_writer_free(&writer);
}

static const cw_brain *compile_document(cw_document *document, bool warn) {
    cw_brain *brain = cw_allocate(1, sizeof *brain);
    atomic_init(&brain->references, 1);
    cw_reader reader = {.document = document, .brain = brain};
    keep_source(&reader); // while it still has its descriptions
    if (cw_document_validate(document)) {
        read_settings(&reader);
        declare_names(&reader);
        compile_code(&reader);
        cw_choose_roots(&reader);
    }
    if (document->report->errors.count) {
        cw_brain_release(brain);
        brain = NULL;
        document->report->warnings.count = 0;
    } else {
        seal(&reader);
        if (warn) {
            cw_find_warnings(&reader);
        }
    }
    free_reader(&reader);
    return brain;
}

static const cw_brain *compile(const cJSON *json, const cw_brain_options *options,
                               cw_brain_report *report, bool thorough) {
    options = options ? options : &(const cw_brain_options){0};
    cw_document document = {
        .limits = options->limits ? options->limits : &cw_default_brain_limits,
        .report = report,
        .most_errors = thorough ? CW_MOST_FINDINGS : 1,
    };
    const cw_brain *brain =
        cw_document_merge(&document, json, options) ? compile_document(&document, thorough) : NULL;
    cw_arena_free(&document.arena);
    return brain;
}

const cw_brain *cw_brain_check(const cJSON *json, const cw_brain_options *options,
                               cw_brain_report *report) {
    report->errors.count = report->warnings.count = 0;
    return compile(json, options, report, true);
}

const cw_brain *cw_brain_compile(const cJSON *json, const cw_brain_options *options,
                                 cw_error *error) {
    cw_brain_report report = {0};
    const cw_brain *brain = compile(json, options, &report, false);
    if (report.errors.count) {
        const cw_finding *first = &report.errors.items[0];
        *error = first->error;
        if (first->included[0]) {
            cw_fail(error, error->code, "in the included brain '%s', at %s: %s", first->included,
                    error->path, error->message);
            cw_fail_within(error, "include");
        }
    }
    cw_brain_report_free(&report);
    return brain;
}

const cw_brain *cw_brain_compile_text(const char *text, const cw_brain_options *options,
                                      cw_error *error) {
    cw_arena arena = {0};
    size_t length = strlen(text);
    const cJSON *json = cw_json_parse(&arena, text, length, (cw_json_options){.file = true}, error);
    const cw_brain *brain = json ? cw_brain_compile(json, options, error) : NULL;
    if (json && !brain) {
        cw_json_locate(text, length, error);
    }
    cw_arena_free(&arena);
    return brain;
}
