// Compiles a behaviour tree.
#include "base/random.h"
#include "base/unreachable.h"
#include "reader/reader.h"
#include "json/writer.h"

#include <string.h>

typedef struct {
    cw_reader *reader;
    CW_VECTOR(cw_tree_node) nodes;
    CW_VECTOR(cw_node_source) sources;
} tree_reader;

static void read_node(tree_reader *read, const cJSON *json, uint32_t parent, const char *path,
                      uint32_t depth);

// A node that is a task's name has no members.
static const cJSON *member_of(const cJSON *json, const char *key) {
    return cJSON_IsObject(json) ? cw_json_member(json, key) : NULL;
}

// The member that says what the node is; NULL after refusing the node.
static const cJSON *find_kind(cw_document *document, const cJSON *json, cw_node_kind *kind) {
    *kind = CW_NODE_RUN;
    if (cJSON_IsString(json)) {
        return json;
    }
    const cJSON *found = NULL;
    for (cw_node_kind each = 0; each < (cw_node_kind)CW_NODE_KINDS; each++) {
        const cJSON *member = cw_json_member(json, cw_node_kind_names[each]);
        if (member && found) {
            cw_refuse(document, member,
                      "a node is one thing, and this has both '%s' and '%s'; list them in a "
                      "'sequence'%s",
                      found->string, member->string,
                      each == CW_NODE_IF || *kind == CW_NODE_IF ? ", or use 'when' for 'if'" : "");
            return NULL;
        }
        if (member) {
            found = member;
            *kind = each;
        }
    }
    if (!found && !cw_node_of(json)->pruned) {
        cw_refuse(document, json,
                  "a node needs one of 'run', 'if', 'do', 'wait', 'wait_for', 'sequence', "
                  "'selector', 'parallel' and 'for'");
    }
    return found;
}

static void refuse_misplaced_keys(cw_document *document, const cJSON *json,
                                  const cw_tree_node *node) {
    enum { IN_TURN = 1 << CW_NODE_SEQUENCE | 1 << CW_NODE_SELECTOR };
    static const struct {
        const char *key;
        uint32_t kinds;
        const char *owners;
    } keys[] = {
        {"params", 1 << CW_NODE_RUN, "'run'"},
        {"then", 1 << CW_NODE_WAIT_FOR, "'wait_for'"},
        {"reactive", IN_TURN, "'sequence' or 'selector'"},
        {"order", IN_TURN, "'sequence' or 'selector'"},
        {"until", 1 << CW_NODE_PARALLEL, "'parallel'"},
        {"each", 1 << CW_NODE_FOR, "'for'"},
    };
    for (size_t index = 0; index < CW_COUNT_OF(keys); index++) {
        const cJSON *member = member_of(json, keys[index].key);
        if (member && !(keys[index].kinds >> node->kind & 1)) {
            cw_refuse(document, member, "'%s' goes with %s, not with '%s'", keys[index].key,
                      keys[index].owners, cw_node_kind_names[node->kind]);
        }
    }
    if (member_of(json, "resume") && node->parent != CW_NONE) {
        cw_refuse(document, member_of(json, "resume"), "only a whole tree can have 'resume'");
    }
}

// An event's data is gone by the time that any other part of a tree runs.
static void refuse_event_data(cw_place *place, const cJSON *json) {
    if (place->uses.event) {
        cw_refuse(place->reader->document, json,
                  "in a tree, only the 'then' and 'when' of a 'wait_for' can read an event's data");
    }
    place->uses.event = false;
}

static const cw_expr *read_condition(cw_place *place, const cJSON *json, const char *key) {
    const cw_expr *condition = cw_read_condition(place, json, key);
    refuse_event_data(place, cw_json_member(json, key));
    return condition;
}

static const cw_expr *read_seconds(cw_place *place, const cJSON *json, const char *key) {
    const cw_expr *seconds = cw_read_amount(place, json, key);
    refuse_event_data(place, cw_json_member(json, key));
    return seconds;
}

static cw_statements read_statements(cw_place *place, const cJSON *json, const char *key) {
    cw_statements statements = cw_read_statements(place, cw_json_member(json, key));
    refuse_event_data(place, cw_json_member(json, key));
    return statements;
}

static uint32_t read_repeat(const cJSON *json) {
    if (!json) {
        return 1;
    }
    return cJSON_IsString(json) ? CW_FOREVER : (uint32_t)json->valuedouble;
}

