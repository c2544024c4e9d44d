#include "base/random.h"
#include "json/read.h"
#include "json/tree.h"
#include "json/writer.h"

#include <criterion/criterion.h>
#include <stdio.h>

static cw_arena arena;
static cw_writer writer;
static cw_error error;

static void clean_up(void) {
    cw_arena_free(&arena);
    cw_writer_free(&writer);
}

TestSuite(parse, .fini = clean_up);

static cJSON *parse(const char *text, bool file) {
    return cw_json_parse(&arena, text, strlen(text), (cw_json_options){.file = file}, &error);
}

static const char *printed(const cJSON *tree) {
    cr_assert(tree, "%s", error.message);
    writer.length = 0;
    cw_write_tree(&writer, tree);
    return cw_writer_text(&writer);
}

Test(parse, reads_every_kind_of_value) {
    cr_assert_str_eq(
        printed(parse(" {\"a\" : [1, -2.5e1, true,false , null], \"A\":{},\"\":[]}\r", false)),
        "{\"a\":[1,-25,true,false,null],\"A\":{},\"\":[]}");
    cr_assert_str_eq(parse("\"é\\u00e9\\ud83d\\ude00\\n\\/\\\"\"", false)->valuestring,
                     "éé\xF0\x9F\x98\x80\n/\"");
}

Test(parse, a_long_string_may_end_or_have_an_escape_at_any_place) {
    static const char *const inserts[][2] = {{"", ""}, {"\\n", "\n"}, {"é", "é"}, {"\t", NULL}};
    for (int before = 0; before < 140; before++) {
        for (size_t kind = 0; kind < CW_COUNT_OF(inserts); kind++) {
            char text[256];
            snprintf(text, sizeof text, "[\"%*s%s%*s\"]", before, "", inserts[kind][0], before % 70,
                     "");
            const cJSON *list = parse(text, false);
            cr_assert_eq(list != NULL, inserts[kind][1] != NULL);
            if (list) {
                snprintf(text, sizeof text, "%*s%s%*s", before, "", inserts[kind][1], before % 70,
                         "");
                cr_assert_str_eq(list->child->valuestring, text);
            }
        }
    }
}

