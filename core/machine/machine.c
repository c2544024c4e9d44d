#include "machine/machine.h"

// Where a transition leads when its condition holds, and when it does not.
typedef struct {
    uint32_t to, otherwise;
} targets;

static uint32_t transition_count(const cw_machine *machine, uint32_t state) {
    assert(state < machine->state_count);
    return machine->any.count + machine->states[state].transitions.count;
}

const cw_transition *cw_machine_transition(const cw_machine *machine, uint32_t state,
                                           uint32_t number) {
    if (number < machine->any.count) {
        return &machine->any.items[number];
    }
    return &machine->states[state].transitions.items[number - machine->any.count];
}

// The number of the transition that is tried at this turn. Trying a state's own backwards makes
// the first that yields a target the one that `"pick": "last"` asks for.
static uint32_t number_at(const cw_machine *machine, uint32_t state, uint32_t turn) {
    if (turn < machine->any.count || !machine->states[state].pick_last) {
        return turn;
    }
    return transition_count(machine, state) - 1 - (turn - machine->any.count);
}

static bool listens(const cw_transition *transition, uint32_t event) {
    for (uint32_t i = 0; i < transition->on.count; i++) {
        if (transition->on.items[i] == event) {
            return true;
        }
    }
    return event == CW_NONE && transition->on.count == 0;
}

// A polled `any` never re-enters the current state, or it would do so at every visit.
static targets targets_of(const cw_machine *machine, uint32_t state, uint32_t number) {
    const cw_transition *transition = cw_machine_transition(machine, state, number);
    if (transition->internal) {
        return (targets){state, CW_NONE};
    }
    uint32_t barred = number < machine->any.count && transition->on.count == 0 ? state : CW_NONE;
    return (targets){transition->to == barred ? CW_NONE : transition->to,
                     transition->otherwise == barred ? CW_NONE : transition->otherwise};
}

static bool can_fire(targets ways) {
    return ways.to != CW_NONE || ways.otherwise != CW_NONE;
}

static bool is_among(const cw_transition *transition, cw_transition_set set) {
    return set == CW_ALL_TRANSITIONS || transition->waits == (set == CW_THOSE_THAT_WAIT);
}

cw_firing cw_machine_decide(const cw_machine *machine, uint32_t state, uint32_t event,
                            cw_transition_set set, cw_scope *scope) {
    uint32_t count = transition_count(machine, state);
    for (uint32_t turn = 0; turn < count; turn++) {
        uint32_t number = number_at(machine, state, turn);
        const cw_transition *transition = cw_machine_transition(machine, state, number);
        targets ways = targets_of(machine, state, number);
        if (!listens(transition, event) || !can_fire(ways) || !is_among(transition, set)) {
            continue;
        }
        bool holds = cw_holds(transition->when, scope);
        uint32_t to = holds ? ways.to : ways.otherwise;
        if (to != CW_NONE) {
            return (cw_firing){.to = to, .number = number, .otherwise = !holds};
        }
    }
    return (cw_firing){.to = CW_NONE, .number = CW_NONE};
}

cw_lanes cw_machine_filter(const cw_machine *machine, uint32_t state, cw_batch *batch,
                           cw_lanes lanes) {
    uint32_t count = transition_count(machine, state);
    for (uint32_t turn = 0; turn < count && lanes; turn++) {
        uint32_t number = number_at(machine, state, turn);
        const cw_transition *transition = cw_machine_transition(machine, state, number);
        targets ways = targets_of(machine, state, number);
        if (!listens(transition, CW_NONE) || !can_fire(ways)) {
            continue;
        }
        bool draws = transition->when && (transition->when->reads & CW_READS_RANDOM);
        if (draws || (ways.to != CW_NONE && ways.otherwise != CW_NONE)) {
            return 0;
        }
        cw_lanes holding = cw_batch_holds(transition->when, batch, lanes);
        lanes &= ways.to == CW_NONE ? holding : ~holding;
    }
    return lanes;
}

void cw_machine_explain(const cw_machine *machine, uint32_t state, bool restrained, cw_scope *scope,
                        cw_transition_report *reports) {
    uint32_t count = transition_count(machine, state);
    bool fired = false;
    for (uint32_t turn = 0; turn < count; turn++) {
        uint32_t number = number_at(machine, state, turn);
        const cw_transition *transition = cw_machine_transition(machine, state, number);
        targets ways = targets_of(machine, state, number);
        bool holds = cw_holds(transition->when, scope);
        cw_transition_report *report = &reports[number];
        *report = (cw_transition_report){.transition = transition,
                                         .any = number < machine->any.count,
                                         .holds = holds,
                                         .target = holds ? ways.to : ways.otherwise};
        bool held_back = restrained && transition->waits && report->target != CW_NONE;
        if (transition->on.count || held_back) {
            report->verdict = CW_TRANSITION_WAITS;
        } else if (report->target == CW_NONE) {
            report->verdict = CW_TRANSITION_REMAINS;
        } else {
            report->verdict = fired ? CW_TRANSITION_OUTRANKED : CW_TRANSITION_FIRES;
            fired = true;
        }
    }
}
