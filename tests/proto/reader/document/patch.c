#include "reader/document/patch.h"

#include "proto/reader/checking.h"
#include "json/writer.h"

#include <stdio.h>

// The patched document, or "PATH: MESSAGE". Single quotes stand for double ones, on the way in and
// out.
static const char *patched(const char *document, const char *patch) {
    static char result[1024];
    cw_arena arena = {0};
    cw_error error = {0};
    const cJSON *trees[2];
    for (int index = 0; index < 2; index++) {
        const char *given = index ? patch : document;
        char *text = cw_arena_text(&arena, given, strlen(given));
        for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
            *quote = '"';
        }
        trees[index] =
            cw_json_parse(&arena, text, strlen(text), (cw_json_options){.file = true}, &error);
        cr_assert(trees[index], "%s", error.message);
    }
    const cJSON *tree = cw_json_patch(&arena, trees[0], trees[1], &error);
    cw_writer out = {0};
    if (tree) {
        cw_write_tree(&out, tree);
    } else {
        cw_write_format(&out, "%s: %s", error.path, error.message);
    }
    snprintf(result, sizeof result, "%s", cw_writer_text(&out));
    for (char *quote = strchr(result, '"'); quote; quote = strchr(quote, '"')) {
        *quote = '\'';
    }
    cw_writer_free(&out);
    cw_arena_free(&arena);
    return result;
}

static void expect_patch(const char *patch, const char *start) {
    const char *result = patched("{'a':[1,2],'b/~':{'c':3}}", patch);
    cr_expect(strncmp(result, start, strlen(start)) == 0, "%s gives %s", patch, result);
}

// clang-format off
Test(patch, has_every_operation) {
    expect_patch("[]", "{'a':[1,2],'b/~':{'c':3}}");
    expect_patch("[{'op':'add','path':'/a/1','value':9},{'op':'add','path':'/a/-','value':8},{'op':'add','path':'/a/4','value':7}]", "{'a':[1,9,2,8,7],");
    expect_patch("[{'op':'add','path':'/a','value':null},{'op':'add','path':'/','value':0}]", "{'a':null,'b/~':{'c':3},'':0}");
    expect_patch("[{'op':'remove','path':'/b~1~0/c'},{'op':'remove','path':'/a/0'}]", "{'a':[2],'b/~':{}}");
    expect_patch("[{'op':'replace','path':'/a/0','value':[]}]", "{'a':[[],2],");
    expect_patch("[{'op':'replace','path':'','value':5}]", "5");
    expect_patch("[{'op':'move','from':'/a/0','path':'/a/1'},{'op':'move','from':'/b~1~0','path':'/ab'}]", "{'a':[2,1],'ab':{'c':3}}");
    expect_patch("[{'op':'move','from':'/a','path':'/a'}]", "{'a':[1,2],");
    expect_patch("[{'op':'copy','from':'/a','path':'/a/-'}]", "{'a':[1,2,[1,2]],");
    expect_patch("[{'op':'test','path':'','value':{'b/~':{'c':3.0},'a':[1,2]},'ignored':1}]", "{'a':[1,2],");
}

Test(patch, errors_lead_into_the_patch) {
    expect_patch("{}", ": expected a");
    expect_patch("[{'op':'ad','path':''}]", "[0].op: ");
    expect_patch("[{'op':'add','path':'/x'}]", "[0]: missing key 'value'");
    expect_patch("[{'op':'add','path':'a','value':1}]", "[0].path: a JSON pointer starts");
    expect_patch("[{'op':'add','path':'/aa/b','value':1}]", "[0].path: unknown key 'aa'; did you mean 'a'?");
    expect_patch("[{'op':'add','path':'/a/3','value':1}]", "[0].path: index 3 is beyond");
    expect_patch("[{'op':'add','path':'/a/01','value':1}]", "[0].path: '01' is no index");
    expect_patch("[{'op':'add','path':'/a/0/x','value':1}]", "[0].path: 'x' is looked for");
    expect_patch("[{'op':'remove','path':'/a/-'}]", "[0].path: '-' is past");
    expect_patch("[{'op':'remove','path':'/~2'}]", "[0].path: in a JSON pointer");
    expect_patch("[{'op':'remove','path':''}]", "[0]: the whole document");
    expect_patch("[{'op':'move','from':'/a','path':'/a/0'}]", "[0]: a value cannot be moved into itself");
    expect_patch("[{'op':'remove','path':'/a/0'},{'op':'test','path':'/a/0','value':1}]", "[1]: the test failed");
}
// clang-format on

static void expect_repeats_refused(const char *steps, const char *words) {
    cw_writer patch = {0};
    for (int index = 0; index < 200; index++) {
        cw_write_format(&patch, "%s%s", index ? "," : "[", steps);
    }
    CW_WRITE_LITERAL(&patch, "]");
    const char *result = patched("{'a':[1],'b':{}}", cw_writer_text(&patch));
    cr_expect(strstr(result, words), "%s", result);
    cw_writer_free(&patch);
}

Test(patch, cannot_blow_a_document_up) {
    expect_repeats_refused("{'op':'copy','from':'/a','path':'/a/-'}", "copies more than");
    expect_repeats_refused(
        "{'op':'move','from':'/a','path':'/b/a'},{'op':'move','from':'/b','path':'/a'},"
        "{'op':'add','path':'/b','value':{}}",
        "nested more than");
}