Test(parse, names_the_cause_of_each_mistake) {
    static const char *const cases[][2] = {
        {"", "end of the text"},
        {"{} x", "nothing after"},
        {"{\"a\":1,\"a\":2}", "duplicate key 'a'"},
        {"{\"a\":1,\"\\u0061\":2}", "duplicate key 'a'"},
        {"\"caf\xE9\"", "UTF-8"},
        {"\"\xC0\xAF\"", "UTF-8"},
        {"\"\xED\xA0\x80\"", "UTF-8"},
        {"\"\\u0000\"", "\\u0000"},
        {"\"\\ud83d\"", "surrogate"},
        {"\"\\ud83d\\u0041\"", "surrogate"},
        {"\"C:\\games\"", "backslash"},
        {"\"a\tb\"", "tab"},
        {"\"open\n\"", "not closed"},
        {"01", "leading zero"},
        {"1.", "after its point"},
        {".5", "before its point"},
        {"1e", "exponent"},
        {"1e999", "finite"},
        {"-Infinity", "finite"},
        {"NaN", "finite"},
        {"True", "lower case"},
        {"{a:1}", "double quotes"},
        {"{'a':1}", "single quote"},
        {"{“a”:1}", "curly quote"},
        {"{\"a”:1}", "curly quote"},
        {"[1,\xC2\xA0 2]", "no-break"},
        {"[−1]", "minus"},
        {"{\"a\":1 \"b\":2}", "comma"},
        {"[1,]", "trailing comma"},
        {"[1] // why", "only in files"},
        {"[1}", "',' or ']'"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cr_assert_null(parse(cases[i][0], false), "%s", cases[i][0]);
        cr_assert(strstr(error.message, cases[i][1]), "%s: %s", cases[i][0], error.message);
    }
}

Test(parse, a_failure_has_its_place) {
    cr_assert_null(parse("{\r\n \"é\": [1,\r\n  {\"ü\": nope}]}", true));
    cr_assert_str_eq(error.path, "é[1].ü");
    cr_assert(error.line == 3 && error.column == 9, "%u:%u", error.line, error.column);
}

Test(parse, a_zero_byte_does_not_end_the_text) {
    cr_assert_null(cw_json_parse(&arena, "1\0 2", 4, (cw_json_options){0}, &error));
    cr_assert_null(cw_json_parse(&arena, "1//\0\n2", 6, (cw_json_options){.file = true}, &error));
}

Test(parse, finds_a_duplicate_among_many_keys) {
    cw_write_begin_object(&writer);
    for (int i = 0; i < 5000; i++) {
        cw_write_format(&writer, "\"k%d\":0,", i);
    }
    CW_WRITE_LITERAL(&writer, "\n\"k77\":0}");
    cr_assert_null(parse(cw_writer_text(&writer), false));
    cr_assert_str_eq(error.path, "k77");
    cr_assert_eq(error.line, 2);
}

Test(parse, caps_depth) {
    cw_json_options options = {.max_depth = 3};
    cr_assert(cw_json_parse(&arena, "[[[]],[[]]]", 11, options, &error));
    cr_assert_null(cw_json_parse(&arena, "[[[[]]]]", 8, options, &error));
    cr_assert_eq(error.code, CW_OVER_LIMIT);
}

Test(parse, files_may_have_marks_comments_and_trailing_commas) {
    cr_assert_str_eq(
        printed(parse("\xEF\xBB\xBF// a\r{/* b * / */\"u\": \"a//b\", \"v\": [1,/**/],}//", true)),
        "{\"u\":\"a//b\",\"v\":[1]}");
    cr_assert_null(parse("[,]", true));
    cr_assert_null(parse("[1] /*/", true));
    cr_assert(strstr(error.message, "never closed"));
}

Test(parse, files_may_be_utf16) {
    static const uint16_t units[] = {0xFEFF, '[', '"', 0xE9, 0xD83D, 0xDE00, '"', ']'};
    cw_json_options file = {.file = true};
    for (size_t form = 0; form < 4; form++) {
        size_t big_endian = form & 1;
        size_t skipped = form & 2;
        char bytes[sizeof units];
        for (size_t i = 0; i < CW_COUNT_OF(units); i++) {
            bytes[2 * i + big_endian] = (char)units[i];
            bytes[2 * i + !big_endian] = (char)(units[i] >> 8);
        }
        size_t length = sizeof bytes - skipped;
        if (skipped) {
            cr_assert_null(cw_json_parse(&arena, bytes + skipped, length, file, &error));
            cr_assert(strstr(error.message, "UTF-16 without a byte-order mark"));
            continue;
        }
        cr_assert_str_eq(printed(cw_json_parse(&arena, bytes + skipped, length, file, &error)),
                         "[\"é\xF0\x9F\x98\x80\"]");
        cr_assert_null(cw_json_parse(&arena, bytes + skipped, length - 1, file, &error));
        cr_assert(strstr(error.message, "half a character"));
    }
}

Test(parse, locates_paths) {
    static const char text[] = "// brain\n{\"a\": {\"b\": 1,\n \"b.c\": [0,\n   {\"d\": 2}]}}";
    static const struct {
        const char *path;
        uint32_t line, column;
    } cases[] = {{"", 2, 1},           {"a.b", 2, 8},        {"a.b.c", 3, 2},    {"a.b.c[1]", 4, 4},
                 {"a.b.c[1].d", 4, 5}, {"a.b.c[9].d", 3, 2}, {"a.nowhere", 2, 2}};
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_fail(&error, CW_INVALID, "wrong");
        cw_fail_within(&error, "%s", cases[i].path);
        cw_json_locate(text, sizeof text - 1, &error);
        cr_assert(error.line == cases[i].line && error.column == cases[i].column, "%s: %u:%u",
                  cases[i].path, error.line, error.column);
    }
}

