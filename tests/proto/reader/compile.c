// The formatter would take the JSON in these tests for C.
// clang-format off
#include "checking.h"
#include "expr/evaluate.h"
#include "json/writer.h"

static const cw_fact *fact(const cw_brain *brain, const char *name) {
    uint32_t index = cw_names_find(&brain->fact_names, name);
    cr_assert_neq(index, CW_NONE, "%s", name);
    return &brain->facts[index];
}

static const char *root_name(const cw_brain *brain) {
    return brain->roots.count == 1 ? brain->tasks[brain->roots.items[0]].name : "";
}

Test(compile, facts_have_types_ranges_and_aligned_columns) {
    const cw_brain *brain = test_brain(BRAIN(
        "facts": {"description": "what it knows", "awake": true, "hp": 7.5, "home": [1, 2, 3],
                  "speed": 4, "ammo": {"type": "int", "min": 2, "max": 9},
                  "mood": {"type": "enum", "values": ["calm", "angry"], "default": "angry"},
                  "foe": {"type": "agent", "observed": true}},
        "other_facts": {"stock": 0, "hp": 0}, "world_facts": {"wood": {"type": "int"}},
        "sensors": {"look": ["hp = foe.stock + foe.hp + ammo"]}));
    cr_assert_eq(brain->fact_count, 9);
    cr_assert_eq(brain->all_fact_count, 10);
    uint32_t end = 0;
    for (uint32_t index = 0; index < brain->fact_count; index++) {
        cr_assert(brain->facts[index].offset >= end && brain->facts[index].offset % 64 == 0);
        end = brain->facts[index].offset + CW_LANES * cw_kind_size(brain->facts[index].type.kind);
    }
    cr_assert_eq(brain->column_bytes, end);
    cr_assert_eq(brain->facts[CW_FACING].initial.vector.z, 1);
    cr_assert_eq(brain->facts[CW_SPEED].initial.number, 4);
    cr_assert_eq(fact(brain, "awake")->initial.number, 1);
    cr_assert_eq(fact(brain, "home")->initial.vector.y, 2);
    cr_assert_eq(fact(brain, "ammo")->initial.number, 2);
    cr_assert_eq(fact(brain, "mood")->initial.number, 1);
    cr_assert_eq(fact(brain, "hp")->min, -DBL_MAX);
    cr_assert_eq(brain->world_facts[0].max, INT32_MAX);
    cr_assert(fact(brain, "foe")->observed);
    cr_assert(fact(brain, "hp")->written && fact(brain, "hp")->remote);
    cr_assert(fact(brain, "stock")->remote);
    cr_assert(!fact(brain, "ammo")->written && !fact(brain, "ammo")->remote);
    cr_assert_eq(brain->roots.count, 0);
    cw_brain_release(brain);
}

Test(compile, goals_alone_get_the_default_planner) {
    const cw_brain *brain = test_brain(BRAIN(
        "facts": {"fed": false}, "goals": {"planner": {"wants": "fed"}},
        "actions": {"eat": {"effects": ["fed = true"]}, "wait": {}}));
    cr_assert_str_eq(root_name(brain), "planner_");
    cr_assert_eq(cw_names_find(&brain->task_names, "planner_"), brain->planners[0].task);
    cr_assert_eq(brain->planners[0].actions.count, 2);
    cr_assert(brain->planners[0].execute);
    cr_assert_eq(brain->planners[0].max_nodes, 100000);
    const cw_action *wait = &brain->actions[1];
    cr_assert_eq(wait->cost->constant.number, 1);
    cr_assert_eq(wait->range->constant.number, 0.5);
    cr_assert_eq(wait->retry_after, 1);
    cr_assert(!wait->has_target && wait->target_query == CW_NONE && wait->claim_fact == CW_NONE);
    cr_assert_eq(brain->think.every, 0.1);
    cw_brain_release(brain);
}

