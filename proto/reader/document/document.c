#include "reader/document/document.h"

#include "json/tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_COMPARED = 100000 };
enum { MESSAGE_ROOM = 1024 }; // more than a cw_error holds, which cuts between characters

static char *copy_text(cw_arena *arena, const char *text) {
    return text ? cw_arena_text(arena, text, strlen(text)) : NULL;
}

static cw_node *adopt(cw_document *document, const cJSON *json, const char *included) {
    if (++document->values > document->limits->json_values) {
        return NULL;
    }
    cw_node *node = CW_NEW(&document->arena, cw_node, 1);
    node->json.type = json->type & 0xFF;
    node->json.valuedouble = json->valuedouble;
    node->json.valuestring = json->valuestring;
    node->included = included;
    uint32_t index = 0;
    for (const cJSON *item = json->child; item; item = item->next) {
        cw_node *child = adopt(document, item, included);
        if (!child) {
            return NULL;
        }
        child->parent = &node->json;
        child->index = index++;
        cw_json_insert(&node->json, NULL, cJSON_IsObject(json) ? item->string : NULL, &child->json);
    }
    return node;
}

cJSON *cw_document_adopt(cw_document *document, const cJSON *json, const char *included) {
    cw_node *node = adopt(document, json, copy_text(&document->arena, included));
    if (!node) {
        cw_refuse_over(document, NULL, "JSON values", document->limits->json_values);
        return NULL;
    }
    return &node->json;
}

static cw_finding locate(const cJSON *at, const cw_error *error) {
    cw_finding finding = {.error = *error};
    finding.error.line = finding.error.column = 0;
    if (at && cw_node_of(at)->included) {
        snprintf(finding.included, sizeof finding.included, "%s", cw_node_of(at)->included);
    }
    for (; at && cw_node_of(at)->parent; at = cw_node_of(at)->parent) {
        if (cJSON_IsArray(cw_node_of(at)->parent)) {
            cw_fail_within(&finding.error, "[%u]", cw_node_of(at)->index);
        } else {
            cw_fail_within(&finding.error, "%s", at->string);
        }
    }
    return finding;
}

static bool is_repeat(const cw_findings *findings, const cw_finding *finding) {
    for (size_t index = 0; index < findings->count; index++) {
        const cw_error *earlier = &findings->items[index].error;
        if (strcmp(earlier->path, finding->error.path) == 0 &&
            strcmp(earlier->message, finding->error.message) == 0) {
            return true;
        }
    }
    return false;
}

bool cw_refuse_with(cw_document *document, const cJSON *at, const cw_error *error) {
    if (!cw_document_full(document)) {
        cw_finding finding = locate(at, error);
        if (!is_repeat(&document->report->errors, &finding)) {
            CW_PUSH(document->report->errors, finding);
        }
    }
    return false;
}

static cw_error describe(const char *format, va_list arguments) {
    char message[MESSAGE_ROOM];
    vsnprintf(message, sizeof message, format, arguments);
    cw_error error;
    cw_fail(&error, CW_INVALID, "%s", message);
    return error;
}

bool cw_refuse(cw_document *document, const cJSON *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    cw_error error = describe(format, arguments);
    va_end(arguments);
    return cw_refuse_with(document, at, &error);
}

void cw_document_compare(cw_document *document, size_t names) {
    document->compared += names;
    if (document->compared > MOST_COMPARED && !cw_document_full(document)) {
        document->most_errors = document->report->errors.count + 1;
    }
}

bool cw_refuse_unknown(cw_document *document, const cJSON *at, const char *what, const char *name,
                       const cw_names *known) {
    if (cw_document_full(document)) {
        return false; // spares the search
    }
    cw_document_compare(document, known->count);
    const char *nearest = cw_names_nearest(known, name);
    if (nearest && strcasecmp(nearest, name) == 0) {
        return cw_refuse(document, at, "unknown %s '%s'; did you mean '%s'? Letter case matters",
                         what, name, nearest);
    }
    cw_error error;
    cw_fail_unknown(&error, CW_INVALID, what, name, nearest);
    return cw_refuse_with(document, at, &error);
}

bool cw_refuse_over(cw_document *document, const cJSON *at, const char *what, uint32_t limit) {
    cw_error error;
    cw_fail(&error, CW_OVER_LIMIT, "too many %s: the limit is %u", what, limit);
    return cw_refuse_with(document, at, &error);
}

bool cw_check_name(cw_document *document, const cJSON *at, const char *name) {
    if (!*name) {
        return cw_refuse(document, at, "a name cannot be empty");
    }
    if (strlen(name) > CW_LONGEST_NAME) {
        return cw_refuse_over(document, at, "bytes in a name", CW_LONGEST_NAME);
    }
    for (; *name; name++) {
        if ((unsigned char)*name < ' ' || *name == 0x7F) {
            return cw_refuse(document, at, "a name cannot hold a control character");
        }
    }
    return true;
}

void cw_warn(cw_document *document, const cJSON *at, const char *format, ...) {
    if (document->report->warnings.count >= CW_MOST_FINDINGS) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    cw_error error = describe(format, arguments);
    va_end(arguments);
    CW_PUSH(document->report->warnings, locate(at, &error));
}

void cw_brain_report_free(cw_brain_report *report) {
    CW_FREE_VECTOR(report->errors);
    CW_FREE_VECTOR(report->warnings);
}

double cw_member_number(const cJSON *object, const char *key, double absent) {
    const cJSON *member = cw_json_member(object, key);
    return cJSON_IsNumber(member) ? member->valuedouble : absent;
}

bool cw_member_bool(const cJSON *object, const char *key, bool absent) {
    const cJSON *member = cw_json_member(object, key);
    return cJSON_IsBool(member) ? cJSON_IsTrue(member) : absent;
}

const char *cw_member_text(const cJSON *object, const char *key) {
    const cJSON *member = cw_json_member(object, key);
    return cJSON_IsString(member) ? member->valuestring : NULL;
}

uint32_t cw_member_choice(const cJSON *object, const char *key, const char *const *choices) {
    const char *text = cw_member_text(object, key);
    for (uint32_t index = 0; text && choices[index]; index++) {
        if (strcmp(choices[index], text) == 0) {
            return index;
        }
    }
    return 0;
}
