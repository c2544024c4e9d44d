// Numbers are read and printed alike in a locale whose decimal separator is a comma.
#include "expr/lexer.h"
#include "json/parse.h"
#include "json/writer.h"

#include <criterion/criterion.h>
#include <locale.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void run(char *const *arguments) {
    pid_t child = 0;
    if (posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ) == 0) {
        waitpid(child, NULL, 0);
    }
}

// Few machines have such a locale installed, so this compiles one.
static bool use_decimal_comma(void) {
    char folder[] = "/tmp/clockwork-locale-XXXXXX";
    cr_assert(mkdtemp(folder));
    char path[sizeof folder + sizeof "/comma"];
    snprintf(path, sizeof path, "%s/comma", folder);
    run((char *[]){"localedef", "-i", "de_DE", "-f", "ISO-8859-1", path, NULL});
    setenv("LOCPATH", folder, 1);
    bool found = setlocale(LC_NUMERIC, "comma") != NULL;
    run((char *[]){"rm", "-r", folder, NULL});
    return found;
}

Test(locale, numbers_keep_their_decimal_point) {
    if (!use_decimal_comma()) {
        cr_skip_test("localedef cannot build de_DE: install the package `locales`");
    }
    cr_assert_str_eq(localeconv()->decimal_point, ",");
    cr_expect_eq(cw_token_scan("2.5").number, 2.5);

    // These are beyond the fast paths, so they reach the C library.
    static const char text[] = "[1.5e+300,2.5e-300]";
    cw_arena arena = {0};
    cw_error error;
    cJSON *tree = cw_json_parse(&arena, text, sizeof text - 1, (cw_json_options){0}, &error);
    cr_assert(tree);
    cr_expect_eq(tree->child->valuedouble, 1.5e300);
    cw_writer writer = {0};
    cw_write_tree(&writer, tree);
    cr_expect_str_eq(cw_writer_text(&writer), text);

    writer.length = 0;
    cw_write_format(&writer, "%g", 0.5);
    cr_expect_str_eq(cw_writer_text(&writer), "0.5");
    cw_fail(&error, CW_INVALID, "%g", 0.5);
    cr_expect_str_eq(error.message, "0.5");
    cw_writer_free(&writer);
    cw_arena_free(&arena);
}
