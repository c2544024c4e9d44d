#include "reader/document/patch.h"

#include "base/names.h"
#include "json/read.h"
#include "json/tree.h"

#include <string.h>

// `copy` can double a document at each step, and lookups are linear, so both are budgeted.
enum { MOST_COPIED = 16 * 1024 * 1024, MOST_STEPS = 20 * 1000 * 1000 };

typedef enum { ADD, REMOVE, REPLACE, MOVE, COPY, TEST } operation;

typedef struct {
    cw_arena *arena;
    cJSON *root;
    size_t copied, steps;
} patcher;

// Where a pointer leads.
typedef struct {
    cJSON *container; // NULL for the whole document
    cJSON *value;     // NULL for a new key, or for the end of an array
    const char *key;  // the last step
    uint32_t depth;
} location;

// Reads the step that starts at `*pointer`, just after its slash.
static const char *read_step(cw_arena *arena, const char **pointer, cw_error *error) {
    size_t length = strcspn(*pointer, "/");
    char *step = cw_arena_text(arena, *pointer, length);
    *pointer += length;
    char *out = step;
    for (const char *in = step; *in; in++) {
        if (*in != '~') {
            *out++ = *in;
        } else if (in[1] == '0' || in[1] == '1') {
            *out++ = *++in == '0' ? '~' : '/';
        } else {
            cw_fail(error, CW_INVALID, "in a JSON pointer, '~' is written '~0' and '/' is '~1'");
            return NULL;
        }
    }
    *out = '\0';
    return step;
}

static bool find_item(patcher *patch, location *at, cw_error *error) {
    at->value = NULL;
    if (strcmp(at->key, "-") == 0) {
        return true;
    }
    size_t digits = strspn(at->key, "0123456789");
    if (!digits || at->key[digits] || (digits > 1 && at->key[0] == '0')) {
        return cw_fail(error, CW_INVALID,
                       "'%s' is no index into a list: use a number from 0, or '-' for the end",
                       at->key);
    }
    unsigned long long index = strtoull(at->key, NULL, 10);
    size_t passed = 0;
    for (at->value = at->container->child; at->value && passed < index; passed++) {
        at->value = at->value->next;
    }
    patch->steps += passed;
    return passed == index ||
           cw_fail(error, CW_INVALID, "index %s is beyond a list of %zu", at->key, passed);
}

static bool descend(patcher *patch, location *at, cw_error *error) {
    if (cJSON_IsArray(at->container)) {
        return find_item(patch, at, error);
    }
    if (!cJSON_IsObject(at->container)) {
        return cw_fail(error, CW_INVALID,
                       "'%s' is looked for in a value that is neither an object nor a list",
                       at->key);
    }
    at->value = at->container->child;
    for (; at->value && strcmp(at->value->string, at->key) != 0; patch->steps++) {
        at->value = at->value->next;
    }
    return true;
}

static bool fail_absent(const location *at, cw_error *error) {
    if (cJSON_IsArray(at->container)) {
        return cw_fail(error, CW_INVALID, "'%s' is past the list's last item", at->key);
    }
    cw_nearest nearest = {.wanted = at->key};
    for (const cJSON *member = at->container->child; member; member = member->next) {
        cw_nearest_offer(&nearest, member->string);
    }
    return cw_fail_unknown(error, CW_INVALID, "key", at->key, nearest.best);
}

static bool follow(patcher *patch, const char *pointer, bool must_exist, location *at,
                   cw_error *error) {
    *at = (location){.value = patch->root};
    if (*pointer && *pointer != '/') {
        return cw_fail(error, CW_INVALID, "a JSON pointer starts with '/', as in \"/facts/hp\"");
    }
    while (*pointer) {
        pointer++;
        *at = (location){at->value, NULL, read_step(patch->arena, &pointer, error), at->depth + 1};
        if (!at->key || !descend(patch, at, error)) {
            return false;
        }
        if (!at->value && (*pointer || must_exist)) {
            return fail_absent(at, error);
        }
    }
    return true;
}

static bool locate(patcher *patch, const cJSON *step, const char *key, bool must_exist,
                   location *at, cw_error *error) {
    const char *pointer = "";
    return cw_json_require(step, key, error) && cw_json_get_text(step, key, &pointer, error) &&
           (follow(patch, pointer, must_exist, at, error) || cw_fail_within(error, "%s", key));
}