static void read_decorators(cw_place *place, const cJSON *json, cw_tree_node *node) {
    cw_reader *reader = place->reader;
    const cJSON *name = cw_json_member(json, "name");
    if (name && cw_check_name(reader->document, name, name->valuestring)) {
        node->name = cw_keep_text(reader, name->valuestring);
    }
    node->when = cw_read_condition(place, json, "when");
    if (node->kind == CW_NODE_WAIT_FOR && place->uses.event) {
        node->value = node->when;
        node->when = NULL;
        place->uses.event = false;
    }
    refuse_event_data(place, cw_json_member(json, "when"));
    node->keeps = read_condition(place, json, "while");
    node->timeout = read_seconds(place, json, "timeout");
    node->cooldown = read_seconds(place, json, "cooldown");
    node->retry = (uint32_t)cw_member_number(json, "retry", 0);
    node->repeat = read_repeat(cw_json_member(json, "repeat"));
    node->result =
        (cw_result_rule)cw_member_choice(json, "result", CW_KEYS("", "invert", "done", "failed"));
    node->on_start = read_statements(place, json, "on_start");
    place->may |= CW_MAY_READ_RESULT;
    node->on_end = read_statements(place, json, "on_end");
    place->may &= ~(uint32_t)CW_MAY_READ_RESULT;
}

static void read_wait_for(cw_place *place, const cJSON *json, const cJSON *what,
                          cw_tree_node *node) {
    cw_reader *reader = place->reader;
    node->events = cw_read_events(reader, what);
    if (cw_indexes_contain(node->events, CW_EVENT_TASK_DONE) ||
        cw_indexes_contain(node->events, CW_EVENT_TASK_FAILED)) {
        cw_refuse(reader->document, what,
                  "only a state hears 'done' and 'failed'; in a tree, put what comes next in a "
                  "'sequence' or a 'selector'");
    }
    node->body = cw_read_statements(place, cw_json_member(json, "then"));
    place->uses.event = false;
}

static void read_for(cw_place *place, const cJSON *json, const cJSON *what, cw_tree_node *node) {
    cw_reader *reader = place->reader;
    if (cw_json_count(what) != 1) {
        cw_refuse(reader->document, what,
                  "'for' binds one name, as in {\"foe\": \"foes\"}; for several, nest them");
        return;
    }
    if (!cw_json_member(json, "each") && !cw_node_of(json)->pruned) {
        cw_refuse(reader->document, json, "missing key 'each'");
    }
    node->query = cw_read_query_name(place, what->child);
    refuse_event_data(place, what->child);
    node->params = cw_read_params(place, what, false, 0);
}

// `what` is the member that gave the node its kind.
static void read_body(cw_place *place, const cJSON *json, const cJSON *what, cw_tree_node *node) {
    switch (node->kind) {
    case CW_NODE_RUN:
        node->run = cw_read_task_name(place->reader, what);
        node->params = cw_read_params(place, member_of(json, "params"), true, 0);
        refuse_event_data(place, member_of(json, "params"));
        break;
    case CW_NODE_IF:
        node->value = read_condition(place, json, "if");
        break;
    case CW_NODE_DO:
        node->body = read_statements(place, json, "do");
        break;
    case CW_NODE_WAIT:
        node->value = read_seconds(place, json, "wait");
        break;
    case CW_NODE_WAIT_FOR:
        read_wait_for(place, json, what, node);
        break;
    case CW_NODE_SEQUENCE:
    case CW_NODE_SELECTOR:
    case CW_NODE_PARALLEL:
        node->reactive = cw_member_bool(json, "reactive", false);
        node->shuffled = cw_member_choice(json, "order", CW_KEYS("listed", "random"));
        node->until_any = cw_member_choice(json, "until", CW_KEYS("all", "any"));
        if (!what->child) {
            cw_refuse(place->reader->document, what, "a %s needs at least one node", what->string);
        }
        break;
    case CW_NODE_FOR:
        read_for(place, json, what, node);
        break;
    }
}

static const char *describe(cw_reader *reader, const cJSON *what, cw_node_kind kind) {
    bool is_list = cJSON_IsArray(what) || cJSON_IsObject(what);
    if (!is_list) {
        return cw_keep_text(reader, cw_expression_text(reader, what));
    }
    cw_writer text = {0};
    bool lists_text = kind == CW_NODE_DO || kind == CW_NODE_WAIT_FOR || kind == CW_NODE_FOR;
    for (const cJSON *item = what->child; item && lists_text; item = item->next) {
        if (text.length) {
            cw_write_format(&text, "%s", kind == CW_NODE_DO ? "; " : ", ");
        }
        if (kind == CW_NODE_FOR) {
            cw_write_format(&text, "%s in ", item->string);
        }
        cw_write_format(&text, "%s", item->valuestring);
    }
    const char *kept = cw_keep_text(reader, cw_writer_text(&text));
    cw_writer_free(&text);
    return kept;
}

