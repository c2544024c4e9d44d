#include "json/writer.h"
#include "base/random.h"
#include "json/parse.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

enum { ROUNDS = 40000 };

static cw_arena arena;
static cw_writer writer;

static void clean_up(void) {
    cw_arena_free(&arena);
    cw_writer_free(&writer);
}

TestSuite(writer, .fini = clean_up);

static const char *number_text(double value, bool single) {
    writer.length = 0;
    if (single) {
        cw_write_float(&writer, (float)value);
    } else {
        cw_write_number(&writer, value);
    }
    return cw_writer_text(&writer);
}

static const cJSON *parse(const char *text) {
    cw_error error;
    cw_arena_reset(&arena);
    const cJSON *tree = cw_json_parse(&arena, text, strlen(text), (cw_json_options){0}, &error);
    if (!tree) {
        cr_assert_fail("%s: %s", text, error.message);
    }
    return tree;
}

static int significant_digits(const char *text) {
    int count = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        count += *text != '.';
    }
    return count;
}

static bool reads_as(const char *text, double value, bool single) {
    return single ? (float)strtod(text, NULL) == (float)value : strtod(text, NULL) == value;
}

static void check_shortest(double value, bool single) {
    const char *text = number_text(value, single);
    char shorter[320];
    int digits = significant_digits(text);
    snprintf(shorter, sizeof shorter, "%.*g", digits - 1, value);
    bool too_long = digits > 1 && value != floor(value) && reads_as(shorter, value, single);
    if (!reads_as(text, value, single) || parse(text)->valuedouble != strtod(text, NULL) ||
        too_long) {
        cr_assert_fail("%a was written as %s", value, text);
    }
}

Test(writer, numbers_are_short) {
    cr_assert_str_eq(number_text(0.1, true), "0.1");
    cr_assert_str_eq(number_text(0.1 + 0.2, false), "0.30000000000000004");
    cr_assert_str_eq(number_text(-12.5, false), "-12.5");
    cr_assert_str_eq(number_text(0.00125, false), "0.00125");
    cr_assert_str_eq(number_text(1.5e-9, false), "1.5e-9");
    cr_assert_str_eq(number_text(9007199254740991, false), "9007199254740991");
    cr_assert_str_eq(number_text(1e300, false), "1e+300");
    cr_assert_str_eq(number_text(5e-324, false), "5e-324");
    cr_assert_str_eq(number_text(INFINITY, false), "null");
    check_shortest(FLT_MAX, true);
    check_shortest(DBL_MAX, false);
}

Test(writer, numbers_read_back_exactly_with_no_digit_to_spare) {
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t bits = cw_hash_combine(1, round);
        int range = round % 8 ? 100 : 250;
        double fraction = round % 16 == 1 ? 1 : 1 + cw_random(2, round);
        double value =
            ldexp(bits & 1 ? fraction : -fraction, (int)(bits >> 40) % range - range / 2);
        check_shortest(value, false);
        check_shortest((float)value, true);
        check_shortest((double)(bits >> 44) / 1000, false);
    }
}

Test(writer, the_parser_rounds_as_strtod_does) {
    for (uint64_t round = 0; round < ROUNDS; round++) {
        char text[64];
        uint64_t bits = cw_hash_combine(3, round);
        // Every other one lies at or next to the middle between two doubles.
        uint64_t digits = round & 1 ? bits >> round % 50 : ((bits >> 11 | 1) << 2) * 5 + round % 3;
        snprintf(text, sizeof text, "%" PRIu64 "e%d", digits,
                 round & 1 ? (int)(bits % 70) - 40 : -1);
        if (parse(text)->valuedouble != strtod(text, NULL)) {
            cr_assert_fail("%s", text);
        }
    }
}

Test(writer, integers_match_printf) {
    for (int64_t power = 1; power < INT64_MAX / 10; power *= 10) {
        const int64_t values[] = {power - 1, power, -power, power * 10, INT64_MIN, INT64_MAX};
        for (size_t i = 0; i < CW_COUNT_OF(values); i++) {
            char expected[32];
            snprintf(expected, sizeof expected, "%" PRId64, values[i]);
            writer.length = 0;
            cw_write_integer(&writer, values[i]);
            cr_assert_str_eq(cw_writer_text(&writer), expected);
        }
    }
}

Test(writer, texts_stay_on_one_line_and_are_utf8) {
    cw_write_text(&writer, "a\"\\\n\x01é\xFF\xE2\x80\xA8");
    cr_assert_str_eq(cw_writer_text(&writer), "\"a\\\"\\\\\\n\\u0001é\xEF\xBF\xBD\\u2028\"");
}

Test(writer, commas_follow_from_the_bytes) {
    cw_write_begin_object(&writer);
    size_t mark = writer.length;
    cw_put_text(&writer, "undone", "{");
    writer.length = mark;
    cw_put_array(&writer, "a:");
    cw_write_text(&writer, "[");
    cw_write_vec3(&writer, (cw_vec3){1, 0.5F, -2});
    cw_write_hex(&writer, 0xAB);
    cw_write_end_array(&writer);
    cw_put_bool(&writer, "b", false);
    cw_write_end_object(&writer);
    cr_assert_str_eq(cw_writer_text(&writer),
                     "{\"a:\":[\"[\",[1,0.5,-2],\"00000000000000ab\"],\"b\":false}");
}

Test(writer, indents_for_people) {
    cw_write_indented(&writer, parse("{\"a\":[1,2],\"b\":[{\"c\":{}}]}"));
    cr_assert_str_eq(cw_writer_text(&writer),
                     "{\n  \"a\": [1, 2],\n  \"b\": [\n    {\n      \"c\": {}\n    }\n  ]\n}");
}
