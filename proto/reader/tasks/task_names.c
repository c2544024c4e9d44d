// What the readers of all kinds of task share.
#include "reader/reader.h"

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

uint32_t *cw_make_branches(cw_reader *reader, uint32_t task, uint32_t count) {
    uint32_t *branches = CW_NEW(&reader->brain->arena, uint32_t, count);
    reader->tasks[task].branches = (cw_indexes){branches, count};
    return branches;
}
