// In lane 0: x = 7.5, y = -2, ammo = 7, armed, mood and temper are 'sad', position = (1, 2, 3); its
// foe and target are lane 1, which has x = 40 and position = (4, 14, 7).
#include "fixture.h"

TestSuite(meaning, .init = set_up, .fini = tear_down);

typedef struct {
    const char *text;
    double value;
} example;

static void check(const example *examples, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double value = value_of(examples[i].text);
        cr_expect(same_bits(value, examples[i].value), "%s gave %.17g", examples[i].text, value);
    }
}

#define CHECK(...)                                                                                 \
    const example examples[] = {__VA_ARGS__};                                                      \
    check(examples, CW_COUNT_OF(examples))

Test(meaning, literals) {
    CHECK({"42", 42}, {".5", 0.5}, {"5.", 5}, {"1e3", 1000}, {"2.5E-1", 0.25}, {"true", 1},
          {"false", 0}, {"null", 0}, {" \t\r\n1\n", 1}, {"'it\\'s' == \"it's\"", 1});
}

Test(meaning, arithmetic_has_pythons_precedence) {
    CHECK({"1 + 2 * 3", 7}, {"(1 + 2) * 3", 9}, {"10 - 3 - 2", 5}, {"24 / 4 / 2", 3},
          {"ammo / 2", 3.5}, {"-ammo % 3", 2}, {"ammo % -3", -2}, {"x % 2", 1.5}, {"x * y", -15},
          {"2 * ammo % 4", 2}, {"--x", 7.5}, {"+y", -2}, {"x - -y", 5.5}, {"1 - x", -6.5});
}

Test(meaning, logic_has_pythons_precedence) {
    CHECK({"armed or hurt and hurt", 1}, {"not hurt and hurt", 0}, {"not x < 3", 1},
          {"!hurt && (hurt || armed)", 1}, {"armed == !hurt", 1}, {"armed != hurt", 1},
          {"hurt ? 1 : armed ? 2 : 3", 2}, {"hurt or armed ? x : y + 1", 7.5}, {"0 < x < 8", 1},
          {"0 < x < 7", 0}, {"9 > x > y >= -2", 1}, {"ammo <= 7", 1}, {"ammo >= 8", 0},
          {"ammo == 7.0", 1}, {"x != 7.5", 0});
}

Test(meaning, functions) {
    CHECK({"min(x, y)", -2}, {"max(y, ammo, x, 1)", 7.5}, {"abs(y)", 2}, {"clamp(x, 0, 5)", 5},
          {"clamp(y, 0, 5)", 0}, {"clamp(x, 9, 1)", 1}, {"floor(-x)", -8}, {"sqrt(ammo + 2)", 3},
          {"lerp(y, 2, 0.25)", -1}, {"lerp(0, x, 2)", 15});
}

Test(meaning, undefined_is_zero_and_overflow_saturates) {
    CHECK({"x / 0", 0}, {"0 / 0", 0}, {"x % 0", 0}, {"sqrt(y)", 0}, {"x * 1e308", DBL_MAX},
          {"y * 1e308 - 1e308", -DBL_MAX}, {"x / 1e-320", DBL_MAX}, {"y * 0", 0}, {"0 / y", 0},
          {"-(x - x)", 0}, {"y % -1", 0}, {"-1e-30 % 1", 0}, {"lerp(-1e308, 1e308, 0)", -1e308},
          {"(position * 1e300).x", FLT_MAX}, {"(position * -1e-300).x", 0},
          {"normalize(facing) == facing", 1}, {"position / 0 == facing", 1},
          {"dot(-position, facing)", 0});
}

Test(meaning, vectors) {
    CHECK({"position.x + position.y * position.z", 7}, {"position + position == 2 * position", 1},
          {"position - vec3(1, 1, 1) == vec3(0, 1, 2)", 1}, {"-position == position * -1", 1},
          {"position * position == vec3(1, 4, 9)", 1}, {"(position / 2).z", 1.5},
          {"position != vec3(1, 2, 4)", 1}, {"length(params.spot)", 5},
          {"normalize(params.spot).z", 0.8F}, {"dot(position, world.home)", 11},
          {"lerp(position, foe.position, 0.5).y", 8}, {"(hurt ? facing : position).z", 3});
}

Test(meaning, agents) {
    CHECK({"foe.x", 40}, {"target.foe.x", 7.5}, {"self.x", 7.5}, {"foe.foe == self", 1},
          {"foe != null", 1}, {"null.x", 0}, {"distance(foe)", 13}, {"distance_2d(foe)", 5},
          {"distance(foe, self)", 13}, {"distance(vec3(1, 2, 5))", 2},
          {"distance(facing, params.spot)", 5}, {"distance(null)", DBL_MAX},
          {"distance_2d(null, null)", DBL_MAX}, {"has_tag('odd')", 1}, {"has_tag(foe, 'odd')", 0},
          {"has_tag(foe, 'even')", 1}, {"has_tag(null, 'even')", 0});
}

Test(meaning, a_gone_agent_is_null) {
    set_fact(FOE, 0, (cw_value){.number = GONE});
    fixture.locals[CW_LOCAL_TARGET].number = GONE;
    CHECK({"foe == null", 1}, {"target == null", 1}, {"foe.x", 0}, {"length(target.position)", 0},
          {"distance(foe)", DBL_MAX});
}

