#include "server/experiment/variants.h"

#include "reader/document/patch.h"
#include "server/os/files.h"
#include "json/read.h"
#include "json/tree.h"

#include <ctype.h>
#include <inttypes.h>

// One step of a JSON Patch. `operand` is its `value`, or for a copy its `from`.
static const cJSON *patch(cw_arena *arena, const cJSON *document, const char *operation,
                          const char *path, const cJSON *operand, cw_error *error) {
    cJSON *step = cw_json_new(arena, cJSON_Object);
    cw_json_insert(step, NULL, "op", cw_json_new_text(arena, operation));
    cw_json_insert(step, NULL, "path", cw_json_new_text(arena, path));
    cw_json_insert(step, NULL, strcmp(operation, "copy") == 0 ? "from" : "value",
                   cw_json_copy(arena, operand));
    cJSON *steps = cw_json_new(arena, cJSON_Array);
    cw_json_insert(steps, NULL, NULL, step);
    return cw_json_patch(arena, document, steps, error);
}

static const cJSON *value_at(cw_arena *arena, const cJSON *document, const char *path) {
    cw_error absent;
    return patch(arena, document, "copy", "", cw_json_new_text(arena, path), &absent);
}

// Makes the object that would hold the value, as a spawn's `facts`, if only that is missing.
static const cJSON *put(cw_arena *arena, const cJSON *document, const char *path,
                        const cJSON *value, cw_error *error) {
    if (value_at(arena, document, path)) {
        return patch(arena, document, "replace", path, value, error);
    }
    const char *parent = cw_arena_text(arena, path, (size_t)(strrchr(path, '/') - path));
    const char *key = strrchr(parent, '/');
    if (key && isalpha((unsigned char)key[1]) && !value_at(arena, document, parent)) {
        document = patch(arena, document, "add", parent, cw_json_new(arena, cJSON_Object), error);
    }
    return document ? patch(arena, document, "add", path, value, error) : NULL;
}

static cJSON *parse(cw_arena *arena, const char *text, cw_error *error) {
    return cw_json_parse(arena, text, strlen(text), (cw_json_options){0}, error);
}

// Values with commas between them, as a list. A word that is no JSON is a text.
static const cJSON *read_values(cw_arena *arena, const char *text, cw_error *error) {
    cJSON *list = parse(arena, cw_arena_format(arena, "[%s]", text), error);
    if (list || strpbrk(text, "[]{}\"")) {
        return list;
    }
    list = cw_json_new(arena, cJSON_Array);
    do {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        const char *word = cw_arena_text(arena, text, length);
        cJSON *value = parse(arena, word, error);
        cw_json_insert(list, NULL, NULL, value ? value : cw_json_new_text(arena, word));
        text += length;
    } while (*text++);
    return list;
}

static bool starts(const cw_sources *sources, const cw_source_file *scenario, const cJSON *json) {
    cw_sources quiet = {.limits = sources->limits};
    cw_source_file file = *scenario;
    file.json = json;
    bool valid = json && cw_sources_check_scenario(&quiet, &file);
    cw_sources_free(&quiet);
    return valid;
}

// Whether a list is one value, such as a position, rather than the values of a sweep.
static bool is_one_value(cw_sources *sources, const cw_source_file *scenario, const cJSON *document,
                         const char *path, const cJSON *list) {
    const cJSON *old = value_at(&sources->arena, document, path);
    if (!list->child) {
        return true;
    }
    if (old && !cJSON_IsArray(old)) {
        return false;
    }
    if (old && !cJSON_IsArray(list->child)) {
        return true;
    }
    cw_error ignored;
    return starts(sources, scenario, put(&sources->arena, document, path, list, &ignored));
}

// `*document` takes the setting's first value.
static bool read_setting(cw_sources *sources, const cw_source_file *scenario, const char *text,
                         const cJSON **document, cw_setting *setting, cw_error *error) {
    cw_arena *arena = &sources->arena;
    const char *equals = strchr(text, '=');
    if (!equals || *text != '/') {
        return cw_fail(error, CW_INVALID,
                       "expected a JSON pointer and a value, as in /spawn/0/count=100");
    }
    setting->path = cw_arena_text(arena, text, (size_t)(equals - text));
    const cJSON *list = read_values(arena, equals + 1, error);
    if (!list || !list->child) {
        return list && cw_fail(error, CW_INVALID, "there is no value after '='");
    }
    if (!list->child->next && cJSON_IsArray(list->child) &&
        !is_one_value(sources, scenario, *document, setting->path, list->child)) {
        list = list->child;
    }
    setting->values = CW_NEW(arena, const cJSON *, cw_json_count(list));
    for (const cJSON *value = list->child; value; value = value->next) {
        setting->values[setting->count++] = value;
    }
    *document = put(arena, *document, setting->path, setting->values[0], error);
    return *document != NULL;
}

