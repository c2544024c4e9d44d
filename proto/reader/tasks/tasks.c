// The one namespace of tasks.
#include "reader/reader.h"
#include "reader/tasks/variants.h"

#include <assert.h>

#define ROW(constant, name, ...) [constant] = &cw_##name##_reader,
const cw_task_reader *const cw_task_readers[CW_TASK_KINDS] = {CW_EACH_TASK_KIND(ROW)};

static uint32_t declare_kind(cw_reader *reader, cw_task_kind kind) {
    uint32_t count = 0;
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, cw_top_level(reader, cw_task_classes[kind].section)) {
        uint32_t taken = cw_names_find(&reader->task_section.names, json->string);
        if (taken != CW_NONE) {
            cw_refuse(reader->document, json,
                      "'%s' is already the name of %s; tasks share one namespace", json->string,
                      cw_task_kind_name(reader->tasks[taken].kind));
            continue;
        }
        cw_declare(reader, &reader->task_section, json);
        reader->tasks[reader->brain->task_count++] = (cw_task){
            .name = cw_keep_text(reader, json->string),
            .kind = kind,
            .index = count++,
            .acts = cw_task_classes[kind].acts,
        };
    }
    return count;
}

#define DECLARE(constant, name, ...) brain->name##_count = declare_kind(reader, constant);

void cw_declare_tasks(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    size_t count = 0;
    for (size_t kind = 0; kind < CW_TASK_KINDS; kind++) {
        const cJSON *section = cw_top_level(reader, cw_task_classes[kind].section);
        count += cw_json_count(section);
        if (section && count > reader->document->limits->tasks) {
            cw_refuse_over(reader->document, section, "tasks", reader->document->limits->tasks);
        }
    }
    // With room for the default planner.
    brain->tasks = reader->tasks = CW_NEW(&brain->arena, cw_task, count + 1);
    CW_EACH_TASK_KIND(DECLARE)
    uint32_t *indexes = CW_NEW(&brain->arena, uint32_t, count);
    for (uint32_t index = 0; index < count; index++) {
        indexes[index] = index;
    }
    reader->every_index = indexes;
}

#define COMPILE(constant, kind, section, ...)                                                      \
    cw_##kind *section = CW_NEW(&brain->arena, cw_##kind, brain->kind##_count);                    \
    for (uint32_t index = 0; index < brain->kind##_count; index++, task++) {                       \
        (section)[index] = (cw_##kind){.name = reader->tasks[task].name, .task = task};            \
        cw_##kind##_reader.compile(reader, reader->task_section.entries.items[task].json,          \
                                   &(section)[index]);                                             \
    }                                                                                              \
    brain->section = section;

// Tasks were declared kind by kind, in this order.
void cw_compile_tasks(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    uint32_t task = 0;
    CW_EACH_TASK_KIND(COMPILE)
    assert(task == brain->task_count);
    cw_append_variants(reader);
}