static const char *path_within(cw_reader *reader, const char *outer, const char *key,
                               uint32_t index) {
    cw_writer path = {0};
    cw_write_format(&path, "%s%s%s", outer, *outer ? "." : "", key);
    if (index != CW_NONE) {
        cw_write_format(&path, "[%u]", index);
    }
    const char *kept = cw_keep_text(reader, cw_writer_text(&path));
    cw_writer_free(&path);
    return kept;
}

// Gives the node its identity. `seen` and `counts` hold those of its earlier siblings.
static void identify(tree_reader *read, uint32_t number, cw_names *seen, uint32_t *counts) {
    cw_tree_node *node = &read->nodes.items[number];
    cw_writer key = {0};
    if (node->name) {
        cw_write_format(&key, "name %s", node->name);
    } else {
        cw_write_format(&key, "%s %s", cw_node_kind_names[node->kind],
                        node->kind == CW_NODE_RUN ? node->text : "");
    }
    uint32_t earlier = counts[cw_names_add(seen, cw_writer_text(&key))]++;
    node->identity = cw_hash_combine(cw_hash_text(cw_writer_text(&key)), earlier);
    cw_writer_free(&key);
    if (node->name && earlier) {
        cw_refuse(read->reader->document, member_of(read->sources.items[number].json, "name"),
                  "another node of this list is already called '%s'", node->name);
    }
}

static void read_children(tree_reader *read, const cJSON *list, uint32_t number, uint32_t depth) {
    const char *path = read->nodes.items[number].path;
    uint32_t *counts = CW_NEW(&read->reader->document->arena, uint32_t, cw_json_count(list));
    cw_names seen = {0};
    uint32_t index = 0;
    for (const cJSON *json = list->child; json && read->nodes.count <= CW_MOST_NODES;
         json = json->next) {
        uint32_t child = (uint32_t)read->nodes.count;
        read_node(read, json, number, path_within(read->reader, path, list->string, index++),
                  depth + 1);
        identify(read, child, &seen, counts);
    }
    cw_names_free(&seen);
}

static void read_beneath(tree_reader *read, const cJSON *json, const cJSON *what, uint32_t number,
                         uint32_t depth) {
    cw_node_kind kind = read->nodes.items[number].kind;
    const cJSON *each = kind == CW_NODE_FOR ? member_of(json, "each") : NULL;
    bool lists = kind == CW_NODE_SEQUENCE || kind == CW_NODE_SELECTOR || kind == CW_NODE_PARALLEL;
    if ((each || lists) && depth == CW_MOST_NODE_DEPTH) {
        cw_refuse_over(read->reader->document, what, "nodes beneath one another",
                       CW_MOST_NODE_DEPTH);
    } else if (each) {
        const char *path = read->nodes.items[number].path;
        read_node(read, each, number, path_within(read->reader, path, "each", CW_NONE), depth + 1);
    } else if (lists) {
        read_children(read, what, number, depth);
    }
}

static void read_node(tree_reader *read, const cJSON *json, uint32_t parent, const char *path,
                      uint32_t depth) {
    cw_reader *reader = read->reader;
    cw_place place = {.reader = reader, .flags = CW_ALLOW_RANDOM, .may = CW_MAY_READ_CONTEXT};
    cw_tree_node node = {
        .parent = parent, .run = CW_NONE, .query = CW_NONE, .repeat = 1, .path = path, .text = ""};
    const cJSON *what = find_kind(reader->document, json, &node.kind);
    if (what) {
        refuse_misplaced_keys(reader->document, json, &node);
        read_body(&place, json, what, &node);
        node.text = describe(reader, what, node.kind);
    }
    if (cJSON_IsObject(json)) {
        read_decorators(&place, json, &node);
    }
    uint32_t number = (uint32_t)read->nodes.count;
    CW_PUSH(read->nodes, node);
    CW_PUSH(read->sources, (cw_node_source){json, place.uses.needs});
    if (what) {
        read_beneath(read, json, what, number, depth);
    }
    read->nodes.items[number].end = (uint32_t)read->nodes.count;
}

// The next free columns, counted over the whole brain.
typedef struct {
    uint32_t slot, outer_value;
} columns;

