// The one namespace of tasks, and the two simplest kinds: goals and planners.
#include "reader/reader.h"
#include "json/writer.h"

static const struct {
    const char *section, *name;
} kinds[] = {
    [CW_TASK_ACTION] = {"actions", "an action"},   [CW_TASK_GOAL] = {"goals", "a goal"},
    [CW_TASK_PLANNER] = {"planners", "a planner"}, [CW_TASK_UTILITY] = {"utilities", "a utility"},
    [CW_TASK_MACHINE] = {"machines", "a machine"},
};

const char *cw_task_kind_name(cw_task_kind kind) {
    return kinds[kind].name;
}

static uint32_t declare_kind(cw_reader *reader, cw_task_kind kind) {
    uint32_t count = 0;
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, cw_top_level(reader, kinds[kind].section)) {
        uint32_t taken = cw_names_find(&reader->task_section.names, json->string);
        if (taken != CW_NONE) {
            cw_refuse(reader->document, json,
                      "'%s' is already the name of %s; tasks share one namespace", json->string,
                      cw_task_kind_name(reader->tasks[taken].kind));
            continue;
        }
        cw_declare(reader, &reader->task_section, json);
        reader->tasks[reader->brain->task_count++] = (cw_task){
            .name = cw_keep_text(reader, json->string),
            .kind = kind,
            .index = count++,
            .acts = kind <= CW_TASK_PLANNER,
        };
    }
    return count;
}

void cw_declare_tasks(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    size_t count = 0;
    for (size_t kind = 0; kind < CW_COUNT_OF(kinds); kind++) {
        const cJSON *section = cw_top_level(reader, kinds[kind].section);
        count += cw_json_count(section);
        if (section && count > reader->document->limits->tasks) {
            cw_refuse_over(reader->document, section, "tasks", reader->document->limits->tasks);
        }
    }
    // With room for the default planner.
    brain->tasks = reader->tasks = CW_NEW(&brain->arena, cw_task, count + 1);
    brain->action_count = declare_kind(reader, CW_TASK_ACTION);
    brain->goal_count = declare_kind(reader, CW_TASK_GOAL);
    brain->planner_count = declare_kind(reader, CW_TASK_PLANNER);
    brain->utility_count = declare_kind(reader, CW_TASK_UTILITY);
    brain->machine_count = declare_kind(reader, CW_TASK_MACHINE);
    uint32_t *indexes = CW_NEW(&brain->arena, uint32_t, count);
    for (uint32_t index = 0; index < count; index++) {
        indexes[index] = index;
    }
    reader->every_index = indexes;
}

uint32_t cw_read_task_name(cw_reader *reader, const cJSON *json) {
    if (!json) {
        return CW_NONE;
    }
    uint32_t task = cw_names_find(&reader->task_section.names, json->valuestring);
    if (task == CW_NONE) {
        cw_refuse_unknown(reader->document, json, "task", json->valuestring,
                          &reader->task_section.names);
    }
    return task;
}

static void compile_goal(cw_reader *reader, const cJSON *json, cw_goal *goal) {
    cw_place place = {.reader = reader, .may = CW_MAY_READ_CONTEXT};
    goal->wants = cw_read_condition(&place, json, "wants");
    place.flags = CW_ALLOW_RANDOM;
    goal->when = cw_read_condition(&place, json, "when");
    goal->keeps = cw_read_condition(&place, json, "while");
    goal->priority = cw_read_number(&place, json, "priority", 0);
    goal->on_start = cw_read_statements(&place, cw_json_member(json, "on_start"));
    place.may |= CW_MAY_READ_RESULT;
    goal->on_end = cw_read_statements(&place, cw_json_member(json, "on_end"));
}

