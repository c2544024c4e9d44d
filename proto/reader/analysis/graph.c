// Actions are joined to goals, and to one another, through the facts that they write and read, so a
// drawing grows with the brain and not with its square. Nodes have generated ids: what the brain's
// author wrote appears only in labels, escaped.
#include "reader/analysis/graph.h"

#include "brain/variants.h"
#include "reader/reader.h"
#include "json/read.h"
#include "json/writer.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

typedef enum { SOLID, DASHED } stroke;

typedef struct {
    char text[32];
} node_id;

typedef struct {
    const cw_brain *brain;
    bool dot;
    cw_writer out, label;
    // For each own, other and world fact: `joins` when it was last joined to a node; 0 until drawn.
    uint32_t *joined;
    uint32_t joins;
} drawing;

static node_id id_of(char letter, uint32_t number, uint32_t part) {
    node_id id;
    snprintf(id.text, sizeof id.text, part == CW_NONE ? "%c%u" : "%c%u_%u", letter, number, part);
    return id;
}

static node_id task_id(uint32_t task) {
    return id_of('t', task, CW_NONE);
}

// Whether Mermaid would read the character at `at` as its own syntax, as HTML or as Markdown.
static bool is_mermaid_markup(const char *label, const char *at) {
    unsigned char before = at > label ? (unsigned char)at[-1] : ' ';
    switch (*at) {
    case '_': // emphasis, except within a word
        return !isalnum(before) || !isalnum((unsigned char)at[1]);
    case ' ':
    case '-':
    case '+': // indented code, a list or a rule
        return at == label;
    case '.':
    case ')': // a numbered list, or a link that begins with "www."
        return (at > label && label + strspn(label, "0123456789") == at) ||
               (at - label >= 3 && strncasecmp(at - 3, "www", 3) == 0);
    default:
        return strchr("\"#&<>`|\\%$;:*~[]@", *at) != NULL;
    }
}

static void write_label(drawing *draw, const char *label) {
    CW_WRITE_LITERAL(&draw->out, "\"");
    for (const char *text = label; *text; text++) {
        if ((unsigned char)*text < ' ') {
            CW_WRITE_LITERAL(&draw->out, " ");
        } else if (draw->dot && strchr("\"\\", *text)) {
            cw_write_format(&draw->out, "\\%c", *text);
        } else if (draw->dot && *text == '&') {
            CW_WRITE_LITERAL(&draw->out, "&amp;");
        } else if (!draw->dot && is_mermaid_markup(label, text)) {
            cw_write_format(&draw->out, "#%d;", *text);
        } else {
            cw_write_bytes(&draw->out, text, 1);
        }
    }
    CW_WRITE_LITERAL(&draw->out, "\"");
}

static void draw_node(drawing *draw, node_id id, cw_outline shape, const char *label) {
    static const struct {
        const char *dot, *open, *close;
    } outlines[] = {
        [CW_BOX] = {"box", "[", "]"},         [CW_HEXAGON] = {"hexagon", "{{", "}}"},
        [CW_ROUND] = {"ellipse", "([", "])"}, [CW_DIAMOND] = {"diamond", "{", "}"},
        [CW_PLAIN] = {"plaintext", ">", "]"}, [CW_FRAME] = {"box3d", "[[", "]]"},
    };
    cw_write_format(&draw->out, "  %s%s", id.text, draw->dot ? " [label=" : outlines[shape].open);
    write_label(draw, label);
    if (draw->dot) {
        cw_write_format(&draw->out, ", shape=%s];\n", outlines[shape].dot);
    } else {
        cw_write_format(&draw->out, "%s\n", outlines[shape].close);
    }
}

static void draw_edge(drawing *draw, node_id from, node_id to, stroke line, const char *label) {
    if (draw->dot) {
        cw_write_format(&draw->out, "  %s -> %s [%slabel=", from.text, to.text,
                        line == DASHED ? "style=dashed, " : "");
        write_label(draw, label);
        CW_WRITE_LITERAL(&draw->out, "];\n");
        return;
    }
    cw_write_format(&draw->out, "  %s %s", from.text, line == DASHED ? "-.->" : "-->");
    if (*label) {
        CW_WRITE_LITERAL(&draw->out, "|");
        write_label(draw, label);
        CW_WRITE_LITERAL(&draw->out, "|");
    }
    cw_write_format(&draw->out, " %s\n", to.text);
}

