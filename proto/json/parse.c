// The nodes are built here rather than by cJSON_Parse, which is lax, writes a global and can only
// reach an arena through process-wide hooks. Fields that cJSON leaves unused say where a node was:
// `valueint` has its offset, and a container's `valuedouble` its length.
#include "json/parse.h"

#include "json/scanner.h"

#include <limits.h>
#include <string.h>

enum { FEW_KEYS = 12, FIRST_NODES = 16, MOST_NODES = 512 };

typedef struct {
    cw_scanner scan;
    cw_arena *arena;
    cJSON *spare, *spare_end;
    size_t batch; // of nodes, last taken from the arena
    uint32_t depth, max_depth;
} parser;

static bool parse_value(parser *state, cJSON *node);

static inline cJSON *new_node(parser *state) {
    if (state->spare == state->spare_end) {
        state->batch = state->batch < MOST_NODES ? state->batch * 2 : MOST_NODES;
        state->spare = cw_arena_take(state->arena, state->batch * sizeof(cJSON));
        state->spare_end = state->spare + state->batch;
    }
    *state->spare = (cJSON){0};
    return state->spare++;
}

// As in cJSON, the first child's `prev` is the last.
static inline cJSON *new_child(parser *state, cJSON *container) {
    cJSON *node = new_node(state);
    if (container->child) {
        node->prev = container->child->prev;
        node->prev->next = node;
    } else {
        container->child = node;
    }
    container->child->prev = node;
    return node;
}

static int compare_keys(const void *left, const void *right) {
    const char *left_key = *(char *const *)left;
    const char *right_key = *(char *const *)right;
    int order = strcmp(left_key, right_key);
    return order ? order : (left_key > right_key) - (left_key < right_key);
}

// The later of two equal keys, or NULL.
static char *repeated_key(parser *state, const cJSON *object, size_t count) {
    if (count <= FEW_KEYS) {
        for (const cJSON *late = object->child; late; late = late->next) {
            for (const cJSON *early = object->child; early != late; early = early->next) {
                if (*early->string == *late->string && !strcmp(early->string, late->string)) {
                    return late->string;
                }
            }
        }
        return NULL;
    }
    char **keys = cw_arena_take(state->arena, count * sizeof *keys);
    size_t filled = 0;
    for (const cJSON *member = object->child; member; member = member->next) {
        keys[filled++] = member->string;
    }
    qsort((void *)keys, count, sizeof *keys, compare_keys);
    for (size_t i = 1; i < count; i++) {
        if (!strcmp(keys[i - 1], keys[i])) {
            return keys[i];
        }
    }
    return NULL;
}

static bool check_keys(parser *state, const cJSON *object, size_t count) {
    char *key = repeated_key(state, object, count);
    if (!key) {
        return true;
    }
    cw_error *error = state->scan.error;
    cw_fail(error, CW_INVALID, "duplicate key '%s'", key);
    cw_place_error(state->scan.source, (size_t)(key - 1 - state->scan.start), error);
    return cw_fail_within(error, "%s", key);
}

static bool parse_member(parser *state, cJSON *member) {
    cw_scanner *scan = &state->scan;
    if (*scan->at != '"') {
        return cw_scan_unexpected(scan, "a key in double quotes");
    }
    if (!cw_scan_string(scan, &member->string) || !cw_scan_space(scan)) {
        return false;
    }
    if (*scan->at != ':') {
        return cw_scan_unexpected(scan, "':' after the key");
    }
    scan->at++;
    return (cw_scan_space(scan) && parse_value(state, member)) ||
           cw_fail_within(scan->error, "%s", member->string);
}

// Stops at the next item, or at the closing bracket.
static inline bool parse_separator(cw_scanner *scan, char closing) {
    if (*scan->at != ',') {
        if (!cw_scan_space(scan)) {
            return false;
        }
        if (*scan->at != ',') {
            return *scan->at == closing ||
                   cw_scan_unexpected(scan, closing == '}' ? "',' or '}'" : "',' or ']'");
        }
    }
    scan->at++;
    return cw_scan_space(scan) && (*scan->at != closing || scan->file ||
                                   cw_scan_fail(scan, "a trailing comma is allowed only in files"));
}

static bool fail_depth(parser *state) {
    cw_scanner *scan = &state->scan;
    cw_fail(scan->error, CW_OVER_LIMIT, "the JSON is nested too deeply: the limit is %u levels",
            state->max_depth);
    cw_place_error(scan->source, (size_t)(scan->at - scan->start), scan->error);
    return false;
}

static bool parse_container(parser *state, cJSON *node) {
    cw_scanner *scan = &state->scan;
    bool object = *scan->at == '{';
    char closing = object ? '}' : ']';
    if (++state->depth > state->max_depth) {
        return fail_depth(state);
    }
    node->type = object ? cJSON_Object : cJSON_Array;
    scan->at++;
    if (!cw_scan_space(scan)) {
        return false;
    }
    size_t count = 0;
    for (; *scan->at != closing; count++) {
        cJSON *child = new_child(state, node);
        if (!(object ? parse_member(state, child) : parse_value(state, child))) {
            return !object && cw_fail_within(scan->error, "[%zu]", count);
        }
        if (!parse_separator(scan, closing)) {
            return false;
        }
    }
    scan->at++;
    state->depth--;
    node->valuedouble = (double)(scan->at - scan->start - node->valueint);
    return !object || check_keys(state, node, count);
}

