// Evaluates the nodes that work on many values: the entries of a list or a map, or a query's
// results.
#include "base/names.h"
#include "expr/nodes.h"

#include <string.h>

// CW_NONE when the index is out of range. `count` may be NULL.
static uint32_t index_within(const cw_expr *index, const cw_expr *count, uint32_t size,
                             cw_scope *scope) {
    double wanted = cw_evaluate_number(index, scope);
    bool valid =
        wanted >= 0 && wanted < size && (!count || wanted < cw_evaluate_number(count, scope));
    return valid ? (uint32_t)wanted : CW_NONE;
}

cw_value cw_pick_entry(const cw_expr *expr, cw_scope *scope) {
    const cw_expr *entries = expr->operands[1];
    uint32_t index =
        index_within(expr->operands[0], expr->operands[2], cw_entry_count(entries), scope);
    return index == CW_NONE ? expr->constant : cw_evaluate(cw_entry_at(entries, index), scope);
}

const cw_statement *cw_picked_statement(const cw_statement *pick, cw_scope *scope) {
    uint32_t index = index_within(pick->value, pick->result, pick->body.count, scope);
    return index == CW_NONE ? NULL : &pick->body.items[index];
}

static double pick(const cw_expr *expr, cw_scope *scope) {
    return cw_pick_entry(expr, scope).number;
}

static double find(const cw_expr *expr, cw_scope *scope) {
    const cw_expr *entries = expr->operands[1];
    cw_value wanted = cw_evaluate(expr->operands[0], scope);
    double count = cw_min(cw_evaluate_number(expr->operands[2], scope), cw_entry_count(entries));
    for (uint32_t index = 0; index < count; index++) {
        const cw_expr *entry = cw_entry_at(entries, index);
        if (cw_values_equal(entry->type.kind, cw_evaluate(entry, scope), wanted)) {
            return index;
        }
    }
    return -1;
}

// By name at each use, since the brain's texts still grow after the node is built.
static double key(const cw_expr *expr, cw_scope *scope) {
    const cw_labels *from = expr->operands[0]->type.labels;
    uint32_t label = (uint32_t)cw_evaluate_number(expr->operands[0], scope);
    label = label < from->count ? cw_labels_find(expr->type.labels, from->names[label]) : CW_NONE;
    return label == CW_NONE ? -1.0 : label;
}

typedef struct {
    double sum;
    cw_value best; // the first with the highest score; zero without results
} summary;

static summary summarise(const cw_expr *expr, cw_scope *scope) {
    scope = scope->host->query_scope ? scope->host->query_scope(scope) : scope;
    uint32_t count = 0;
    const cw_value *results = scope->host->query(scope, expr->index, UINT32_MAX, &count);
    cw_value outer = scope->locals[CW_LOCAL_IT];
    summary found;
    memset(&found, 0, sizeof found);
    double highest = -INFINITY;
    for (uint32_t index = 0; index < count; index++) {
        scope->locals[CW_LOCAL_IT] = results[index];
        double score = cw_evaluate_number(expr->body, scope);
        found.sum = cw_saturate(found.sum + score);
        if (score > highest) {
            highest = score;
            found.best = results[index];
        }
    }
    scope->locals[CW_LOCAL_IT] = outer;
    scope->host->query_done(scope);
    return found;
}

cw_value cw_best_result(const cw_expr *expr, cw_scope *scope) {
    return summarise(expr, scope).best;
}

static double best(const cw_expr *expr, cw_scope *scope) {
    return summarise(expr, scope).best.number;
}

static double sum(const cw_expr *expr, cw_scope *scope) {
    return summarise(expr, scope).sum;
}

cw_value cw_result_at(const cw_expr *expr, cw_scope *scope) {
    uint32_t place = (uint32_t)cw_evaluate_number(expr->operands[0], scope);
    scope = scope->host->query_scope ? scope->host->query_scope(scope) : scope;
    uint32_t count = 0;
    const cw_value *results = scope->host->query(scope, expr->index, place + 1, &count);
    cw_value found = place < count ? results[place] : (cw_value){.vector = {0}};
    scope->host->query_done(scope);
    return found;
}

static double result(const cw_expr *expr, cw_scope *scope) {
    return cw_result_at(expr, scope).number;
}

cw_node_function cw_collection_function_for(const cw_expr *expr) {
    static const cw_node_function functions[CW_OP_TOTAL] = {
        [CW_OP_PICK] = pick, [CW_OP_FIND] = find, [CW_OP_KEY] = key,
        [CW_OP_SUM] = sum,   [CW_OP_BEST] = best, [CW_OP_RESULT] = result};
    return functions[expr->op];
}

// `entry` is -1 for the count. `owner` is 0 for an own list, or the world's.
static cw_value read_entry(const cw_collection *list, cw_handle owner, int entry, cw_scope *scope) {
    uint32_t index = list->first + (uint32_t)entry;
    if (list->shared) {
        return scope->host->world_fact(scope, index);
    }
    if (owner) {
        return scope->host->other_fact(scope, owner, index);
    }
    const cw_fact *fact = list->entries + entry;
    return cw_column_load(scope->columns + fact->offset, fact->type.kind, scope->lane);
}

uint32_t cw_list_items(cw_collection_ref list, cw_scope *scope, cw_value *items) {
    cw_handle owner = list.owner ? (cw_handle)cw_evaluate_number(list.owner, scope) : 0;
    if (list.owner && !owner) {
        return 0;
    }
    const cw_collection *collection = list.collection;
    bool of_agents = collection->entries->type.kind == CW_AGENT;
    int length = (int)cw_min(read_entry(collection, owner, -1, scope).number, collection->size);
    uint32_t count = 0;
    for (int entry = 0; entry < length; entry++) {
        cw_value item = read_entry(collection, owner, entry, scope);
        if (!of_agents ||
            (item.number != 0 && scope->host->exists(scope, (cw_handle)item.number))) {
            items[count++] = item;
        }
    }
    return count;
}