Test(compile, the_root_is_what_nothing_names) {
    const cw_brain *brain = test_brain(BRAIN(
        "actions": {"wait": {"requires": "time_since(pick) > 1"}},
        "utilities": {"pick": {"options": {"a": {"run": "wait"}}}},
        "machines": {"inner": {"states": {"a": {"run": "pick"}}},
                     "outer": {"per_tick": 3, "states": {"a": {"run": "inner"}}}}));
    cr_assert_str_eq(root_name(brain), "outer");
    cr_assert(brain->tasks[brain->roots.items[0]].acts);
    cr_assert(brain->tasks[1].timed && !brain->tasks[0].timed);
    cr_assert_eq(brain->machines[1].per_tick, 3);
    cw_brain_release(brain);
}

Test(compile, machines_resolve_states_and_events) {
    const cw_brain *brain = test_brain(BRAIN(
        "events": {"hit": {"amount": {"type": "int"}}, "heal": {"amount": 0.5}},
        "machines": {"m": {"initial": "b", "any": [{"on": ["hit", "bell"], "to": "a"}], "states": {
            "a": {"next": "b", "pick": "last", "on_enter": ["if transition.from == 'b': goto('b')"]},
            "b": {"transitions": [{"name": "hurt", "on": "done", "when": "event.amount > 1",
                                   "to": "remain", "else": "a"}]}}}}));
    const cw_machine *machine = &brain->machines[0];
    cr_assert_eq(machine->initial, 1);
    cr_assert(machine->states[0].pick_last && !machine->states[1].pick_last);
    cr_assert_eq(machine->states[0].on_enter.items[0].body.items[0].index, 1);
    cr_assert_str_eq(brain->events[machine->any.items[0].on.items[1]].name, "bell");
    const cw_transition *hurt = &machine->states[1].transitions.items[0];
    cr_assert(hurt->to == CW_NONE && hurt->otherwise == 0);
    cr_assert_eq(hurt->on.items[0], CW_EVENT_TASK_DONE);
    cr_assert_str_eq(brain->texts.names[hurt->text], "hurt");
    cr_assert_str_eq(brain->texts.names[CW_TEXT_TIMEOUT], "timeout");
    uint32_t local = brain->events[2].fields[0].local;
    cr_assert_eq(brain->events[3].fields[0].local, local);
    cr_assert_eq(brain->locals[local].type.kind, CW_NUMBER);
    cr_assert_eq(brain->first_binding, local + 1);
    cw_brain_release(brain);
}

Test(compile, options_fall_into_groups_by_urgency) {
    const cw_brain *brain = test_brain(BRAIN(
        "actions": {"wait": {}},
        "utilities": {"u": {"choice": {"method": "weighted_top_n", "n": 2},
                            "group_choice": {"10": "highest"}, "options": {
            "a": {"run": "wait"}, "b": {"run": "wait", "group": 10},
            "c": {"run": "wait", "considerations": [{"input": "speed > 1",
                  "curve": {"type": "points", "points": [[0, 1], [1, 0]]}}]}}}}));
    const cw_utility *utility = &brain->utilities[0];
    cr_assert_eq(utility->group_count, 2);
    cr_assert(utility->groups[0].group == 10 && utility->groups[0].method == CW_HIGHEST);
    cr_assert(utility->groups[1].method == CW_WEIGHTED_TOP_N && utility->groups[1].n == 2);
    cr_assert_arr_eq(utility->groups[1].options.items, ((uint32_t[]){0, 2}), 2 * sizeof(uint32_t));
    cr_assert_str_eq(utility->options[2].considerations[0].text, "speed > 1");
    cr_assert_eq(utility->options[2].considerations[0].curve.point_count, 2);
    cw_brain_release(brain);
}

