#include "methods/table.h"

#include <criterion/criterion.h>
#include <stdio.h>

static char *read_manual(void) {
    enum { ROOM = 1 << 17 };
    FILE *file = fopen(CLOCKWORK_SOURCE_DIR "/docs/protocol.md", "rb");
    cr_assert(file);
    char *text = cw_allocate(ROOM, 1);
    cr_assert_lt(fread(text, 1, ROOM - 1, file), ROOM - 1);
    (void)fclose(file);
    return text;
}

// The table row that describes the method, which the caller frees.
static char *find_row(const char *manual, const char *name) {
    char cell[80];
    (void)snprintf(cell, sizeof cell, " `%s`", name);
    for (const char *line = strstr(manual, "\n|"); line; line = strstr(line + 1, "\n|")) {
        const char *found = strstr(line, cell);
        if (found && found < strchr(line + 2, '|')) {
            return strndup(line + 1, strcspn(line + 1, "\n"));
        }
    }
    return NULL;
}

static bool mentions(const char *text, const char *format, const char *name) {
    char wanted[80];
    (void)snprintf(wanted, sizeof wanted, format, name);
    return strstr(text, wanted) != NULL;
}

Test(table, the_manual_has_every_method_and_parameter) {
    char *manual = read_manual();
    for (const cw_rpc_method *const *method = cw_methods; *method; method++) {
        char *row = find_row(manual, (*method)->name);
        cr_assert(row, "%s has no row", (*method)->name);
        for (const cw_rpc_param *param = (*method)->params; param && param->name; param++) {
            bool setting = strcmp((*method)->name, "world.create") == 0 &&
                           mentions(manual, "\n| `%s` |", param->name);
            cr_expect(setting || strcmp(param->name, "world") == 0 ||
                          mentions(row, "`%s", param->name),
                      "%s lacks %s", (*method)->name, param->name);
        }
        free(row);
    }
    free(manual);
}

Test(table, names_are_unique_and_methods_in_a_world_take_its_name) {
    cw_names names = {0};
    for (const cw_rpc_method *const *method = cw_methods; *method; method++) {
        cr_expect_eq(cw_names_add(&names, (*method)->name), method - cw_methods);
        cr_expect(!(*method)->in_world || strcmp((*method)->params[0].name, "world") == 0, "%s",
                  (*method)->name);
    }
    cw_names_free(&names);
}