Test(parse, spans_cover_containers) {
    size_t offset = 0;
    size_t length = 0;
    cw_json_span(parse("[1, {\"a\":\"\\n\"} ]", false)->child->next, &offset, &length);
    cr_assert(offset == 4 && length == 10);
}

Test(parse, whatever_it_accepts_cjson_reads_the_same) {
    static const char seed[] = "{\"a\":[1,2.5,-3e2,{\"b\":\"x\\u00e9\\n\"}],\"c\":null,\"d\":true}";
    static const char alphabet[] = "{}[]\",:\\ 0123456789.-eEu/tn";
    int accepted = 0;
    for (uint64_t round = 0; round < 20000; round++) {
        char text[sizeof seed];
        memcpy(text, seed, sizeof seed);
        for (uint64_t edit = 0; edit <= round % 3; edit++) {
            uint64_t bits = cw_hash_combine(round, edit);
            text[bits % (sizeof seed - 1)] = alphabet[(bits >> 32) % (sizeof alphabet - 1)];
        }
        cw_arena_reset(&arena);
        const cJSON *tree = parse(text, false);
        if (tree) {
            cJSON *other = cJSON_Parse(text);
            if (!other || !cw_json_equal(tree, other) ||
                !cw_json_equal(tree, parse(printed(tree), false))) {
                cr_assert_fail("%s", text);
            }
            cJSON_Delete(other);
            accepted++;
        }
    }
    cr_assert_gt(accepted, 500);
}

Test(parse, accessors_name_cause_and_place) {
    const cJSON *tree =
        parse("{\"n\":\"5\",\"i\":42.0,\"f\":1.5,\"v\":[1,2,1e39],\"c\":\"Manual\"}", false);
    int64_t integer = 7;
    cw_vec3 vector;
    uint32_t choice = 0;
    cr_assert(cw_json_get_integer(tree, "I", 0, 99, &integer, &error) && integer == 7);
    cr_assert(cw_json_get_integer(tree, "i", 0, 99, &integer, &error) && integer == 42);
    cr_assert_not(cw_json_get_integer(tree, "i", 0, 41, &integer, &error));
    cr_assert_not(cw_json_get_integer(tree, "f", 0, 99, &integer, &error));
    cr_assert_not(cw_json_get_integer(tree, "n", 0, 99, &integer, &error));
    cr_assert(strstr(error.message, "remove the quotes") && !strcmp(error.path, "n"));
    cr_assert_not(cw_json_get_vec3(tree, "v", &vector, &error));
    cr_assert_str_eq(error.path, "v[2]");
    cr_assert_not(cw_json_get_choice(tree, "c", CW_KEYS("realtime", "manual"), &choice, &error));
    cr_assert(strstr(error.message, "did you mean 'manual'"));
    cr_assert_not(cw_json_check_keys(tree, CW_KEYS("n", "i", "f", "v", "C"), &error));
    cr_assert_str_eq(error.path, "c");
}

Test(parse, trees_can_be_edited) {
    const cJSON *original = parse("[1,2,3]", false);
    cJSON *list = cw_json_copy(&arena, original);
    cw_json_detach(list, list->child->prev);
    cw_json_detach(list, list->child);
    cw_json_insert(list, NULL, NULL, cw_json_new_text(&arena, "last"));
    cw_json_insert(list, list->child, NULL, cw_json_new(&arena, cJSON_Object));
    cw_json_insert(list, list->child->next, NULL, cw_json_new_number(&arena, 9));
    cw_json_insert(list->child, NULL, "k", cw_json_new(&arena, cJSON_NULL));
    cr_assert_str_eq(printed(list), "[{\"k\":null},9,2,\"last\"]");
    cr_assert_str_eq(printed(original), "[1,2,3]");
    cr_assert_eq(cw_json_depth(list), 2);
    cr_assert(
        cw_json_equal(parse("{\"a\":1,\"b\":[]}", false), parse("{\"b\":[ ],\"a\":1}", false)));
    cr_assert_not(cw_json_equal(parse("{\"a\":1}", false), parse("{\"b\":1}", false)));
}