static bool parse_word(cw_scanner *scan, const char *word, int type, cJSON *node) {
    size_t length = strlen(word);
    if (strncmp(scan->at, word, length) != 0) {
        return cw_scan_unexpected(scan, "a value");
    }
    scan->at += length;
    node->type = type;
    return true;
}

static inline bool parse_value(parser *state, cJSON *node) {
    cw_scanner *scan = &state->scan;
    char first = *scan->at;
    node->valueint = (int)(scan->at - scan->start);
    if ((first >= '0' && first <= '9') || first == '-') {
        node->type = cJSON_Number;
        return cw_scan_number(scan, &node->valuedouble);
    }
    switch (first) {
    case '"':
        node->type = cJSON_String;
        return cw_scan_string(scan, &node->valuestring);
    case '{':
    case '[':
        return parse_container(state, node);
    case 't':
        return parse_word(scan, "true", cJSON_True, node);
    case 'f':
        return parse_word(scan, "false", cJSON_False, node);
    case 'n':
        return parse_word(scan, "null", cJSON_NULL, node);
    case '.':
        return cw_scan_fail(scan, "a number needs a digit before its point");
    default:
        return cw_scan_unexpected(scan, "a value");
    }
}

static cJSON *parse_document(parser *state, cw_arena *arena, cw_text_span text,
                             cw_json_options options, cw_error *error) {
    if (text.length > INT_MAX / 2) {
        cw_fail(error, CW_OVER_LIMIT, "the JSON is too large: the limit is 1 GiB");
        return NULL;
    }
    text.bytes = text.length ? text.bytes : "";
    if (options.file && !cw_decode_file(arena, &text, error)) {
        return NULL;
    }
    char *copy = cw_arena_text(arena, text.bytes, text.length);
    uint32_t depth = options.max_depth ? options.max_depth : CW_JSON_DEFAULT_DEPTH;
    *state = (parser){
        .scan = {.source = text, .start = copy, .at = copy, .file = options.file, .error = error},
        .arena = arena,
        .batch = FIRST_NODES / 2,
        .max_depth = depth < CW_JSON_DEPTH_CEILING ? depth : CW_JSON_DEPTH_CEILING,
    };
    cw_scanner *scan = &state->scan;
    cJSON *root = new_node(state);
    bool parsed = cw_scan_space(scan) && parse_value(state, root) && cw_scan_space(scan) &&
                  (scan->at == copy + text.length ||
                   cw_scan_unexpected(scan, "nothing after the end of the JSON"));
    return parsed ? root : NULL;
}

cJSON *cw_json_parse(cw_arena *arena, const char *text, size_t length, cw_json_options options,
                     cw_error *error) {
    parser state;
    return parse_document(&state, arena, (cw_text_span){text, length}, options, error);
}

void cw_json_span(const cJSON *value, size_t *offset, size_t *length) {
    *offset = (size_t)value->valueint;
    *length = cJSON_IsNumber(value) ? 0 : (size_t)value->valuedouble;
}

// The child that the path's first step names, the longest key winning; advances the path.
static const cJSON *follow_step(const cJSON *node, const char **path) {
    if (cJSON_IsArray(node) && **path == '[') {
        char *end = NULL;
        unsigned long index = strtoul(*path + 1, &end, 10);
        const cJSON *item = *end == ']' ? node->child : NULL;
        for (; item && index; index--) {
            item = item->next;
        }
        *path = end + (*end == ']');
        return item;
    }
    const char *step = *path + (**path == '.');
    const cJSON *best = NULL;
    for (const cJSON *member = cJSON_IsObject(node) ? node->child : NULL; member;
         member = member->next) {
        size_t length = strlen(member->string);
        if (!strncmp(step, member->string, length) && strchr(".[", step[length]) &&
            (!best || step + length > *path)) {
            best = member;
            *path = step + length;
        }
    }
    return best;
}

void cw_json_locate(const char *text, size_t length, cw_error *error) {
    cw_arena arena = {0};
    parser state;
    cw_error ignored;
    cw_json_options options = {.file = true, .max_depth = CW_JSON_DEPTH_CEILING};
    const cJSON *node =
        parse_document(&state, &arena, (cw_text_span){text, length}, options, &ignored);
    if (node) {
        const char *path = error->path;
        for (const cJSON *child = node; child; child = *path ? follow_step(node, &path) : NULL) {
            node = child;
        }
        ptrdiff_t offset = node->string ? node->string - 1 - state.scan.start : node->valueint;
        cw_place_error(state.scan.source, (size_t)offset, error);
    }
    cw_arena_free(&arena);
}
