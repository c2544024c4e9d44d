#include "fixture.h"

#include <stdio.h>
#include <string.h>

TestSuite(errors, .init = set_up, .fini = tear_down);

typedef struct {
    const char *text;
    uint32_t column; // 0 for any
    const char *cause;
} example;

static bool compiles(const char *text, bool is_statement) {
    cw_statements out;
    return is_statement ? cw_compile_statement(&fixture.compiler, text, &out, &fixture.error)
                        : cw_compile_expression(&fixture.compiler, text, NULL, &fixture.error) != 0;
}

static void check(bool is_statement, const example *examples, size_t count) {
    for (const example *bad = examples; bad < examples + count; bad++) {
        cr_assert_not(compiles(bad->text, is_statement), "%.80s", bad->text);
        const cw_error *error = &fixture.error;
        cr_expect(strstr(error->message, bad->cause) &&
                      (!bad->column || error->column == bad->column),
                  "%.80s: %s, at %u", bad->text, error->message, error->column);
    }
}

#define REFUSED(is_statement, ...)                                                                 \
    do {                                                                                           \
        const example examples[] = {__VA_ARGS__};                                                  \
        check(is_statement, examples, CW_COUNT_OF(examples));                                      \
    } while (0)
#define BAD_EXPRESSIONS(...) REFUSED(false, __VA_ARGS__)
#define BAD_STATEMENTS(...) REFUSED(true, __VA_ARGS__)

// `before` and `after`, each so many times, around `middle`.
static const char *repeat(const char *before, const char *middle, const char *after, size_t times) {
    size_t size = times * (strlen(before) + strlen(after)) + strlen(middle) + 1;
    char *text = CW_NEW(&fixture.arena, char, size);
    char *end = text;
    for (size_t i = 0; i <= 2 * times; i++) {
        end = stpcpy(end, i < times ? before : i == times ? middle : after);
    }
    return text;
}

Test(errors, typographic_slips_are_named) {
    BAD_EXPRESSIONS({"mood == \u2018sad\u2019", 9, "curly quote"},
                    {"has_tag(\u201Ca\u201D)", 9, "curly quote"}, {"x\u00A0< 1", 2, "no-break"},
                    {"1\u00A0< x", 2, "no-break"}, {"x \u2013 1", 3, "typographic dash"},
                    {"x < \u22121", 5, "typographic dash"}, {"\u00E9t\u00E9", 1, "unknown name"},
                    {"\u4F53\u529B", 1, "unknown name"});
}

Test(errors, syntax) {
    BAD_EXPRESSIONS(
        {"", 1, "expected a value, found the end"}, {"x <", 4, "(column 4 of \"x <\")"},
        {"(x", 3, "expected ')'"}, {"x y", 3, "expected an operator or the end, found 'y'"},
        {"x = 1", 3, "'==' compares"}, {"x # 1", 3, "unexpected character"},
        {"armed & hurt", 7, "unexpected character"}, {"1.2.3", 1, "malformed number"},
        {"0x10", 1, "malformed number"}, {"1e", 1, "malformed number"}, {"1e999", 1, "too large"},
        {"mood == 'sad", 9, "never closed"}, {"'a\\", 3, "backslash"},
        {"armed ? 1", 10, "expected ':'"}, {"foe.", 5, "expected a name"},
        {"world", 6, "expected '.'"}, {"'ü' == 'é' $", 12, "unexpected character"});
}

Test(errors, unknown_names_offer_the_nearest) {
    BAD_EXPRESSIONS({"1 + amo", 5, "unknown name 'amo'; did you mean 'ammo'?"},
                    {"stat_time", 1, "'state_time'"}, {"True", 1, "'true'"},
                    {"world.wod", 1, "unknown world fact 'wod'; did you mean 'wood'?"},
                    {"foe.armd", 5, "'armed'"}, {"self.armd", 6, "'armed'"},
                    {"event.damge", 1, "'event.damage'"}, {"count(fose)", 7, "'foes'"},
                    {"time_since(eet)", 12, "'eat'"}, {"sqr(x)", 1, "'sqrt'"},
                    {"mood == 'angy'", 6, "unknown value 'angy'; did you mean 'angry'?"},
                    {"mood == (true ? 'sad' : 'clam')", 6, "'calm'"},
                    {"event.result == 'canceled'", 14, "'cancelled'"}, {"foes", 1, "is a query"},
                    {"random", 1, "needs brackets"}, {"1 + it.x", 5, "not available here (column"});
}

