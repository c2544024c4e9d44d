#include "world/inspect/map_labels.h"

#include "base/unreachable.h"

#include <string.h>

// The machine whose state stands for the agent: the first root that is one, else the first.
static uint32_t main_machine(const cw_brain *brain) {
    for (uint32_t root = 0; root < brain->roots.count; root++) {
        const cw_task *task = &brain->tasks[brain->roots.items[root]];
        if (task->kind == CW_TASK_MACHINE) {
            return task->index;
        }
    }
    return 0;
}

static bool goes_by_tag(const cw_brain *brain, cw_view_key by) {
    return brain->roots.count == 0 && by != CW_BY_BRAIN;
}

const char *cw_label_name(const cw_table *table, cw_view_key by, uint32_t label) {
    const cw_brain *brain = table->brain;
    if (goes_by_tag(brain, by)) {
        const cw_names *tags = &table->world->names.tags;
        return label < tags->count && label < CW_UNSET ? tags->items[label] : NULL;
    }
    const cw_machine *machine = brain->machine_count ? &brain->machines[main_machine(brain)] : NULL;
    switch (by) {
    case CW_BY_STATE:
        return machine && label < machine->state_count ? machine->states[label].name : NULL;
    case CW_BY_GOAL:
        return label < brain->goal_count ? brain->goals[label].name : NULL;
    case CW_BY_ACTION:
        return label < brain->action_count ? brain->actions[label].name : NULL;
    case CW_BY_BRAIN:
        return label == 0 ? brain->name : NULL;
    }
    CW_UNREACHABLE();
}

static void label_by_tag(const cw_block *block, cw_lanes lanes, uint16_t *labels) {
    for (size_t place = 0; lanes && place < block->tags.count; place++) {
        const cw_tag_lanes *holders = &block->tags.items[place];
        CW_EACH_LANE (lane, holders->tag < CW_UNSET ? lanes & holders->held : 0) {
            labels[lane] = (uint16_t)holders->tag;
        }
        lanes &= ~holders->held;
    }
}

void cw_label_lanes(const cw_block *block, cw_view_key by, cw_lanes lanes, uint16_t *labels) {
    const cw_brain *brain = block->table->brain;
    memset(labels, by == CW_BY_BRAIN ? 0 : UINT8_MAX, CW_LANES * sizeof *labels);
    if (goes_by_tag(brain, by)) {
        label_by_tag(block, lanes, labels);
    } else if (by == CW_BY_STATE && brain->machine_count) {
        memcpy(labels, block->machines[main_machine(brain)].state, CW_LANES * sizeof *labels);
    } else if (by == CW_BY_GOAL && block->goal_states) {
        CW_EACH_LANE (lane, lanes) {
            labels[lane] = block->goal_states[lane].goal;
        }
    } else if (by == CW_BY_ACTION) {
        CW_EACH_LANE (lane, lanes & block->running) {
            labels[lane] = (uint16_t)brain->actions[block->actions->action[lane]].declared;
        }
    }
}