static uint32_t take_if(uint32_t *next, bool needed) {
    return needed ? (*next)++ : CW_NONE;
}

static bool keeps_something_for_its_body(const cw_tree_node *node) {
    return node->kind == CW_NODE_WAIT || node->kind == CW_NODE_WAIT_FOR ||
           node->kind == CW_NODE_FOR || node->shuffled;
}

// Children take their columns after their parent's. Only those of a `parallel` run together, so
// the others' start from the same one.
static columns assign_columns(cw_tree_node *nodes, uint32_t number, columns next) {
    cw_tree_node *node = &nodes[number];
    node->slots[CW_SLOT_TIMEOUT] = take_if(&next.slot, node->timeout);
    node->slots[CW_SLOT_TRIES] = take_if(&next.slot, node->retry);
    node->slots[CW_SLOT_PASSES] =
        take_if(&next.slot, node->repeat > 1 && node->repeat != CW_FOREVER);
    node->slots[CW_SLOT_BODY] = take_if(&next.slot, keeps_something_for_its_body(node));
    node->params.first_outer = next.outer_value;
    next.outer_value += node->params.count;
    columns most = next;
    for (uint32_t child = number + 1; child < node->end; child = nodes[child].end) {
        columns after = assign_columns(nodes, child, node->kind == CW_NODE_PARALLEL ? most : next);
        most.slot = after.slot > most.slot ? after.slot : most.slot;
        if (after.outer_value > most.outer_value) {
            most.outer_value = after.outer_value;
        }
    }
    return most;
}

static void lay_out(cw_brain *brain, cw_tree *tree, cw_tree_node *nodes) {
    columns used =
        assign_columns(nodes, 0, (columns){brain->node_slot_count, brain->outer_value_count});
    for (uint32_t number = 0; number < tree->node_count; number++) {
        nodes[number].slots[CW_SLOT_COOLDOWN] = take_if(&used.slot, nodes[number].cooldown);
    }
    brain->node_slot_count = used.slot;
    brain->outer_value_count = used.outer_value;
    tree->first_node = brain->node_count;
    brain->node_count += tree->node_count;
}

static bool is_timed(const cw_tree_node *node) {
    return node->timeout || node->kind == CW_NODE_WAIT;
}

static bool binds(const cw_tree_node *node) {
    return node->params.count > 0;
}

static bool listens(const cw_tree_node *node) {
    return node->kind == CW_NODE_WAIT_FOR;
}

static cw_indexes list_nodes(cw_brain *brain, const cw_tree *tree,
                             bool (*is_wanted)(const cw_tree_node *node)) {
    uint32_t *items = CW_NEW(&brain->arena, uint32_t, tree->node_count);
    uint32_t count = 0;
    for (uint32_t number = 0; number < tree->node_count; number++) {
        if (is_wanted(&tree->nodes[number])) {
            items[count++] = number;
        }
    }
    return (cw_indexes){items, count};
}

static void compile_tree(cw_reader *reader, const cJSON *json, void *compiled) {
    cw_brain *brain = reader->brain;
    cw_tree *tree = compiled;
    tree_reader read = {.reader = reader};
    read_node(&read, json, CW_NONE, "", 1);
    tree->node_count = (uint32_t)read.nodes.count;
    cw_tree_node *nodes =
        cw_arena_copy(&brain->arena, read.nodes.items, tree->node_count * sizeof *nodes);
    tree->nodes = nodes;
    tree->resumes = cJSON_IsTrue(member_of(json, "resume"));
    lay_out(brain, tree, nodes);
    if (brain->node_count > CW_MOST_NODES && tree->first_node <= CW_MOST_NODES) {
        cw_refuse_over(reader->document, json, "nodes in trees", CW_MOST_NODES);
    }
    tree->timed = list_nodes(brain, tree, is_timed);
    tree->binders = list_nodes(brain, tree, binds);
    tree->listeners = list_nodes(brain, tree, listens);
    uint32_t *branches = cw_make_branches(reader, tree->task, tree->node_count);
    for (uint32_t number = 0; number < tree->node_count; number++) {
        branches[number] = nodes[number].run;
    }
    CW_PUSH(reader->node_sources, cw_arena_copy(&reader->document->arena, read.sources.items,
                                                tree->node_count * sizeof(cw_node_source)));
    CW_FREE_VECTOR(read.nodes);
    CW_FREE_VECTOR(read.sources);
}

const cw_task_reader cw_tree_reader = {.compile = compile_tree, .outline = CW_FRAME};
