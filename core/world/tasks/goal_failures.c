#include "world/tasks/goal_failures.h"

#include "base/random.h"

// Only agents count: points and numbers drift, and would make every think a new context.
static uint64_t digest_context(const cw_mind *mind, const cw_domain *domain) {
    const cw_brain *brain = mind->brain;
    cw_indexes actions = cw_domain_actions(domain);
    cw_bindings needs = 0;
    for (uint32_t index = 0; index < actions.count; index++) {
        needs |= brain->actions[actions.items[index]].needs;
    }
    uint64_t digest = 0;
    for (; needs; needs &= needs - 1) {
        uint32_t local = brain->first_binding + (uint32_t)__builtin_ctzll(needs);
        if (brain->locals[local].type.kind == CW_AGENT) {
            digest = cw_hash_combine(digest, cw_value_agent(mind->scope.locals[local]));
        }
    }
    return digest;
}

// The planner, under 15 bits of the context; so never CW_NONE. Contexts that collide share a note.
static uint32_t detail_of(const cw_mind *mind, uint32_t planner, uint32_t goal) {
    const cw_domain *domain =
        mind->table->binding_bytes ? *cw_table_domain(mind->table, planner, goal) : NULL;
    return planner | (domain ? (uint32_t)(digest_context(mind, domain) >> 49) << 16 : 0);
}

cw_note *cw_failure_find(const cw_mind *mind, uint32_t planner, uint32_t goal) {
    return cw_mind_in(mind, mind->block->noted)
               ? cw_note_find(mind, CW_NOTE_NO_PLAN, goal, detail_of(mind, planner, goal))
               : NULL;
}

// Contexts come and go, so the oldest gives way once there are more than one option can have.
static void make_room(cw_mind *mind, uint32_t goal) {
    uint32_t count = 0;
    const cw_note *notes = cw_notes_of(mind, &count);
    uint32_t failures = 0;
    for (uint32_t index = 0; index < count; index++) {
        failures += notes[index].kind == CW_NOTE_NO_PLAN && notes[index].subject == goal;
    }
    if (failures > mind->world->settings.max_contexts + mind->brain->planner_count) {
        cw_notes_remove(mind, CW_NOTE_NO_PLAN, goal,
                        cw_note_find(mind, CW_NOTE_NO_PLAN, goal, CW_NONE)->detail);
    }
}

cw_note *cw_failure_put(cw_mind *mind, uint32_t planner, uint32_t goal) {
    make_room(mind, goal);
    return cw_note_put(mind, CW_NOTE_NO_PLAN, goal, detail_of(mind, planner, goal));
}

void cw_failure_forget(cw_mind *mind, uint32_t planner, uint32_t goal) {
    if (cw_mind_in(mind, mind->block->noted)) {
        cw_notes_remove(mind, CW_NOTE_NO_PLAN, goal, detail_of(mind, planner, goal));
    }
}
