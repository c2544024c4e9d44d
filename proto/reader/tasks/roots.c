// How tasks compose: no cycles, a bounded depth, and which of them are the roots.
#include "reader/tasks/composition.h"
#include "json/writer.h"

#include <stdio.h>

enum { UNSEEN = 0, OPEN = INT32_MAX };

typedef struct {
    uint32_t height; // in tasks, itself included; or UNSEEN or OPEN
    uint32_t parent; // some task that names it, or CW_NONE
    uint32_t root;   // the one that it runs beneath, or CW_NONE
} task_node;

typedef struct {
    cw_reader *reader;
    task_node *tasks;
    cw_composition composition;
} task_graph;

static const cJSON *json_of(const cw_reader *reader, uint32_t task) {
    return reader->task_section.entries.items[task].json;
}

static const cJSON *run_key_of(const cw_reader *reader, uint32_t task, uint32_t branch) {
    if (reader->tasks[task].kind == CW_TASK_TREE) {
        return reader->node_sources.items[reader->tasks[task].index][branch].json;
    }
    const char *key = cw_task_readers[reader->tasks[task].kind]->branch_key;
    return cw_json_member(
        cJSON_GetArrayItem(cw_json_member(json_of(reader, task), key), (int)branch), "run");
}

static bool refuse_cycle(const task_graph *all, uint32_t task, uint32_t branch, uint32_t child) {
    const cw_reader *reader = all->reader;
    cw_writer trail = {0};
    for (uint32_t link = task; link != child; link = all->tasks[link].parent) {
        cw_write_format(&trail, "'%s', which runs beneath ", reader->tasks[link].name);
    }
    cw_refuse(reader->document, run_key_of(reader, task, branch),
              "a cycle of tasks: '%s' runs beneath %s'%s'", reader->tasks[child].name,
              cw_writer_text(&trail), reader->tasks[child].name);
    cw_writer_free(&trail);
    return false;
}

static bool measure(task_graph *all, uint32_t task, uint32_t depth) {
    cw_reader *reader = all->reader;
    uint32_t most = reader->document->limits->task_depth;
    uint32_t height = 1;
    all->tasks[task].height = OPEN;
    for (uint32_t branch = 0; branch < reader->brain->tasks[task].branches.count; branch++) {
        uint32_t child = reader->brain->tasks[task].branches.items[branch];
        if (child == CW_NONE) {
            continue;
        }
        task_node *below = &all->tasks[child];
        if (below->height == OPEN) {
            return refuse_cycle(all, task, branch, child);
        }
        if (depth + (below->height == UNSEEN ? 1 : below->height) > most) {
            return cw_refuse_over(reader->document, run_key_of(reader, task, branch),
                                  "tasks beneath one another", most);
        }
        below->parent = task;
        if (below->height == UNSEEN && !measure(all, child, depth + 1)) {
            return false;
        }
        height = below->height >= height ? below->height + 1 : height;
        reader->tasks[task].acts |= reader->tasks[child].acts;
    }
    all->tasks[task].height = height;
    cw_compose_task(&all->composition, task);
    return true;
}

// An agent has one instance of each task, so two roots cannot share one.
static bool assign_root(task_graph *all, uint32_t task, uint32_t root, const cJSON *json) {
    const cw_brain *brain = all->reader->brain;
    uint32_t earlier = all->tasks[task].root;
    if (earlier != CW_NONE) {
        return earlier == root || cw_refuse(all->reader->document, json,
                                            "'%s' would run under both '%s' and '%s', but an agent "
                                            "has one instance of each task",
                                            brain->tasks[task].name, brain->tasks[earlier].name,
                                            brain->tasks[root].name);
    }
    all->tasks[task].root = root;
    for (uint32_t branch = 0; branch < brain->tasks[task].branches.count; branch++) {
        uint32_t child = brain->tasks[task].branches.items[branch];
        if (child != CW_NONE && !assign_root(all, child, root, json)) {
            return false;
        }
    }
    return true;
}