// The bytes that a copy takes.
static size_t weigh(patcher *patch, const cJSON *value) {
    patch->steps++;
    size_t bytes = sizeof *value + (value->string ? strlen(value->string) : 0) +
                   (cJSON_IsString(value) ? strlen(value->valuestring) : 0);
    for (const cJSON *item = value->child; item; item = item->next) {
        bytes += weigh(patch, item);
    }
    return bytes;
}

static bool put(patcher *patch, const location *at, cJSON *value, bool replacing, cw_error *error) {
    patch->steps += weigh(patch, value) / sizeof *value;
    if (at->depth + cw_json_depth(value) > CW_JSON_DEFAULT_DEPTH) {
        return cw_fail(error, CW_OVER_LIMIT, "the result would be nested more than %d deep",
                       CW_JSON_DEFAULT_DEPTH);
    }
    if (!at->container) {
        patch->root = value;
        return true;
    }
    bool keyed = cJSON_IsObject(at->container);
    cw_json_insert(at->container, at->value, keyed ? at->key : NULL, value);
    if (at->value && (keyed || replacing)) {
        cw_json_detach(at->container, at->value);
    }
    return true;
}

static bool take_out(const location *at, cw_error *error) {
    if (!at->container) {
        return cw_fail(error, CW_INVALID, "the whole document cannot be removed");
    }
    cw_json_detach(at->container, at->value);
    return true;
}

static bool move(patcher *patch, const cJSON *step, cw_error *error) {
    location from;
    location to;
    const char *destination = "";
    if (!locate(patch, step, "from", true, &from, error) || !cw_json_require(step, "path", error) ||
        !cw_json_get_text(step, "path", &destination, error)) {
        return false;
    }
    const char *origin = cw_json_member(step, "from")->valuestring;
    size_t length = strlen(origin);
    if (strcmp(origin, destination) == 0) {
        return true;
    }
    if (strncmp(origin, destination, length) == 0 && destination[length] == '/') {
        return cw_fail(error, CW_INVALID, "a value cannot be moved into itself");
    }
    return take_out(&from, error) && locate(patch, step, "path", false, &to, error) &&
           put(patch, &to, from.value, false, error);
}

static bool copy(patcher *patch, const cJSON *step, cw_error *error) {
    location from;
    location to;
    if (!locate(patch, step, "from", true, &from, error) ||
        !locate(patch, step, "path", false, &to, error)) {
        return false;
    }
    patch->copied += weigh(patch, from.value);
    if (patch->copied > MOST_COPIED) {
        return cw_fail(error, CW_OVER_LIMIT, "the patch copies more than %d bytes", MOST_COPIED);
    }
    return put(patch, &to, cw_json_copy(patch->arena, from.value), false, error);
}

static bool apply(patcher *patch, const cJSON *step, cw_error *error) {
    uint32_t op = ADD;
    if (!cw_json_expect_object(step, error) || !cw_json_require(step, "op", error) ||
        !cw_json_get_choice(step, "op", CW_KEYS("add", "remove", "replace", "move", "copy", "test"),
                            &op, error)) {
        return false;
    }
    if (op == MOVE || op == COPY) {
        return op == MOVE ? move(patch, step, error) : copy(patch, step, error);
    }
    location at;
    if (!locate(patch, step, "path", op != ADD, &at, error)) {
        return false;
    }
    if (op == REMOVE) {
        return take_out(&at, error);
    }
    const cJSON *value = cw_json_require(step, "value", error);
    if (value && op == TEST) {
        return cw_json_equal(at.value, value) ||
               cw_fail(error, CW_INVALID, "the test failed: '%s' holds another value",
                       cw_json_member(step, "path")->valuestring);
    }
    return value && put(patch, &at, cw_json_copy(patch->arena, value), op == REPLACE, error);
}

const cJSON *cw_json_patch(cw_arena *arena, const cJSON *document, const cJSON *patch,
                           cw_error *error) {
    if (!cw_json_expect_array(patch, error)) {
        return NULL;
    }
    patcher state = {.arena = arena, .root = cw_json_copy(arena, document)};
    size_t index = 0;
    for (const cJSON *step = patch->child; step; step = step->next, index++) {
        bool affordable =
            state.steps <= MOST_STEPS ||
            cw_fail(error, CW_OVER_LIMIT,
                    "the patch is too long for a document of this size; send the whole brain");
        if (!affordable || !apply(&state, step, error)) {
            cw_fail_within(error, "[%zu]", index);
            return NULL;
        }
    }
    return state.root;
}