static int compare_indexes(const void *left, const void *right) {
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

static cw_indexes read_members(cw_reader *reader, const cJSON *list, cw_task_kind kind,
                               uint32_t all) {
    if (!list) {
        return (cw_indexes){reader->every_index, all};
    }
    uint32_t *items = CW_NEW(&reader->brain->arena, uint32_t, cw_json_count(list));
    uint32_t count = 0;
    cw_names seen = {0};
    for (const cJSON *json = list->child; json; json = json->next) {
        uint32_t task = cw_read_task_name(reader, json);
        if (task == CW_NONE) {
            continue;
        }
        if (reader->tasks[task].kind != kind) {
            cw_refuse(reader->document, json, "'%s' is %s, not %s", json->valuestring,
                      cw_task_kind_name(reader->tasks[task].kind), cw_task_kind_name(kind));
        } else if (cw_names_add(&seen, json->valuestring) != count) {
            cw_refuse(reader->document, json, "'%s' is listed twice", json->valuestring);
        } else {
            items[count++] = reader->tasks[task].index;
        }
    }
    cw_names_free(&seen);
    if (count) {
        qsort(items, count, sizeof *items, compare_indexes);
    }
    return (cw_indexes){items, count};
}

// `json` is NULL for the default planner.
static void compile_planner(cw_reader *reader, const cJSON *json, cw_planner *planner) {
    const cw_brain *brain = reader->brain;
    planner->goals =
        read_members(reader, cw_json_member(json, "goals"), CW_TASK_GOAL, brain->goal_count);
    planner->actions =
        read_members(reader, cw_json_member(json, "actions"), CW_TASK_ACTION, brain->action_count);
    planner->replan = (cw_replan)cw_member_choice(
        json, "replan", CW_KEYS("always", "on_action_complete", "on_plan_complete"));
    planner->manual_goals = cw_member_choice(json, "goal_update", CW_KEYS("auto", "manual"));
    planner->manual_activation = cw_member_choice(json, "activation", CW_KEYS("auto", "manual"));
    planner->execute = cw_member_bool(json, "execute", true);
    planner->distance_cost = cw_member_number(json, "distance_cost", CW_DEFAULT_DISTANCE_COST);
    planner->max_nodes = (uint32_t)cw_member_number(json, "max_nodes", CW_DEFAULT_MAX_NODES);
}

void cw_compile_tasks(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    cw_action *actions = CW_NEW(&brain->arena, cw_action, brain->action_count);
    cw_goal *goals = CW_NEW(&brain->arena, cw_goal, brain->goal_count);
    cw_planner *planners = CW_NEW(&brain->arena, cw_planner, brain->planner_count);
    cw_utility *utilities = CW_NEW(&brain->arena, cw_utility, brain->utility_count);
    cw_machine *machines = CW_NEW(&brain->arena, cw_machine, brain->machine_count);
    for (uint32_t task = 0; task < brain->task_count; task++) {
        const cJSON *json = reader->task_section.entries.items[task].json;
        const char *name = reader->tasks[task].name;
        uint32_t index = reader->tasks[task].index;
        switch (reader->tasks[task].kind) {
        case CW_TASK_ACTION:
            actions[index] = (cw_action){.name = name, .task = task};
            cw_compile_action(reader, json, &actions[index]);
            break;
        case CW_TASK_GOAL:
            goals[index] = (cw_goal){.name = name, .task = task};
            compile_goal(reader, json, &goals[index]);
            break;
        case CW_TASK_PLANNER:
            planners[index] = (cw_planner){.name = name, .task = task};
            compile_planner(reader, json, &planners[index]);
            break;
        case CW_TASK_UTILITY:
            utilities[index] = (cw_utility){.name = name, .task = task};
            cw_compile_utility(reader, json, &utilities[index]);
            break;
        case CW_TASK_MACHINE:
            machines[index] = (cw_machine){.name = name, .task = task};
            cw_compile_machine(reader, json, &machines[index]);
        }
    }
    brain->actions = actions;
    brain->goals = goals;
    brain->planners = planners;
    brain->utilities = utilities;
    brain->machines = machines;
}

uint32_t cw_add_default_planner(cw_reader *reader) {
    cw_brain *brain = reader->brain;
    cw_writer name = {0};
    CW_WRITE_LITERAL(&name, "planner");
    while (cw_names_find(&reader->task_section.names, cw_writer_text(&name)) != CW_NONE) {
        CW_WRITE_LITERAL(&name, "_");
    }
    cw_planner *planner = CW_NEW(&brain->arena, cw_planner, 1);
    *planner = (cw_planner){.name = cw_keep_text(reader, name.bytes), .task = brain->task_count++};
    cw_writer_free(&name);
    compile_planner(reader, NULL, planner);
    brain->planners = planner;
    brain->planner_count = 1;
    cw_section_add(&reader->task_section, planner->name, (cw_entry){0});
    reader->tasks[planner->task] =
        (cw_task){.name = planner->name, .kind = CW_TASK_PLANNER, .acts = true};
    return planner->task;
}
