#include "json/tree.h"

#include "json/read.h"

#include <string.h>

cJSON *cw_json_new(cw_arena *arena, int type) {
    cJSON *node = CW_NEW(arena, cJSON, 1);
    node->type = type;
    node->valuestring = type == cJSON_String ? cw_arena_text(arena, "", 0) : NULL;
    return node;
}

cJSON *cw_json_new_number(cw_arena *arena, double number) {
    cJSON *node = cw_json_new(arena, cJSON_Number);
    node->valuedouble = number;
    return node;
}

static char *copy_text(cw_arena *arena, const char *text) {
    return cw_arena_text(arena, text, strlen(text));
}

cJSON *cw_json_new_text(cw_arena *arena, const char *text) {
    cJSON *node = CW_NEW(arena, cJSON, 1);
    node->type = cJSON_String;
    node->valuestring = copy_text(arena, text);
    return node;
}

cJSON *cw_json_copy(cw_arena *arena, const cJSON *value) {
    if (cJSON_IsString(value)) {
        return cw_json_new_text(arena, value->valuestring);
    }
    if (cJSON_IsNumber(value)) {
        return cw_json_new_number(arena, value->valuedouble);
    }
    cJSON *copy = cw_json_new(arena, value->type & 0xFF);
    for (const cJSON *child = value->child; child; child = child->next) {
        const char *key = cJSON_IsObject(value) ? copy_text(arena, child->string) : NULL;
        cw_json_insert(copy, NULL, key, cw_json_copy(arena, child));
    }
    return copy;
}

// As in cJSON, the first child's `prev` is the last.
void cw_json_insert(cJSON *container, cJSON *next, const char *key, cJSON *value) {
    cJSON *first = container->child;
    cJSON *head = first ? first : value;
    cJSON *follower = next ? next : head;
    value->string = (char *)key;
    value->next = next;
    value->prev = follower->prev;
    follower->prev = value;
    if (next == first) {
        container->child = value;
    } else {
        value->prev->next = value;
    }
}

void cw_json_detach(cJSON *container, cJSON *value) {
    (value->next ? value->next : container->child)->prev = value->prev;
    if (value == container->child) {
        container->child = value->next;
    } else {
        value->prev->next = value->next;
    }
    value->next = value->prev = NULL;
}

static int compare_members(const void *left, const void *right) {
    return strcmp((*(const cJSON *const *)left)->string, (*(const cJSON *const *)right)->string);
}

// In order, or by key for an object. The caller frees the array.
static const cJSON **list_children(const cJSON *container, size_t count) {
    const cJSON **children = cw_allocate(count, sizeof *children);
    size_t filled = 0;
    for (const cJSON *child = container->child; child; child = child->next) {
        children[filled++] = child;
    }
    if (cJSON_IsObject(container)) {
        qsort((void *)children, count, sizeof *children, compare_members);
    }
    return children;
}

bool cw_json_equal(const cJSON *left, const cJSON *right) {
    size_t count = cw_json_count(left);
    if ((left->type & 0xFF) != (right->type & 0xFF) || count != cw_json_count(right)) {
        return false;
    }
    if (!count) {
        return cJSON_IsString(left)
                   ? !strcmp(left->valuestring, right->valuestring)
                   : !cJSON_IsNumber(left) || left->valuedouble == right->valuedouble;
    }
    const cJSON **lefts = list_children(left, count);
    const cJSON **rights = list_children(right, count);
    bool equal = true;
    for (size_t i = 0; equal && i < count; i++) {
        equal = (cJSON_IsArray(left) || !compare_members(&lefts[i], &rights[i])) &&
                cw_json_equal(lefts[i], rights[i]);
    }
    free((void *)lefts);
    free((void *)rights);
    return equal;
}

uint32_t cw_json_depth(const cJSON *value) {
    uint32_t deepest = 0;
    for (const cJSON *child = value->child; child; child = child->next) {
        uint32_t depth = cw_json_depth(child);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + (cJSON_IsArray(value) || cJSON_IsObject(value));
}
