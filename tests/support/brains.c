#include "support/brains.h"

#include "reader/brain.h"
#include "json/read.h"
#include "json/tree.h"

#include <criterion/criterion.h>
#include <string.h>

const cw_brain *test_brain(const char *json) {
    cw_arena arena = {0};
    cw_error error = {0};
    cJSON *tree =
        cw_json_parse(&arena, json, strlen(json), (cw_json_options){.file = true}, &error);
    cr_assert(tree, "line %u, column %u: %s", error.line, error.column, error.message);
    if (cJSON_IsObject(tree) && !cw_json_member(tree, "name")) {
        cw_json_insert(tree, NULL, "name", cw_json_new_text(&arena, "test"));
    }
    const cw_brain *brain = cw_brain_compile(tree, NULL, &error);
    cw_arena_free(&arena);
    cr_assert(brain, "%s: %s", error.path, error.message);
    return brain;
}