static void draw_gotos(drawing *draw, uint32_t task, node_id from, cw_statements statements) {
    for (uint32_t index = 0; index < statements.count; index++) {
        const cw_statement *statement = &statements.items[index];
        if (statement->verb == CW_DO_GOTO) {
            draw_edge(draw, from, id_of('s', task, statement->index), SOLID, "goto");
        } else if (statement->verb == CW_DO_IF) {
            draw_gotos(draw, task, from, statement->body);
        }
    }
}

// Such as "flee: on hit when hp < 10". `json` is the transition as it was written.
static const char *describe(drawing *draw, const cw_transition *transition, const cJSON *json,
                            const char *joint) {
    cw_writer *label = &draw->label;
    label->length = 0;
    if (transition->name) {
        cw_write_format(label, "%s%s", transition->name,
                        transition->on.count || transition->when ? ":" : "");
    }
    for (uint32_t index = 0; index < transition->on.count; index++) {
        cw_write_format(label, "%s%s",
                        index           ? ", "
                        : label->length ? " on "
                                        : "on ",
                        draw->brain->events[transition->on.items[index]].name);
    }
    const cJSON *when = cw_json_member(json, "when");
    if (when) {
        cw_write_format(label, "%s%s %s", label->length ? " " : "", joint,
                        cJSON_IsString(when) ? when->valuestring
                        : cJSON_IsTrue(when) ? "true"
                                             : "false");
    }
    return cw_writer_text(label);
}

static void draw_transitions(drawing *draw, uint32_t task, node_id from, cw_transitions transitions,
                             const cJSON *list) {
    const cw_transition *transition = transitions.items;
    for (const cJSON *json = list ? list->child : NULL; json; json = json->next, transition++) {
        if (transition->to != CW_NONE) {
            draw_edge(draw, from, id_of('s', task, transition->to), SOLID,
                      describe(draw, transition, json, "when"));
        }
        if (transition->internal) {
            draw_edge(draw, from, from, DASHED, describe(draw, transition, json, "when"));
        }
        if (transition->otherwise != CW_NONE) {
            draw_edge(draw, from, id_of('s', task, transition->otherwise), SOLID,
                      describe(draw, transition, json, "unless"));
        }
        draw_gotos(draw, task, from, transition->then);
    }
}

// Skips a map's description.
static const cJSON *first_object(const cJSON *member) {
    return member && !cJSON_IsObject(member) ? member->next : member;
}

static void draw_states(drawing *draw, const cw_machine *machine) {
    cw_write_format(&draw->out, draw->dot ? "  subgraph cluster_%u {\n  label=" : "  subgraph m%u[",
                    machine->task);
    write_label(draw, machine->name);
    cw_write_format(&draw->out, "%s\n", draw->dot ? ";" : "]");
    draw_node(draw, task_id(machine->task), CW_FRAME, machine->name);
    if (machine->any.count) {
        draw_node(draw, id_of('a', machine->task, CW_NONE), CW_PLAIN, "any state");
    }
    for (uint32_t state = 0; state < machine->state_count; state++) {
        static const char *const ends[] = {[CW_NOT_FINAL] = "",
                                           [CW_FINAL_DONE] = " (final: done)",
                                           [CW_FINAL_FAILED] = " (final: failed)"};
        draw->label.length = 0;
        cw_write_format(&draw->label, "%s%s", machine->states[state].name,
                        ends[machine->states[state].final]);
        draw_node(draw, id_of('s', machine->task, state), CW_ROUND, cw_writer_text(&draw->label));
    }
    cw_write_format(&draw->out, "  %s\n", draw->dot ? "}" : "end");
}

static void draw_machine(drawing *draw, const cw_machine *machine, const cJSON *json) {
    uint32_t task = machine->task;
    draw_edge(draw, task_id(task), id_of('s', task, machine->initial), SOLID, "initial");
    draw_transitions(draw, task, id_of('a', task, CW_NONE), machine->any,
                     cw_json_member(json, "any"));
    json = first_object(cw_json_member(json, "states")->child);
    for (uint32_t index = 0; index < machine->state_count;
         index++, json = first_object(json->next)) {
        const cw_state *state = &machine->states[index];
        node_id id = id_of('s', task, index);
        draw_transitions(draw, task, id, state->transitions, cw_json_member(json, "transitions"));
        draw_gotos(draw, task, id, state->on_enter);
        draw_gotos(draw, task, id, state->on_think);
        draw_gotos(draw, task, id, state->on_leave);
        if (state->next != CW_NONE) {
            draw_edge(draw, id, id_of('s', task, state->next), SOLID, "next");
        }
        if (state->run != CW_NONE) {
            draw_edge(draw, id, task_id(state->run), DASHED, "runs");
        }
    }
}

