#include "checking.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    cw_arena arena;
    const char *const *texts;
} shelf;

static const cJSON *parse(cw_arena *arena, const char *text) {
    cw_error error = {0};
    const cJSON *json =
        cw_json_parse(arena, text, strlen(text), (cw_json_options){.file = true}, &error);
    cr_assert(json, "%s in %s", error.message, text);
    return json;
}

static const cJSON *find(void *context, const char *name, cw_error *error) {
    (void)error;
    shelf *library = context;
    for (const char *const *text = library->texts; text && *text; text++) {
        const cJSON *json = parse(&library->arena, *text);
        if (strcmp(cw_json_member(json, "name")->valuestring, name) == 0) {
            return json;
        }
    }
    return NULL;
}

checked check_with(const char *text, const char *const *library, const cw_brain_limits *limits) {
    shelf context = {.texts = library};
    checked result = {0};
    cw_brain_options options = {find, &context, limits};
    result.brain = cw_brain_check(parse(&context.arena, text), &options, &result.report);
    cw_arena_free(&context.arena);
    cr_assert_eq(result.brain == NULL, result.report.errors.count > 0);
    return result;
}

checked check(const char *text) {
    return check_with(text, NULL, NULL);
}

void forget(checked *result) {
    cw_brain_release(result->brain);
    cw_brain_report_free(&result->report);
}

const char *listing(const cw_findings *findings) {
    static char text[8192];
    size_t length = 0;
    text[0] = '\0';
    for (size_t index = 0; index < findings->count && length < sizeof text; index++) {
        const cw_finding *found = &findings->items[index];
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%s%s: %s\n",
                                   found->included, found->included[0] ? ":" : "",
                                   found->error.path, found->error.message);
    }
    return text;
}

void expect_one(const cw_findings *findings, const char *path, const char *words) {
    const char *text = listing(findings);
    size_t length = strlen(path);
    bool placed = strncmp(text, path, length) == 0 && text[length] == ':';
    cr_expect(findings->count == 1 && placed && strstr(text, words),
              "wanted \"%s: ...%s...\", found:\n%s", path, words, text);
}

void expect_refused(const char *text, const char *path, const char *words) {
    checked result = check(text);
    expect_one(&result.report.errors, path, words);
    forget(&result);
}

char *read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    cr_assert(file, "cannot open %s", path);
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    rewind(file);
    char *text = cw_allocate(size + 1, 1);
    cr_assert_eq(fread(text, 1, size, file), size);
    fclose(file);
    return text;
}