Test(compile, actions_need_the_bindings_that_they_or_their_queries_read) {
    const cw_brain *brain = test_brain(BRAIN(
        "define": {"threat": "wolf"},
        "queries": {"wolves": {"tag": "wolf", "where": "it.speed > 0"},
                    "cover": {"ring": {"radius": 2, "count": 4}, "around": "threat"}},
        "actions": {"hide": {"target": "cover"}, "idle": {},
                    "run": {"params": {"pace": "params.pace * 2"}, "duration": "params.pace"}},
        "utilities": {
            "inner": {"options": {"b": {"run": "run", "params": {"pace": "params.pace + 1"}}}},
            "outer": {"options": {"a": {"run": "inner", "for": {"wolf": "wolves"},
                                        "params": {"pace": 3}}}}}));
    const cw_option *outer = &brain->utilities[1].options[0];
    cw_bindings wolf = (cw_bindings)1 << (outer->sources[0].local - brain->first_binding);
    cw_bindings pace = (cw_bindings)1 << (outer->params[0].local - brain->first_binding);
    cr_assert_eq(outer->binds, wolf | pace);
    cr_assert_eq(brain->actions[0].needs, wolf);
    cr_assert_eq(brain->actions[0].target_type.kind, CW_VEC3);
    cr_assert_eq(brain->actions[1].needs, 0);
    const cw_action *run = &brain->actions[2];
    cr_assert_eq(run->needs, pace);
    cr_assert_neq(run->params[0].local, outer->params[0].local);
    cr_assert_eq(run->duration->index, run->params[0].local);
    cr_assert(!(brain->queries[0].reads & CW_READS_LOCAL));
    cr_assert(brain->queries[1].reads & CW_READS_LOCAL);
    cw_brain_release(brain);
}

Test(compile, a_plan_can_read_an_actions_own_params) {
    const cw_brain *brain = test_brain(BRAIN("actions": {"a": {"params": {"n": 4}, "cost": "params.n + 1"}}));
    cr_assert_eq(brain->actions[0].cost->constant.number, 5);
    cr_assert_eq(brain->actions[0].params[0].local, CW_NONE);
    cw_brain_release(brain);
}

Test(compile, points_and_angles_agree_with_trigonometry) {
    const cw_brain *brain = test_brain(BRAIN("queries": {
        "ring": {"ring": {"radius": 10, "count": 28}}, "grid": {"grid": {"spacing": 2, "size": 3}},
        "cone": {"fov": 120}, "all": {}, "words": {"values": ["hi", "bye"]}}));
    for (uint32_t index = 0; index < 28; index++) {
        cw_vec3 point = brain->queries[0].values[index].vector;
        cr_assert_float_eq(point.x, 10 * sin(index * M_PI / 14), 1e-6);
        cr_assert_float_eq(point.z, 10 * cos(index * M_PI / 14), 1e-6);
    }
    cr_assert_eq(brain->queries[0].values[7].vector.z, 0);
    cr_assert_eq(brain->queries[1].value_count, 9);
    cr_assert(brain->queries[1].values[2].vector.x == 2 && brain->queries[1].values[2].vector.z == -2);
    cr_assert_float_eq(brain->queries[2].fov_cosine, 0.5, 1e-15);
    cr_assert(brain->queries[3].fov_cosine == -1 && brain->queries[3].limit == UINT32_MAX);
    cr_assert_str_eq(brain->texts.names[(int)brain->queries[4].values[1].number], "bye");
    cw_brain_release(brain);
}

static uint64_t fingerprint(const char *facts, const char *within, const char *action) {
    cw_writer text = {0};
    cw_write_format(&text, "{\"facts\": {%s}, \"define\": {\"reach\": %s},"
                    "\"queries\": {\"near\": {\"within\": \"reach\"}}, \"actions\": {\"a\": {%s}}}",
                    facts, within, action);
    const cw_brain *brain = test_brain(cw_writer_text(&text));
    uint64_t result = brain->actions[0].fingerprint;
    cw_brain_release(brain);
    cw_writer_free(&text);
    return result;
}

