#include "world/tasks/params.h"

#include "world/store/trees/state.h"

static cw_value *outer_value(const cw_worker *worker, const cw_params *params, uint32_t index) {
    return &worker->block->outer_values[params->first_outer + index].lane[worker->lane];
}

void cw_params_bind(cw_worker *worker, const cw_params *params) {
    for (uint32_t index = 0; index < params->count; index++) {
        const cw_param *param = &params->items[index];
        *outer_value(worker, params, index) = worker->scope.locals[param->local];
        if (param->value) {
            cw_worker_bind(worker, param->local, cw_evaluate(param->value, &worker->scope));
        }
    }
}

void cw_params_swap(cw_worker *worker, const cw_params *params) {
    for (uint32_t index = 0; index < params->count; index++) {
        uint32_t local = params->items[index].local;
        cw_value *kept = outer_value(worker, params, index);
        cw_value present = worker->scope.locals[local];
        cw_worker_bind(worker, local, *kept);
        *kept = present;
    }
}

void cw_params_visit(const cw_worker *worker, cw_params_visitor visit, void *context) {
    const cw_brain *brain = worker->brain;
    if (!brain->outer_value_count) {
        return;
    }
    for (uint32_t index = 0; index < brain->machine_count; index++) {
        uint32_t number = worker->block->machines[index].state[worker->lane];
        if (number != CW_UNSET) {
            const cw_state *state = &brain->machines[index].states[number];
            visit(context, &state->params, state->run);
        }
    }
    for (uint32_t index = 0; index < brain->tree_count; index++) {
        cw_tree_state state = cw_tree_state_of(worker->block, worker->lane, index);
        cw_indexes binders = state.tree->binders;
        for (uint32_t place = 0; cw_tree_is_active(&state) && place < binders.count; place++) {
            const cw_tree_node *node = &state.tree->nodes[binders.items[place]];
            if (cw_node_is_entered(&state, binders.items[place])) {
                visit(context, &node->params, node->run);
            }
        }
    }
}

static void add_names(void *bound, const cw_params *params, uint32_t task) {
    (void)task;
    *(cw_bindings *)bound |= params->binds;
}

cw_bindings cw_params_bound(const cw_worker *worker) {
    cw_bindings bound = 0;
    cw_params_visit(worker, add_names, &bound);
    return bound;
}
