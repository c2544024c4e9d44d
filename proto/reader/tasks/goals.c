// Goals, and the planners that choose among them.
#include "reader/reader.h"
#include "json/writer.h"

static void compile_goal(cw_reader *reader, const cJSON *json, void *compiled) {
    cw_goal *goal = compiled;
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

const cw_task_reader cw_goal_reader = {.compile = compile_goal, .outline = CW_HEXAGON};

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
static void compile_planner(cw_reader *reader, const cJSON *json, void *compiled) {
    cw_planner *planner = compiled;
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
    planner->inertia = cw_member_number(json, "inertia", 0);
    planner->max_nodes = (uint32_t)cw_member_number(json, "max_nodes", CW_DEFAULT_MAX_NODES);
}

const cw_task_reader cw_planner_reader = {.compile = compile_planner, .outline = CW_FRAME};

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