Test(compile, a_fingerprint_follows_meaning_and_not_layout) {
    const char *action = "\"target\": \"near\", \"cost\": \"hp\"";
    uint64_t first = fingerprint("\"hp\": 0", "5", action);
    cr_assert_eq(first, fingerprint("\"new\": 0, \"hp\": 9", "5",
                                    "\"cost\": \"hp\", \"description\": \"x\", \"target\": \"near\""));
    cr_assert_neq(first, fingerprint("\"hp\": 0", "6", action));
    cr_assert_neq(first, fingerprint("\"hp\": {\"type\": \"int\"}", "5", action));
    cr_assert_neq(first, fingerprint("\"hp\": 0", "5", "\"target\": \"near\", \"cost\": \"hp + 1\""));
}

Test(compile, any_json_number_is_an_expression) {
    const cw_brain *brain = test_brain(BRAIN("define": {"far": [-1e30, 1e-7, 0]},
        "actions": {"a": {"target": "far", "params": {"big": 1e300, "small": -2.5e-9}}}));
    cr_assert_eq(brain->actions[0].target->constant.vector.x, -1e30F);
    cr_assert_eq(brain->actions[0].params[0].value->constant.number, 1e300);
    cr_assert_eq(brain->actions[0].params[1].value->constant.number, -2.5e-9);
    cw_brain_release(brain);
}

Test(compile, own_names_hide_built_ins) {
    const cw_brain *brain = test_brain(BRAIN("facts": {"time": 0, "it": 0}, "actions": {"a": {"cost": "time", "range": "it"}}));
    cr_assert(brain->actions[0].cost->op == CW_OP_FACT && brain->actions[0].range->op == CW_OP_FACT);
    cw_brain_release(brain);
}

Test(compile, one_routine_serves_targets_of_both_types) {
    const cw_brain *brain = test_brain(BRAIN(
        "facts": {"gap": 0}, "routines": {"note": ["gap = distance(target)"], "spare": ["gap = target.x"]},
        "actions": {"a": {"target": "self", "on_start": ["note()"]},
                    "b": {"target": [1, 0, 2], "on_start": ["note()"]}}));
    cr_assert_eq(brain->actions[1].target->constant.vector.z, 2);
    cr_assert(brain->actions[0].on_start.count == 1 && brain->actions[1].on_start.count == 1);
    cw_brain_release(brain);
}

Test(compile, a_condition_names_nothing_new) {
    const cw_brain *brain = test_brain(BRAIN("facts": {"hp": 0, "foe": {"type": "agent"}},
                                             "define": {"weak": "hp < 3"}, "actions": {"a": {}}));
    cw_arena arena = {0};
    cw_error error;
    const cw_expr *weak = cw_brain_condition(brain, "weak and time == 0", &arena, &error);
    cr_assert(weak, "%s", error.message);
    unsigned char *columns = cw_arena_allocate(&arena, brain->column_bytes, 1);
    cw_scope scope = {.columns = columns, .lane = 5};
    cr_assert(cw_holds(weak, &scope));
    cw_column_store(columns + fact(brain, "hp")->offset, CW_NUMBER, 5, (cw_value){.number = 3});
    cr_assert(!cw_holds(weak, &scope));
    const char *const *refused = CW_KEYS("random() < 1", "has_tag('new')", "foe.hp > 0", "hp",
                                         "time_since(a) > 0", "target == null", "pH < 1");
    for (; *refused; refused++) {
        cr_expect_null(cw_brain_condition(brain, *refused, &arena, &error), "%s", *refused);
    }
    cr_assert(strstr(error.message, "'hp'"), "%s", error.message);
    cw_arena_free(&arena);
    cw_brain_release(brain);
}

Test(compile, a_brain_lives_until_its_last_release) {
    cw_error error;
    const cw_brain *brain = cw_brain_compile_text(cw_built_in_brain_text("marker"), NULL, &error);
    cw_brain_release(cw_brain_retain(brain));
    cr_assert_str_eq(brain->name, "marker");
    cr_assert_eq(brain->fact_count, CW_BUILT_IN_FACTS);
    cw_brain_release(brain);
}