static void draw_machines(drawing *draw) {
    const cw_brain *brain = draw->brain;
    cw_arena arena = {0};
    cw_error error;
    // Conditions are shown as they were written, which only the source knows.
    const cJSON *source =
        cw_json_parse(&arena, brain->source, strlen(brain->source), (cw_json_options){0}, &error);
    const cJSON *json = first_object(cw_json_member(source, "machines")->child);
    for (uint32_t index = 0; index < brain->machine_count;
         index++, json = first_object(json->next)) {
        draw_machine(draw, &brain->machines[index], json);
    }
    cw_arena_free(&arena);
}

// The node of the fact that `expr` is. False if it is none, or is joined to this node already.
static bool join_fact(drawing *draw, const cw_expr *expr, node_id *id) {
    const cw_brain *brain = draw->brain;
    if (expr->op != CW_OP_FACT && expr->op != CW_OP_OTHER && expr->op != CW_OP_WORLD) {
        return false;
    }
    bool shared = expr->op == CW_OP_WORLD;
    uint32_t slot = expr->index + (shared ? 2 : expr->op == CW_OP_OTHER) * brain->all_fact_count;
    *id = id_of('f', slot, CW_NONE);
    if (!draw->joined[slot]) {
        draw->label.length = 0;
        cw_write_format(&draw->label,
                        shared                    ? "world.%s"
                        : expr->op == CW_OP_OTHER ? "another's %s"
                                                  : "%s",
                        (shared ? brain->world_facts : brain->facts)[expr->index].name);
        draw_node(draw, *id, CW_PLAIN, cw_writer_text(&draw->label));
    }
    bool fresh = draw->joined[slot] != draw->joins;
    draw->joined[slot] = draw->joins;
    return fresh;
}

static void draw_reads(drawing *draw, const cw_expr *expr, uint32_t task, const char *label) {
    node_id fact;
    if (!expr) {
        return;
    }
    if (join_fact(draw, expr, &fact)) {
        draw_edge(draw, fact, task_id(task), SOLID, label);
    }
    for (size_t index = 0; index < CW_COUNT_OF(expr->operands); index++) {
        draw_reads(draw, expr->operands[index], task, label);
    }
}

static void draw_writes(drawing *draw, const cw_action *action) {
    for (uint32_t step = 0; step < action->effects.count; step++) {
        node_id fact;
        if (join_fact(draw, action->effects.items[step].place, &fact)) {
            draw_edge(draw, task_id(action->task), fact, SOLID, "sets");
        }
    }
}

static void draw_planning(drawing *draw) {
    const cw_brain *brain = draw->brain;
    for (uint32_t index = 0; index < brain->action_count; index++) {
        const cw_action *action = &brain->actions[index];
        draw->joins++;
        CW_EACH_VARIANT (variant, action) {
            draw_reads(draw, brain->actions[variant].requires, action->task, "requires");
        }
        draw->joins++;
        CW_EACH_VARIANT (variant, action) {
            draw_writes(draw, &brain->actions[variant]);
        }
    }
    for (uint32_t index = 0; index < brain->goal_count; index++) {
        draw->joins++;
        draw_reads(draw, brain->goals[index].wants, brain->goals[index].task, "wants");
    }
}

