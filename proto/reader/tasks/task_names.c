// What the readers of all kinds of task share.
#include "reader/reader.h"

#include <string.h>

const char *cw_task_kind_name(cw_task_kind kind) {
    return cw_task_classes[kind].with_article;
}

uint32_t cw_read_task_name(cw_reader *reader, const cJSON *json) {
    if (!json) {
        return CW_NONE;
    }
    uint32_t task = cw_names_find(&reader->task_section.names, json->valuestring);
    if (task == CW_NONE) {
        cw_refuse_unknown(reader->document, json, "task", json->valuestring,
                          &reader->task_section.names);
    }
    return task;
}

cw_indexes cw_read_events(cw_reader *reader, const cJSON *names) {
    if (!names) {
        return (cw_indexes){0};
    }
    bool list = cJSON_IsArray(names);
    if (list && !names->child) {
        cw_refuse(reader->document, names, "'%s' needs at least one event%s", names->string,
                  strcmp(names->string, "on") ? "" : "; leave it out for a polled transition");
    }
    uint32_t *events = CW_NEW(&reader->brain->arena, uint32_t, list ? cw_json_count(names) : 1);
    uint32_t count = 0;
    for (const cJSON *json = list ? names->child : names; json; json = list ? json->next : NULL) {
        cw_check_name(reader->document, json, json->valuestring);
        events[count++] = cw_add_event(reader, json->valuestring);
    }
    return (cw_indexes){events, count};
}

uint32_t *cw_make_branches(cw_reader *reader, uint32_t task, uint32_t count) {
    uint32_t *branches = CW_NEW(&reader->brain->arena, uint32_t, count);
    reader->tasks[task].branches = (cw_indexes){branches, count};
    return branches;
}