Test(meaning, surroundings) {
    CHECK({"world.wood", 12}, {"world.night", 1}, {"time", 100}, {"dt", 0.25}, {"state_time", 6},
          {"action_time", 1.5}, {"time_since(eat)", 7}, {"time_since('eat')", 7},
          {"event.damage", 5}, {"count(foes)", 3}, {"exists(foes)", 1}, {"nearest(foes).x", 40},
          {"nearest(spots).x", 1}, {"not weak", 1});
}

Test(meaning, an_empty_query_yields_zero_and_draws_nothing) {
    const char *text = "count(foes) == 0 and not exists(foes) and nearest(foes) == null and "
                       "random_of(spots) == vec3(0, 0, 0)";
    cr_expect(cw_holds(compiled(text), scope_of(1)));
    cr_expect_eq(fixture.draws[1], 0);
}

Test(meaning, enums_and_texts_compare_by_name) {
    CHECK({"mood == 'sad'", 1}, {"'calm' == mood", 0}, {"mood == temper", 1},
          {"mood == reaction", 0}, {"(hurt ? temper : 'calm') == 'calm'", 1},
          {"(armed ? temper : mood) == 'sad'", 1}, {"event.result == 'done'", 1},
          {"event.result == 'timeout'", 0}, {"transition.from == mood", 0}, {"'a' == 'b'", 0});
}

Test(meaning, a_text_that_is_no_label_becomes_the_first) {
    const cw_expr *result = statement("mood = transition.from").items[0].result;
    fixture.locals[CW_LOCAL_FROM].number = value_of("'sad'");
    cr_expect_eq(cw_evaluate_number(result, scope_of(0)), 2);
    fixture.locals[CW_LOCAL_FROM].number = value_of("'bored'");
    cr_expect_eq(cw_evaluate_number(result, scope_of(0)), 0);
}

Test(meaning, draws_go_from_left_to_right_and_only_where_reached) {
    CHECK({"random() - luck", cw_random(1, 0) - cw_random(1, 1)}, {"hurt and random() < 2", 0},
          {"armed or random() < 0", 1}, {"armed ? random() : -random()", cw_random(1, 2)},
          {"random_of(spots).x", 1 + floor(3 * cw_random(1, 3))},
          {"vec3(random(), random(), random()).z", (float)cw_random(1, 6)});
}

Test(meaning, a_name_hides_a_built_in_value_but_not_a_call) {
    fixture.hidden = "time";
    cr_expect_eq(value_of("time"), 7.5);
    fixture.hidden = "world";
    cr_expect_eq(value_of("world"), 7.5);
    fixture.hidden = "count";
    cr_expect_eq(value_of("count + count(foes)"), 10.5);
    fixture.hidden = "order";
    cr_expect_eq(value_of("order"), 7.5);
}

Test(meaning, ints_stay_ints_until_divided) {
    cr_expect_eq(compiled("-abs(ammo) * 2 % 3 + min(floor(x), count(foes))")->type.kind, CW_INT);
    const char *numbers[] = {"ammo / 1",     "ammo + 1.0", "max(1, 2, x)", "clamp(x, 1, 2)",
                             "true ? 1 : x", "sqrt(4)",    "3000000000"};
    for (size_t i = 0; i < CW_COUNT_OF(numbers); i++) {
        cr_expect_eq(compiled(numbers[i])->type.kind, CW_NUMBER, "%s", numbers[i]);
    }
}

Test(meaning, constants_fold) {
    cr_expect_eq(compiled("length(vec3(3, 0, 4) * 2) + min(1, 2)")->op, CW_OP_CONSTANT);
    cr_expect_eq(compiled("1 > 2 and armed")->op, CW_OP_CONSTANT);
    cr_expect_eq(compiled("true and armed or false")->op, CW_OP_FACT);
    cr_expect_eq(compiled("1 < 2 ? x : y")->index, X);
    cr_expect_eq(compiled("random() < 1 and false")->op, CW_OP_AND);
}

Test(meaning, reads_say_what_a_result_depends_on) {
    const struct {
        const char *text;
        uint32_t reads;
    } examples[] = {
        {"1 + 2", 0},
        {"self.x > 0 and has_tag('odd')", CW_READS_OWN},
        {"facing", CW_READS_OWN | CW_READS_POSITION},
        {"world.wood * dt", CW_READS_WORLD | CW_READS_CLOCK},
        {"target.x", CW_READS_OTHERS | CW_READS_LOCAL | CW_READS_TARGET},
        {"event.damage", CW_READS_LOCAL},
        {"has_tag(foe, 'odd')", CW_READS_OWN | CW_READS_OTHERS},
        {"distance(foe, vec3(0, 0, 0))", CW_READS_OWN | CW_READS_OTHERS | CW_READS_POSITION},
        {"count(foes)", CW_READS_QUERY | CW_READS_POSITION},
        {"random_of(spots)", CW_READS_QUERY | CW_READS_RANDOM},
    };
    for (size_t i = 0; i < CW_COUNT_OF(examples); i++) {
        cr_expect_eq(compiled(examples[i].text)->reads, examples[i].reads, "%s", examples[i].text);
    }
}

Test(meaning, identifiers) {
    cr_expect(cw_is_identifier("_has_2") && cw_is_identifier("größe") && cw_is_identifier("note"));
    const char *others[] = {"", "2a", "a b", " a", "a.b", "not", "'a'"};
    for (size_t i = 0; i < CW_COUNT_OF(others); i++) {
        cr_expect_not(cw_is_identifier(others[i]), "%s", others[i]);
    }
}