static bool check_new(const cw_variants *variants, const cw_setting *setting, cw_error *error) {
    for (const cw_setting *earlier = variants->settings; earlier < setting; earlier++) {
        if (strcmp(earlier->path, setting->path) == 0) {
            return cw_fail(error, CW_INVALID,
                           "that path is set twice; to sweep it, put commas between its values");
        }
    }
    return variants->count * setting->count <= CW_MOST_RUNS ||
           cw_fail(error, CW_OVER_LIMIT, "a sweep may have at most %d runs", CW_MOST_RUNS);
}

bool cw_variants_read(cw_variants *variants, cw_sources *sources, const cw_source_file *scenario,
                      cw_texts texts) {
    *variants = (cw_variants){.base = scenario->json,
                              .settings = CW_NEW(&sources->arena, cw_setting, texts.count + 1),
                              .setting_count = texts.count,
                              .count = 1};
    const cJSON *document = scenario->json;
    for (size_t index = 0; index < texts.count; index++) {
        cw_setting *setting = &variants->settings[index];
        cw_error error;
        if (!read_setting(sources, scenario, texts.items[index], &document, setting, &error) ||
            !check_new(variants, setting, &error)) {
            cw_complain("--set %.200s: %s", texts.items[index], error.message);
            return false;
        }
        variants->count *= setting->count;
    }
    return true;
}

const cJSON *cw_variant_value(const cw_variants *variants, size_t variant, size_t setting) {
    for (size_t later = variants->setting_count - 1; later > setting; later--) {
        variant /= variants->settings[later].count;
    }
    return variants->settings[setting].values[variant % variants->settings[setting].count];
}

const cJSON *cw_variant_scenario(const cw_variants *variants, size_t variant, cw_arena *arena,
                                 cw_error *error) {
    const cJSON *document = variants->base;
    for (size_t index = 0; document && index < variants->setting_count; index++) {
        document = put(arena, document, variants->settings[index].path,
                       cw_variant_value(variants, variant, index), error);
    }
    return document;
}

const char *cw_variant_label(const cw_variants *variants, size_t variant, bool swept,
                             cw_arena *arena) {
    const char *label = "";
    cw_writer value = {0};
    for (size_t index = 0; index < variants->setting_count; index++) {
        if (!swept || variants->settings[index].count > 1) {
            value.length = 0;
            cw_write_tree(&value, cw_variant_value(variants, variant, index));
            label = cw_arena_format(arena, "%s%s%s=%s", label, *label ? ", " : "",
                                    variants->settings[index].path, cw_writer_text(&value));
        }
    }
    cw_writer_free(&value);
    return label;
}

static bool read_seed(const char **cursor, int64_t *seed) {
    *cursor += strspn(*cursor, " ");
    char *end = NULL;
    bool digit = isdigit((unsigned char)**cursor);
    *seed = strtoll(*cursor, &end, 10);
    *cursor = end + strspn(end, " ");
    return digit && *seed <= CW_JSON_MAX_INTEGER;
}

static bool read_range(const char **cursor, int64_t *first, int64_t *last) {
    if (!read_seed(cursor, first)) {
        return false;
    }
    *last = *first;
    if (strncmp(*cursor, "..", 2) == 0) {
        *cursor += 2;
        if (!read_seed(cursor, last)) {
            return false;
        }
    }
    return *last >= *first && (**cursor == ',' || !**cursor);
}

static int compare_seeds(const void *left, const void *right) {
    int64_t one = *(const int64_t *)left;
    int64_t other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

// A seed that counted twice would narrow the confidence intervals falsely.
static bool check_distinct(cw_seeds *seeds) {
    qsort(seeds->items, seeds->count, sizeof *seeds->items, compare_seeds);
    for (size_t index = 1; index < seeds->count; index++) {
        if (seeds->items[index] == seeds->items[index - 1]) {
            cw_complain("--seeds has %" PRId64 " twice", seeds->items[index]);
            return false;
        }
    }
    return true;
}

bool cw_seeds_read(const char *text, cw_seeds *seeds) {
    const char *cursor = text;
    do {
        int64_t first = 0;
        int64_t last = 0;
        if (!read_range(&cursor, &first, &last)) {
            cw_complain("--seeds takes seeds and rising ranges, as in 1..20,42, not '%s'", text);
            return false;
        }
        if (last - first >= CW_MOST_RUNS - (int64_t)seeds->count) {
            cw_complain("--seeds: a sweep may have at most %d runs", CW_MOST_RUNS);
            return false;
        }
        for (int64_t seed = first; seed <= last; seed++) {
            CW_PUSH(*seeds, seed);
        }
    } while (*cursor++);
    return check_distinct(seeds);
}