Test(errors, types) {
    BAD_EXPRESSIONS(
        {"x + armed", 3, "'+' does not apply to a number and a bool"},
        {"armed and ammo", 11, "expected a bool, found an int"}, {"x or armed", 1, "a bool"},
        {"not foe", 5, "found an agent"}, {"-armed", 1, "'-' does not apply to a bool"},
        {"x ? 1 : 2", 1, "expected a bool"}, {"armed ? 1 : foe", 7, "an int and an agent"},
        {"mood < 'sad'", 6, "an enum and a text"}, {"foe == 0", 5, "'=='"},
        {"mood == place", 6, "no value in common"}, {"position + 1", 10, "a vec3 and an int"},
        {"1 / position", 3, "'/'"}, {"position % 2", 10, "'%'"},
        {"position.w", 10, "only x, y and z"}, {"x.y", 3, "a number has no 'y'"},
        {"0 < random() < 1", 14, "between two comparisons"});
    cr_expect_null(
        cw_compile_expression(&fixture.compiler, "x", &(cw_type){.kind = CW_BOOL}, &fixture.error));
    cr_expect_str_eq(fixture.error.message, "expected a bool, found a number (column 1 of \"x\")");
}

Test(errors, arguments) {
    BAD_EXPRESSIONS({"min(1)", 6, "arguments for min(a, b, ...)"}, {"abs()", 5, "abs(x)"},
                    {"abs(1, 2)", 6, "abs(x)"}, {"random(5)", 8, "random()"},
                    {"max(1 2)", 7, "expected ','"}, {"abs(1", 6, "expected ')'"},
                    {"length(x)", 8, "expected a vec3"}, {"lerp(foe, 1, 1)", 6, "a number"},
                    {"lerp(position, 1, 1)", 16, "a vec3"}, {"distance(x)", 10, "agent or a vec3"},
                    {"has_tag(odd)", 9, "a tag in quotes"}, {"has_tag('')", 9, "empty"},
                    {"has_tag(x, 'odd')", 9, "an agent"}, {"count(1)", 7, "name of a query"});
}

Test(errors, statements) {
    BAD_STATEMENTS(
        {"", 1, "expected a statement"}, {"x == 1", 3, "expected '='"}, {"x = 1 2", 7, "the end"},
        {"time = 1", 1, "only a fact"}, {"target = foe", 1, "only a fact"},
        {"position.x = 1", 1, "only a whole fact"}, {"armed += 1", 7, "'+=' does not apply"},
        {"armed = 1", 9, "expected a bool"}, {"position *= position", 13, "a number"},
        {"temper = mood", 10, "may be 'angry'"}, {"mood = 'clam'", 8, "'calm'"},
        {"mood = hurt ? place : mood", 8, "may be 'camp'"},
        {"relaod()", 1, "did you mean 'reload'"}, {"emitt('a')", 1, "'emit'"},
        {"reload(1)", 8, "takes no arguments"}, {"goto('flea')", 6, "'flee'"},
        {"emit(a)", 6, "in quotes"}, {"emit('')", 6, "empty"}, {"emit('a', 1)", 11, "NAME = VALUE"},
        {"emit('a', b)", 12, "'='"}, {"emit('a', b = 1, b = 2)", 18, "given twice"},
        {"send(spots, 'a')", 6, "does not find agents"}, {"send(x, 'a')", 6, "an agent"},
        {"if x: next()", 4, "a bool"}, {"if armed next()", 10, "expected ':'"},
        {"if armed: emit('banned')", 11, "that event is banned"});
}

Test(errors, inlined_texts_are_named) {
    BAD_EXPRESSIONS({"2 * 2 * broken", 9, "(column 5 of \"1 + ammmo\", in define 'broken')"},
                    {"ping", 1, "define 'ping' uses itself"});
    BAD_STATEMENTS({"again()", 1, "routine 'again' uses itself"});
}

