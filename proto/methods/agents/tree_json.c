#include "methods/agents/tree_json.h"

#include "methods/agents/clause_json.h"
#include "methods/common/lookup.h"

static const char *const statuses[] = {
    [CW_NODE_IDLE] = "idle", [CW_NODE_RUNNING] = "running", [CW_NODE_SUSPENDED] = "suspended",
    [CW_NODE_DONE] = "done", [CW_NODE_FAILED] = "failed",   [CW_NODE_CANCELLED] = "cancelled",
};

static void put_unless_zero(cw_writer *writer, const char *key, double number) {
    if (number > 0) {
        cw_put_number(writer, key, number);
    }
}

static void write_node(cw_writer *writer, cw_world *world, const cw_tree_node *node,
                       const cw_node_report *report) {
    cw_write_begin_object(writer);
    cw_put_text(writer, "path", node->path);
    cw_put_text(writer, "name", node->name);
    if (node->parent != CW_NONE) {
        cw_put_integer(writer, "parent", node->parent);
    }
    cw_put_text(writer, "kind", cw_node_kind_names[node->kind]);
    cw_put_text(writer, "text", node->text);
    cw_put_text(writer, "status", statuses[report->status]);
    if (report->blocked_by) {
        cw_put_text(writer, "blocked_by", report->blocked_by);
    }
    put_unless_zero(writer, "wait", report->wait);
    put_unless_zero(writer, "timeout", report->timeout);
    put_unless_zero(writer, "cooldown", report->cooldown);
    put_unless_zero(writer, "retries", report->retries);
    put_unless_zero(writer, "passes", report->passes);
    if (report->items) {
        cw_put_integer(writer, "item", report->item);
        cw_put_integer(writer, "items", report->items);
    }
    cw_put_unmet(writer, world, report->unmet);
    cw_write_end_object(writer);
}

bool cw_put_tree_reports(cw_writer *writer, cw_world *world, const cw_brain *brain,
                         const cw_tree_report *reports, size_t end) {
    bool whole = true;
    cw_put_array(writer, "trees");
    for (uint32_t index = 0; index < brain->tree_count; index++) {
        const cw_tree *tree = &brain->trees[index];
        cw_write_begin_object(writer);
        cw_put_text(writer, "name", tree->name);
        cw_put_text(writer, "status", statuses[reports[index].nodes[0].status]);
        cw_put_array(writer, "nodes");
        for (uint32_t node = 0; node < tree->node_count; node++) {
            whole = writer->length < end;
            if (whole) {
                write_node(writer, world, &tree->nodes[node], &reports[index].nodes[node]);
            }
        }
        cw_write_end_array(writer);
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
    return whole;
}

void cw_write_running_nodes(cw_call *call, const cw_brain *brain, cw_handle agent) {
    const cw_world *world = call->world->world;
    cw_write_begin_object(call->result);
    for (uint32_t index = 0; index < brain->tree_count; index++) {
        const cw_tree *tree = &brain->trees[index];
        if (!cw_agent_is_in_node(world, agent, index, 0)) {
            continue;
        }
        cw_put_array(call->result, tree->name);
        for (uint32_t number = 0; number < tree->node_count; number++) {
            const cw_tree_node *node = &tree->nodes[number];
            if (node->end == number + 1 && cw_agent_is_in_node(world, agent, index, number)) {
                cw_write_text(call->result, node->name ? node->name : node->path);
            }
        }
        cw_write_end_array(call->result);
    }
    cw_write_end_object(call->result);
}

bool cw_has_trees(const cw_brain *brain) {
    return brain->tree_count > 0;
}