// Such as "open: run kick, retry 2".
static const char *describe_node(drawing *draw, const cw_tree_node *node) {
    static const char *const results[] = {[CW_KEEP_RESULT] = "",
                                          [CW_INVERT] = ", inverted",
                                          [CW_ALWAYS_DONE] = ", always done",
                                          [CW_ALWAYS_FAILED] = ", always failed"};
    cw_writer *label = &draw->label;
    label->length = 0;
    if (node->name) {
        cw_write_format(label, "%s: ", node->name);
    }
    cw_write_format(label, "%s%s%s%s%s%s", node->reactive ? "reactive " : "",
                    node->shuffled ? "random " : "", cw_node_kind_names[node->kind],
                    *node->text ? " " : "", node->text, node->until_any ? " until any" : "");
    cw_write_format(label, "%s%s%s%s", node->when ? ", when" : "", node->keeps ? ", while" : "",
                    node->timeout ? ", timeout" : "", node->cooldown ? ", cooldown" : "");
    if (node->retry) {
        cw_write_format(label, ", retry %u", node->retry);
    }
    if (node->repeat == CW_FOREVER) {
        CW_WRITE_LITERAL(label, ", repeat forever");
    } else if (node->repeat > 1) {
        cw_write_format(label, ", repeat %u", node->repeat);
    }
    cw_write_format(label, "%s", results[node->result]);
    return cw_writer_text(label);
}

static void draw_tree(drawing *draw, const cw_tree *tree) {
    for (uint32_t number = 0; number < tree->node_count; number++) {
        const cw_tree_node *node = &tree->nodes[number];
        draw_node(draw, id_of('n', tree->task, number), node->end > number + 1 ? CW_BOX : CW_ROUND,
                  describe_node(draw, node));
    }
    draw_edge(draw, task_id(tree->task), id_of('n', tree->task, 0), SOLID, "root");
    for (uint32_t number = 0; number < tree->node_count; number++) {
        node_id id = id_of('n', tree->task, number);
        uint32_t place = 0;
        CW_EACH_CHILD (child, tree, number) {
            draw->label.length = 0;
            cw_write_format(&draw->label, "%u", ++place);
            draw_edge(draw, id, id_of('n', tree->task, child), SOLID, cw_writer_text(&draw->label));
        }
        if (tree->nodes[number].run != CW_NONE) {
            draw_edge(draw, id, task_id(tree->nodes[number].run), DASHED, "runs");
        }
    }
}

static void draw_task(drawing *draw, uint32_t task) {
    const cw_task *drawn = &draw->brain->tasks[task];
    if (drawn->kind == CW_TASK_MACHINE) {
        draw_states(draw, &draw->brain->machines[drawn->index]);
    } else {
        draw_node(draw, task_id(task), cw_task_readers[drawn->kind]->outline, drawn->name);
    }
}

static void draw_choices(drawing *draw) {
    const cw_brain *brain = draw->brain;
    for (uint32_t index = 0; index < brain->planner_count; index++) {
        const cw_planner *planner = &brain->planners[index];
        for (uint32_t goal = 0; goal < planner->goals.count; goal++) {
            draw_edge(draw, task_id(planner->task),
                      task_id(brain->goals[planner->goals.items[goal]].task), DASHED, "pursues");
        }
    }
    for (uint32_t index = 0; index < brain->utility_count; index++) {
        const cw_utility *utility = &brain->utilities[index];
        for (uint32_t option = 0; option < utility->option_count; option++) {
            draw_edge(draw, task_id(utility->task), task_id(utility->options[option].run), DASHED,
                      utility->options[option].name);
        }
    }
}

char *cw_brain_graph(const cw_brain *brain, cw_graph_format format) {
    drawing draw = {.brain = brain, .dot = format == CW_GRAPH_DOT};
    draw.joined = cw_allocate(2 * (size_t)brain->all_fact_count + brain->world_fact_count,
                              sizeof *draw.joined);
    if (draw.dot) {
        CW_WRITE_LITERAL(&draw.out, "digraph ");
        write_label(&draw, brain->name);
        CW_WRITE_LITERAL(&draw.out, " {\n  rankdir=LR;\n");
    } else {
        CW_WRITE_LITERAL(&draw.out, "flowchart LR\n");
    }
    for (uint32_t task = 0; task < brain->task_count; task++) {
        draw_task(&draw, task);
    }
    if (brain->machine_count) {
        draw_machines(&draw);
    }
    for (uint32_t tree = 0; tree < brain->tree_count; tree++) {
        draw_tree(&draw, &brain->trees[tree]);
    }
    draw_choices(&draw);
    draw_planning(&draw);
    if (draw.dot) {
        CW_WRITE_LITERAL(&draw.out, "}\n");
    }
    char *text = cw_copy_text(cw_writer_text(&draw.out));
    cw_writer_free(&draw.out);
    cw_writer_free(&draw.label);
    free(draw.joined);
    return text;
}