Test(errors, a_place_may_forbid_draws_jumps_and_commands) {
    fixture.compiler.flags = 0;
    BAD_EXPRESSIONS({"1 + luck", 5, "random draws"}, {"random_of(foes)", 1, "random draws"},
                    {"exists(lucky)", 1, "random draws"});
    BAD_STATEMENTS({"next()", 1, "machine"}, {"goto('flee')", 1, "machine"},
                   {"send(lucky, 'a')", 6, "random draws"});
    fixture.compiler.flags = CW_ONLY_ASSIGNMENTS;
    BAD_STATEMENTS({"if armed: x = 1", 1, "only assignments"}, {"alarm()", 1, "not 'emit'"});
    cr_expect_eq(statement("reload()").count, 2);
}

Test(errors, depth_and_size_are_capped) {
    BAD_EXPRESSIONS({repeat("(", "x", ")", 9999), 0, "nested more than"},
                    {repeat("-", "x", "", 9999), 0, "nested more than"},
                    {repeat("not ", "armed", "", 9999), 0, "nested more than"},
                    {repeat("x + ", "x", "", 9999), 0, "operations deep"},
                    {repeat("", "foe", ".foe", 9999), 0, "operations deep"},
                    {repeat("(0 < ", "x", " < 1 ? 1 : 0)", 40), 0, "too large"},
                    {repeat(" ", "x", "", CW_MOST_EXPANDED), 0, "too large"},
                    {repeat("a", "a", "", CW_LONGEST_NAME), 1, "longer than"},
                    {repeat("", "'", "a", CW_LONGEST_NAME + 1), 1, "longer than"},
                    {"twice_40", 1, "too large"});
    BAD_STATEMENTS({repeat("if armed: ", "x = 1", "", 9999), 0, "nested more than"});
    char text[1024] = "emit('a'";
    for (int i = 0; i < 65; i++) {
        (void)snprintf(text + strlen(text), 24, ", a%d = 1", i);
    }
    BAD_STATEMENTS({text, 0, "at most 64"});
}

Test(errors, large_but_reasonable_texts_compile) {
    cr_expect_eq(value_of(repeat("armed and ", "not hurt", "", 9999)), 1);
    cr_expect_eq(value_of(repeat("x + ", "x", "", 199)), 1500);
    cr_expect_eq(value_of("twice_10"), 7680);
}

Test(errors, inlining_is_capped_over_the_whole_brain) {
    int count = 0;
    while (count < 100 && compiles("twice_13", false)) {
        count++;
    }
    cr_expect(count > 1 && strstr(fixture.error.message, "the brain is too large"));
}

Test(errors, a_long_text_is_quoted_around_the_cause_in_whole_characters) {
    cr_assert_not(compiles(repeat("'éé' == ", "$$$", "é", 60), false));
    const char *message = fixture.error.message;
    cr_expect(strstr(message, "(column 481 of \"...") && strstr(message, "é...\")"), "%s", message);
}

Test(errors, any_jumble_of_tokens_compiles_or_is_refused_with_a_place) {
    static const char *const tokens[] = {
        "x",     "armed", "foe",      "position", "mood", "'sad'", "1",        "(",     ")",
        ",",     ".",     "?",        ":",        "+",    "-",     "*",        "==",    "<",
        "and",   "not",   "=",        "+=",       "if",   "min(",  "lerp(",    "emit(", "has_tag(",
        "send(", "foes",  "reaction", "'",        "self", "null",  "distance("};
    int accepted = 0;
    for (uint64_t seed = 0; seed < 100000; seed++) {
        char text[128];
        char *end = text;
        for (uint64_t i = 0; i <= seed % 7; i++) {
            end = stpcpy(stpcpy(end, tokens[cw_hash_combine(seed, i) % CW_COUNT_OF(tokens)]), " ");
        }
        fixture.error = (cw_error){0};
        if (compiles(text, seed % 2)) {
            accepted++;
        } else if (!fixture.error.column || fixture.error.column > strlen(text) + 1) {
            cr_assert_fail("%s: %s", text, fixture.error.message);
        }
    }
    cr_expect_gt(accepted, 1000);
}
