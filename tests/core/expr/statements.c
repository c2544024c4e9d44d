#include "fixture.h"

TestSuite(statements, .init = set_up, .fini = tear_down);

static cw_statement single(const char *text) {
    cw_statements list = statement(text);
    cr_assert_eq(list.count, 1);
    return list.items[0];
}

static double number(const cw_expr *expr) {
    return cw_evaluate_number(expr, scope_of(0));
}

Test(statements, assignments_reach_own_world_and_other_facts) {
    const struct {
        const char *text;
        cw_op place;
        double result;
    } examples[] = {
        {"x = y", CW_OP_FACT, -2},
        {"self.ammo += 0.5", CW_OP_FACT, 7.5},
        {"world.wood -= 2", CW_OP_WORLD, 10},
        {"nearest(foes).x *= 1 + 1", CW_OP_OTHER, 80},
        {"mood = reaction", CW_OP_FACT, 1},
        {"mood = temper", CW_OP_FACT, 2},
        {"target.foe = self", CW_OP_OTHER, 1},
        {"hurt = x == 7.5", CW_OP_FACT, 1},
    };
    for (size_t i = 0; i < CW_COUNT_OF(examples); i++) {
        cw_statement assign = single(examples[i].text);
        cr_expect_eq(assign.verb, CW_DO_ASSIGN);
        cr_expect_eq(assign.place->op, examples[i].place, "%s", examples[i].text);
        cr_expect_eq(number(assign.result), examples[i].result, "%s", examples[i].text);
    }
}

Test(statements, a_queued_write_comes_to_the_same_as_the_result) {
    const char *texts[] = {"x = 3",
                           "x += 3",
                           "x -= 3",
                           "x *= 1e308",
                           "position = facing",
                           "position += world.home",
                           "position -= world.home",
                           "position *= -1e300"};
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++) {
        cw_statement assign = single(texts[i]);
        cw_scope *scope = scope_of(0);
        cw_kind kind = assign.place->type.kind;
        cw_value queued = cw_assign(assign.assignment, kind, cw_evaluate(assign.place, scope),
                                    cw_evaluate(assign.value, scope));
        cw_value direct = cw_evaluate(assign.result, scope);
        cr_expect(kind == CW_VEC3 ? cw_distance(queued.vector, direct.vector) == 0
                                  : same_bits(queued.number, direct.number),
                  "%s", texts[i]);
    }
}

Test(statements, tags_and_states) {
    cr_expect_eq(single("add_tag('odd')").verb, CW_DO_ADD_TAG);
    cr_expect_eq(single("remove_tag('odd')").verb, CW_DO_REMOVE_TAG);
    cr_expect_eq(single("remove_tag('odd')").index, 1);
    cr_expect_eq(single("goto('flee')").verb, CW_DO_GOTO);
    cr_expect_eq(single("goto('flee')").index, 4);
    cr_expect_eq(single("next()").verb, CW_DO_NEXT);
}

Test(statements, events_carry_named_values) {
    cw_statement emit = single("emit('spotted', foe = target, how = 'wave')");
    cr_expect_eq(emit.verb, CW_DO_EMIT);
    cr_expect_str_eq(emit.name, "spotted");
    cr_assert_eq(emit.argument_count, 2);
    cr_expect_str_eq(emit.arguments[0].name, "foe");
    cr_expect_eq(number(emit.arguments[0].value), 2);
    cr_expect_eq(emit.arguments[1].value->type.labels, &fixture.texts);
    cr_expect_str_eq(fixture.texts.names[(int)number(emit.arguments[1].value)], "wave");
}

Test(statements, send_goes_to_a_query_or_an_agent) {
    cw_statement many = single("send(foes, 'contact', at = position)");
    cr_expect(many.verb == CW_DO_SEND && many.index == 0 && !many.value);
    cr_expect_eq(many.argument_count, 1);
    cw_statement one = single("send(foe, 'contact')");
    cr_expect_eq(one.index, CW_NONE);
    cr_expect_eq(number(one.value), 2);
}

Test(statements, routines_are_inlined_and_every_statement_is_shown_to_the_resolver) {
    cw_statement branch = single("if (hurt ? x : y) < 0: alarm()");
    cr_expect_eq(branch.verb, CW_DO_IF);
    cr_expect_eq(number(branch.value), 1);
    cr_assert_eq(branch.body.count, 3);
    cr_expect_eq(branch.body.items[1].place->index, ARMED);
    cr_expect_eq(branch.body.items[2].verb, CW_DO_EMIT);
    cr_expect_eq(fixture.statements_seen, 4);
    cr_expect_eq(statement("nothing()").count, 0);
}

Test(statements, a_fact_may_be_called_if) {
    fixture.hidden = "if";
    cr_expect_eq(single("if += 1").place->index, X);
}

Test(statements, joining_keeps_order_and_reads) {
    cw_statements parts[] = {statement("reload()"), statement("nothing()"),
                             statement("if world.night: emit('late', at = time)")};
    cw_statements all = cw_statements_join(&fixture.arena, parts, CW_COUNT_OF(parts));
    cr_assert_eq(all.count, 3);
    cr_expect_eq(all.items[2].verb, CW_DO_IF);
    cr_expect_eq(all.reads, CW_READS_OWN | CW_READS_WORLD | CW_READS_CLOCK);
}
