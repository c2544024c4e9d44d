// Finds what is legal in a behaviour tree but probably a mistake.
#include "base/unreachable.h"
#include "reader/reader.h"

// The ways in which a node may end.
enum { DONE = 1, FAILED = 2, EITHER = 3 };

typedef struct {
    cw_reader *reader;
    const cw_tree *tree;
    const cw_node_source *sources;
} checker;

static int check_node(const checker *check, uint32_t number);

static void warn(const checker *check, uint32_t number, const char *key, const char *text) {
    const cJSON *json = check->sources[number].json;
    cw_warn(check->reader->document, key ? cw_json_member(json, key) : json, "%s", text);
}

static int check_in_turn(const checker *check, uint32_t number) {
    const cw_tree *tree = check->tree;
    const cw_tree_node *node = &tree->nodes[number];
    int goes_on = node->kind == CW_NODE_SEQUENCE ? DONE : FAILED;
    int ends = 0;
    bool passes = true;
    bool rereads = false;
    CW_EACH_CHILD (child, tree, number) {
        int child_ends = check_node(check, child);
        bool is_last = tree->nodes[child].end == node->end;
        if (passes && !(child_ends & goes_on) && !is_last && !node->shuffled) {
            warn(check, tree->nodes[child].end, NULL,
                 goes_on == DONE ? "this never runs: the node before it is never done"
                                 : "this never runs: the node before it never fails");
        }
        passes &= (child_ends & goes_on) != 0;
        ends |= child_ends & ~goes_on;
        rereads |=
            (!is_last || node->shuffled) && (goes_on == FAILED || tree->nodes[child].is_condition);
    }
    if (node->reactive && !rereads) {
        warn(check, number, "reactive",
             goes_on == DONE ? "no condition comes before another node here, so 'reactive' does "
                               "nothing; 'while' keeps a condition on any node"
                             : "with one branch, 'reactive' does nothing");
    }
    return ends | (passes ? goes_on : 0) | (node->reactive && goes_on == DONE ? FAILED : 0);
}

static int check_parallel(const checker *check, uint32_t number) {
    int some = 0;
    int every = EITHER;
    CW_EACH_CHILD (child, check->tree, number) {
        int ends = check_node(check, child);
        some |= ends;
        every &= ends;
    }
    return check->tree->nodes[number].until_any ? some : (some & FAILED) | (every & DONE);
}

static int check_body(const checker *check, uint32_t number) {
    const cw_tree_node *node = &check->tree->nodes[number];
    switch (node->kind) {
    case CW_NODE_RUN:
    case CW_NODE_IF: // even a constant one, which is usually a `define` that someone will tune
        return EITHER;
    case CW_NODE_DO:
    case CW_NODE_WAIT:
    case CW_NODE_WAIT_FOR:
        return DONE;
    case CW_NODE_SEQUENCE:
    case CW_NODE_SELECTOR:
        return check_in_turn(check, number);
    case CW_NODE_PARALLEL:
        return check_parallel(check, number);
    case CW_NODE_FOR:
        return DONE | check_node(check, number + 1);
    }
    CW_UNREACHABLE();
}

static int check_node(const checker *check, uint32_t number) {
    const cw_tree_node *node = &check->tree->nodes[number];
    int ends = check_body(check, number);
    if (node->retry && !(ends & FAILED)) {
        warn(check, number, "retry", "what this node does never fails, so it is never retried");
    }
    bool is_instant = node->kind == CW_NODE_DO || node->kind == CW_NODE_IF;
    if (node->repeat == CW_FOREVER && is_instant) {
        warn(check, number, "repeat",
             "this takes no time, so it repeats up to the 'chain' limit at every think");
    }
    ends &= node->repeat == CW_FOREVER ? FAILED : EITHER;
    ends |= node->when || node->keeps || node->timeout || node->cooldown ? FAILED : 0;
    switch (node->result) {
    case CW_KEEP_RESULT:
        return ends;
    case CW_INVERT:
        return (ends & DONE ? FAILED : 0) | (ends & FAILED ? DONE : 0);
    case CW_ALWAYS_DONE:
        return ends ? DONE : 0;
    case CW_ALWAYS_FAILED:
        return ends ? FAILED : 0;
    }
    CW_UNREACHABLE();
}

void cw_find_tree_warnings(cw_reader *reader) {
    for (uint32_t index = 0; index < reader->brain->tree_count; index++) {
        check_node(
            &(checker){reader, &reader->brain->trees[index], reader->node_sources.items[index]}, 0);
    }
}
