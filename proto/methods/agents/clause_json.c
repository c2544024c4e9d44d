#include "methods/agents/clause_json.h"

#include "wire/values.h"

static void write_clause(cw_writer *writer, cw_world *world, const cw_false_clause *item) {
    static const char *const keys[] = {"left", "right"};
    cw_write_begin_object(writer);
    cw_put_text(writer, "text", item->clause->text);
    for (size_t side = 0; side < 2 && cw_op_is_comparison(item->clause->op); side++) {
        const cw_expr *operand = item->clause->operands[side];
        if (operand->op != CW_OP_CONSTANT && !(operand->reads & CW_READS_RANDOM)) {
            cw_write_key(writer, keys[side]);
            cw_write_external(writer, cw_world_export(world, operand->type, item->sides[side]));
        }
    }
    cw_write_end_object(writer);
}

void cw_put_unmet(cw_writer *writer, cw_world *world, cw_false_clauses clauses) {
    if (clauses.count == 0) {
        return;
    }
    cw_put_array(writer, "unmet");
    for (uint32_t index = 0; index < clauses.count; index++) {
        write_clause(writer, world, &clauses.items[index]);
    }
    cw_write_end_array(writer);
}