static bool fits_beside_earlier_roots(const task_graph *all, uint32_t task, const cJSON *json) {
    cw_reader *reader = all->reader;
    const cw_footprint *footprints = all->composition.footprints;
    bool fits = true;
    bool may_clash = footprints[task].channels || footprints[task].binds || footprints[task].reads;
    for (uint32_t root = 0; may_clash && fits && root < reader->brain->roots.count; root++) {
        uint32_t earlier = reader->brain->roots.items[root];
        char whose[2 * CW_LONGEST_NAME + sizeof "'' and ''"];
        snprintf(whose, sizeof whose, "'%s' and '%s'", reader->tasks[earlier].name,
                 reader->tasks[task].name);
        // Format 1 lets the options of two roots bind one name.
        cw_footprint both[] = {footprints[earlier], footprints[task]};
        both[0].binds &= both[0].params | both[1].params;
        both[1].binds &= both[0].params | both[1].params;
        fits = cw_check_side_by_side(reader, json, whose, &both[0], &both[1]);
    }
    return fits;
}

static void read_root_list(task_graph *all, const cJSON *list, uint32_t *roots) {
    cw_reader *reader = all->reader;
    for (const cJSON *json = list->child; json; json = json->next) {
        uint32_t task = cw_read_task_name(reader, json);
        if (task == CW_NONE) {
            continue;
        }
        const cw_task *root = &reader->tasks[task];
        if (root->kind != CW_TASK_MACHINE && root->kind != CW_TASK_TREE && list->child->next) {
            cw_refuse(reader->document, json,
                      "only machines and trees run side by side, and '%s' is %s", root->name,
                      cw_task_kind_name(root->kind));
        } else if (all->tasks[task].root == task) {
            cw_refuse(reader->document, json, "'%s' is listed twice", root->name);
        } else if (fits_beside_earlier_roots(all, task, json) &&
                   assign_root(all, task, task, json)) {
            roots[reader->brain->roots.count++] = task;
        }
    }
}

static uint32_t default_root(task_graph *all) {
    cw_reader *reader = all->reader;
    uint32_t root = CW_NONE;
    for (uint32_t task = 0; task < reader->brain->task_count; task++) {
        if (!cw_task_classes[reader->tasks[task].kind].can_be_root ||
            all->tasks[task].parent != CW_NONE) {
            continue;
        }
        if (root != CW_NONE) {
            cw_refuse(reader->document, json_of(reader, task),
                      "nothing runs '%s' or '%s', so either could be the root; say which in 'run'",
                      reader->tasks[root].name, reader->tasks[task].name);
            break;
        }
        root = task;
    }
    return root == CW_NONE && reader->brain->goal_count ? cw_add_default_planner(reader) : root;
}

static void read_roots(task_graph *all) {
    cw_reader *reader = all->reader;
    const cJSON *run = cw_top_level(reader, "run");
    uint32_t *roots = CW_NEW(&reader->brain->arena, uint32_t, cw_json_count(run) + 1);
    reader->brain->roots.items = roots;
    if (cJSON_IsArray(run)) {
        read_root_list(all, run, roots);
        return;
    }
    roots[0] = run ? cw_read_task_name(reader, run) : default_root(all);
    if (roots[0] != CW_NONE) {
        reader->brain->roots.count = 1;
        if (all->tasks[roots[0]].height == UNSEEN) { // the default planner
            cw_compose_task(&all->composition, roots[0]);
        }
        assign_root(all, roots[0], roots[0], run);
    }
}

static void check_clockworks(const task_graph *all) {
    cw_reader *reader = all->reader;
    for (uint32_t index = 0; index < reader->brain->machine_count; index++) {
        cw_machine *machine = (cw_machine *)&reader->brain->machines[index];
        const task_node *place = &all->tasks[machine->task];
        if (!machine->per_tick || place->root == machine->task) {
            continue;
        }
        if (place->parent != CW_NONE) {
            cw_refuse(reader->document, cw_json_member(json_of(reader, machine->task), "per_tick"),
                      "only a root machine can have 'per_tick', and '%s' runs this one",
                      reader->tasks[place->parent].name);
        }
        machine->per_tick = 0; // nothing runs it, so it takes no turns
    }
}

void cw_choose_roots(cw_reader *reader) {
    uint32_t count = reader->brain->task_count;
    task_graph all = {reader, CW_NEW(&reader->document->arena, task_node, count + 1),
                      cw_composition_begin(reader)};
    for (uint32_t task = 0; task <= count; task++) {
        all.tasks[task] = (task_node){UNSEEN, CW_NONE, CW_NONE};
    }
    for (uint32_t task = 0; task < count; task++) {
        if (all.tasks[task].height == UNSEEN && !measure(&all, task, 1)) {
            return;
        }
    }
    // After an error, a task may seem to be a root only because its name was misspelt.
    if (cw_top_level(reader, "run") || !reader->document->report->errors.count) {
        read_roots(&all);
        check_clockworks(&all);
    }
}
