// The formatter would take the JSON in these tests for C.
// clang-format off
#include "reader/analysis/graph.h"

#include "proto/reader/checking.h"

#include <string.h>

static void expect_drawn(cw_graph_format format, const char *const *lines) {
    const cw_brain *brain = test_brain(BRAIN(
        "facts": {"fed": false},
        "actions": {"say \"hi\\\" <b>": {"effects": ["fed = true"]}},
        "goals": {"eat": {"wants": "fed or fed"}},
        "machines": {"description": "x", "life": {"states": {"description": "y",
            "end": {"transitions": [{"name": "go", "on": "bell", "when": "speed < 1", "to": "lunch", "else": "end"}]},
            "lunch": {"run": "eat", "next": "end"}}}}));
    char *text = cw_brain_graph(brain, format);
    for (; *lines; lines++) {
        const char *found = strstr(text, *lines);
        cr_expect(found && !strstr(found + 1, *lines), "wanted %s once in\n%s", *lines, text);
    }
    free(text);
    cw_brain_release(brain);
}

Test(graph, as_dot) {
    expect_drawn(CW_GRAPH_DOT, CW_KEYS(
        "digraph \"test\" {\n",
        "t0 [label=\"say \\\"hi\\\\\\\" <b>\", shape=box];",
        "s2_0 -> s2_1 [label=\"go: on bell when speed < 1\"];",
        "s2_0 -> s2_0 [label=\"go: on bell unless speed < 1\"];",
        "s2_1 -> t1 [style=dashed, label=\"runs\"];",
        "t0 -> f3 [label=\"sets\"];",
        "f3 -> t1 [label=\"wants\"];\n}\n"));
}

Test(graph, mermaid_labels_are_not_markdown) {
    const cw_brain *brain = test_brain(BRAIN("actions": {
        "a*b*c": {}, "__x__": {}, "1. first": {}, "- go": {}, "[a](b)": {}, "has_apple 1.5": {}}));
    char *text = cw_brain_graph(brain, CW_GRAPH_MERMAID);
    const char *const *labels = CW_KEYS("a#42;b#42;c", "#95;#95;x#95;#95;", "1#46; first", "#45; go",
                                        "#91;a#93;(b)", "has_apple 1.5");
    for (; *labels; labels++) {
        cr_expect(strstr(text, *labels), "wanted %s in\n%s", *labels, text);
    }
    free(text);
    cw_brain_release(brain);
}

Test(graph, as_mermaid) {
    expect_drawn(CW_GRAPH_MERMAID, CW_KEYS(
        "flowchart LR\n",
        "t0[\"say #34;hi#92;#34; #60;b#62;\"]",
        "s2_0([\"end\"])",
        "s2_1 -->|\"next\"| s2_0",
        "f3 -->|\"wants\"| t1"));
}
