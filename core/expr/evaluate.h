// The scalar interpreter, which defines what expressions mean. It reads the agent's own facts
// straight from their columns and gets everything else through the callbacks in cw_host.
// The caller owns the scope.
#pragma once

#include "base/random.h"
#include "expr/level_ops.h"

// Indexes are the brain's. An agent may be null or gone.
typedef struct {
    bool (*exists)(cw_scope *scope, cw_handle agent);
    // An agent-valued result is null if that agent has gone; a missing fact reads as zero.
    cw_value (*world_fact)(cw_scope *scope, uint32_t fact);
    cw_value (*other_fact)(cw_scope *scope, cw_handle agent, uint32_t fact);
    bool (*has_tag)(cw_scope *scope, cw_handle agent, uint32_t tag);
    // `index` is a CW_OP_PERCEIVED node's. The agent is not null.
    cw_value (*perceived)(cw_scope *scope, cw_handle agent, uint32_t index);
    // Up to `most` of the query's results, nearest first. They stay valid until `query_done`;
    // calls nest, and leave the locals as they were.
    const cw_value *(*query)(cw_scope *scope, uint32_t query, uint32_t most, uint32_t *count);
    void (*query_done)(cw_scope *scope);
    // How many `query` would give. It may be NULL.
    uint32_t (*count)(cw_scope *scope, uint32_t query, uint32_t most);
    // Seconds, for DT, STATE_TIME, ACTION_TIME and TIME_SINCE.
    double (*elapsed)(cw_scope *scope, cw_op op, uint32_t task);
    // The agent's next draw, in [0, 1).
    double (*random)(cw_scope *scope);
    // The scope that its queries run in, if that is another. May be NULL.
    cw_scope *(*query_scope)(cw_scope *scope);
    // May be NULL, for open ground.
    cw_value (*level)(cw_scope *scope, const cw_level_question *question);
} cw_host;

struct cw_scope {
    const cw_host *host;
    const unsigned char *columns; // the agent's block
    uint32_t lane;
    cw_handle self;
    double time;
    cw_value *locals;
};

// For any kind but vec3. An own fact or a local that holds a gone agent reads as null.
static inline double cw_evaluate_number(const cw_expr *expr, cw_scope *scope) {
    return expr->number(expr, scope);
}

// An absent condition holds.
static inline bool cw_holds(const cw_expr *condition, cw_scope *scope) {
    return !condition || cw_evaluate_number(condition, scope) != 0;
}

// A member of the perception of an agent that is not remembered.
static inline cw_value cw_unperceived(uint32_t member) {
    cw_value value = {.vector = {0}};
    value.number = member == CW_PERCEPT_AGE ? DBL_MAX : 0;
    return value;
}

cw_vec3 cw_evaluate_vector(const cw_expr *expr, cw_scope *scope);
cw_value cw_evaluate(const cw_expr *expr, cw_scope *scope);
// Where an agent or a vec3 is. False for null.
bool cw_locate(const cw_expr *expr, cw_scope *scope, cw_vec3 *position);
// Copies a list's items to `items`, which has room for its size, and returns their number. Agents
// that are null or gone are left out.
uint32_t cw_list_items(cw_collection_ref list, cw_scope *scope, cw_value *items);
// Which statement of a CW_DO_PICK runs, or NULL.
const cw_statement *cw_picked_statement(const cw_statement *pick, cw_scope *scope);

static inline bool cw_values_equal(cw_kind kind, cw_value left, cw_value right) {
    return kind == CW_VEC3 ? cw_distance_squared(left.vector, right.vector) == 0
                           : left.number == right.number;
}

// What `current` becomes under `+=` and its like, before fitting. For a vec3, the operand of
// CW_SCALE is a number.
cw_value cw_assign(cw_assignment assignment, cw_kind kind, cw_value current, cw_value operand);
