// Internal: what a domain is made of. Everything lives in the domain's arena.
//
// A variable is a fact that a plan can change, packed into a state. A slot is a value that it
// cannot, frozen into the input; a gate is such a condition. A source is a relevant action, which
// has one or more cases. An operator is a case with one binding: the nearest target, the second
// nearest, and so on up to the domain's width.
#pragma once

#include "planner/api/domain.h"
#include "planner/model/relevance.h"

#include <assert.h>
#include <string.h>

// The hot paths take the size of a state as an argument, so that callers can make it a constant.
#define CW_INLINE static inline __attribute__((always_inline))

enum { CW_MOST_WIDTH_DOUBLINGS = 10, CW_MOST_SUMS = 16, CW_MOST_WAYS = 16 };

// Copies a vector's items into an arena.
#define CW_KEEP(arena, vector)                                                                     \
    ((vector).count                                                                                \
         ? cw_arena_copy(arena, (vector).items, (vector).count * sizeof *(vector).items)           \
         : NULL)

// Some bits of a state. Numbers and agents take a whole word, and a vec3 two.
typedef struct {
    uint32_t word, shift;
    uint64_t mask; // before shifting
} cw_bit_field;

typedef struct {
    cw_bit_field field;
    cw_kind kind;
    int32_t base; // the int that all-zero bits stand for
    const cw_fact *fact;
    const cw_expr *place;
    uint32_t key;
    uint32_t role;  // for another agent's fact, the input word that holds the agent; else 0
    uint32_t local; // where formulas read it
    uint32_t owner; // the operator whose target decides whose fact it is, or CW_NONE
    uint32_t name;  // as `blocked_by` gives it
    bool counter;   // an int that matters only by staying in its range
} cw_variable;

// A variable that is one of the agent's own bools and lies in word 0, as freezing reads it.
typedef struct {
    uint32_t offset, shift;
} cw_flag;

typedef struct {
    cw_term term;
    uint32_t word, local;
} cw_input_slot;

typedef struct {
    cw_term term;
    cw_indexes needs[2]; // the operators that need it to be false, and true
} cw_gate;

// A constant, or a multiple of an input word.
typedef struct {
    double factor;
    uint32_t word; // 0 for a constant
} cw_operand;

typedef struct {
    uint32_t local;
    const cw_expr *tree;
} cw_binding;

// An expression over locals, which stand for slots, for these variables and for these bindings.
typedef struct {
    const cw_expr *tree;
    cw_indexes variables;
    const cw_binding *bindings; // evaluated first, in order
    uint32_t binding_count;
} cw_formula;

// A fact as `blocked_by` names it.
typedef struct {
    uint32_t key, name;
} cw_mention;

typedef struct {
    uint32_t variable;
    double factor; // whole
} cw_summand;

typedef struct {
    const cw_summand *items;
    uint32_t count;
} cw_sum;

typedef enum { CW_CHECK_GATE, CW_CHECK_TEST, CW_CHECK_FORMULA } cw_check_kind;

typedef struct cw_check cw_check;

// One conjunct of a condition.
struct cw_check {
    cw_check_kind kind;
    uint32_t subject; // the gate, or the tested variable
    uint32_t orders;  // of a test or a sum
    bool truth;       // that a gate or a formula must have
    bool reads_target;
    bool chosen; // part of its case's alternative, which `blocked_by` does not name
    cw_operand bound;
    cw_formula formula;
    const cw_sum *sum; // that a formula compares with `bound`, after adding `offset`; or NULL
    double offset;
    const cw_check *atoms; // of a formula with alternatives; only `blocked_by` reads them
    const cw_mention *mentions;
    uint32_t atom_count, mention_count;
};

// One choice among the alternatives of `wants`, with all else that it asks.
typedef struct {
    const cw_check *checks;
    uint32_t check_count;
} cw_way;

typedef enum { CW_EFFECT_SET, CW_EFFECT_ADD, CW_EFFECT_FORMULA } cw_effect_kind;

typedef struct {
    cw_effect_kind kind;
    uint32_t variable; // CW_NONE when `chooser` yields it
    uint32_t addend;   // a variable that a formula adds, times the operand's factor; or CW_NONE
    cw_operand operand;
    int32_t stops; // 1 for a formula `min(place + operand, limit)`, -1 for `max`; else 0
    cw_operand limit;
    cw_formula formula, chooser;
    cw_mention mention;
} cw_effect;

typedef struct {
    uint32_t word;
    uint64_t mask, bits;
} cw_mask;

// One form of an action: with a branch of its cost, one way of meeting its `requires`, and a target
// or an open one.
typedef struct {
    uint32_t source;
    bool open; // its target is bound only when the step starts
    const cw_expr *requires;
    const cw_expr *alternative; // what it takes of each `or` in `requires`; may be NULL
    const cw_expr *guard;       // when this case applies; unlike `requires`, it is never waived
    const cw_expr *cost;
    const cw_expr *least_cost; // does not vary; the same as `cost` if that does not
    cw_statements effects;
} cw_case;

typedef struct {
    uint32_t action;
    uint32_t most_targets;
    bool target_varies;           // effects change what its target expression yields
    bool target_matters;          // to more than the cost
    double least_cost;            // at any target
    const cw_expr *guard;         // that a target which varies is the one that was bound
    const cw_expr *target_filter; // its `requires`, granted whatever a plan might bring about
    const cw_expr *observations;  // the predicted ones that `requires` waits for, or NULL
    const cw_case *open;          // with those, the action without its target
} cw_source;

// The goal is an operator too, the last, without effects.
typedef struct {
    cw_mask first_set, first_need; // those of word 0, which may be empty
    uint32_t set_count;            // this and `need_count` are of the other words
    uint32_t stop;   // its target among the stops of a route, from 1; 0 when it goes nowhere
    cw_operand cost; // with a formula, the least that it can yield
    const cw_formula *cost_formula; // NULL unless the cost depends on the state
    // The first `slow_checks` and `slow_effects` are those that no mask or gate covers.
    uint32_t slow_checks, slow_effects;
    uint32_t guard_count; // the first of the slow checks
    uint32_t action;
    uint32_t work; // of trying it
    cw_check *checks;
    cw_effect *effects;
    cw_mask *needs, *sets;
    uint32_t check_count, effect_count, need_count;
    uint32_t rank; // which of its action's targets it has, from 0 for the nearest
    const cw_case *form;
} cw_operator;

// Two sets of operators: those whose needs are met, and those whose sets would change nothing.
typedef uint64_t cw_operator_sets __attribute__((vector_size(16)));

enum { CW_ALLOWED, CW_IDLE };

// For each value of four bits of a state, what they say of a group of 64 operators.
typedef struct {
    uint32_t word, shift;
    cw_operator_sets by_value[16];
} cw_nibble;

typedef struct {
    const cw_nibble *nibbles;
    uint32_t nibble_count;
    uint64_t members;
    uint64_t masked; // those whose effects are all in `sets`
} cw_operator_group;

// Where the parts of an input begin. Word 0 is `max_nodes`.
typedef struct {
    uint32_t available, waived, enabled; // a bit for each operator
    uint32_t doors;                      // on a level, a bit for each door that is closed
    uint32_t gates, state;
    // For each variable, the one that stores it: facts of one agent share storage whichever way
    // they are reached. CW_NONE reads as zero and ignores writes. 0 when each stores itself.
    uint32_t routes;
    // With targets: the least cost of a plan with one that was left out, then the cost of a known
    // plan. Either may be infinite. Else 0.
    uint32_t bounds;
    uint32_t travel; // `distance_cost`, then a cw_stop for the origin and each stop; or 0
    uint32_t ranges; // on a level, that of each stop's action; or 0
    uint32_t words;
} cw_input_layout;

typedef struct {
    cw_vec3 position;
    uint32_t first; // the first stop at that position
} cw_stop;

typedef struct {
    uint32_t operator_index;
    const cw_effect *effect;
} cw_writer;

typedef struct {
    cw_writer *items;
    uint32_t count;
} cw_writers;

// A door that a plan can open or close.
typedef struct {
    uint32_t door, variable;
} cw_door_variable;

typedef struct cw_signature cw_signature;
typedef struct cw_plan_check cw_plan_check;

struct cw_domain {
    const cw_brain *brain;
    cw_operator *operators;
    const cw_operator *goal;
    cw_variable *variables;
    const cw_input_slot *slots;
    const cw_gate *gates;
    const cw_operator_group *groups;
    uint32_t operator_count, variable_count, slot_count, gate_count, group_count;
    uint32_t state_words, stop_count, local_count, nibble_count;
    uint32_t narrow_words; // of a state, without the facts of targets beyond the nearest
    bool plain; // one word and one group: masks do everything, at constant costs, without travel
    const cw_flag *flags;
    uint32_t flag_count;
    cw_indexes unflagged; // the other variables
    cw_bit_field last_stop;
    cw_bit_field stopped_short; // on a level: as the last leg did
    const cw_door_variable *doors;
    uint32_t door_count;
    const uint32_t *door_names; // by the level's door, among `names`; then that for no way at all
    cw_input_layout input;
    const uint64_t *identity_routes;
    cw_indexes offered;     // the operators of the `asked` sources
    cw_indexes priced;      // operators whose cost is in the input
    cw_indexes agent_words; // of the input
    uint32_t self_word;     // the slot of `self`, if a variable can be another agent's
    double least_cost;      // among the constant ones
    double state_bound;     // how many states there can be, counters aside
    uint32_t size;          // operators, checks and effects in all

    bool has_quantities;       // an effect adds to an int or a number
    const cw_writers *writers; // by key
    const cw_sum *sums;
    const cw_way *ways; // none unless there are quantities, and `wants` has alternatives
    uint32_t sum_count, way_count;
    cw_names names; // of mentions
    uint32_t width;

    // The rest, but for the arena, belong to the narrowest domain. Wider ones borrow them.
    const cw_domain *narrowest;
    _Atomic(cw_domain *) *wider; // by doubling, each compiled when it is first needed
    uint32_t greatest_width;
    const cw_expr *wants;
    cw_relevance relevance;
    cw_source *sources; // in step with the relevant actions
    const cw_case *cases;
    uint32_t case_count;
    cw_indexes asked; // the sources whose availability is always asked about
    bool targets_vary;
    const cw_signature *signature;
    const cw_plan_check *plan_check;
    cw_arena arena;
};

static inline uint32_t cw_words_for(uint32_t bits) {
    return (bits + 63) / 64;
}

static inline bool cw_bit(const uint64_t *words, uint32_t bit) {
    return (words[bit / 64] >> (bit % 64)) & 1;
}

static inline void cw_set_bit(uint64_t *words, uint32_t bit) {
    words[bit / 64] |= (uint64_t)1 << (bit % 64);
}

static inline void cw_clear_bit(uint64_t *words, uint32_t bit) {
    words[bit / 64] &= ~((uint64_t)1 << (bit % 64));
}

// Adding zero turns -0 into 0, so that equal values have equal bits.
static inline uint64_t cw_number_bits(double number) {
    uint64_t bits = 0;
    number += 0.0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline double cw_bits_number(uint64_t bits) {
    double number = 0;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline void cw_words_store(uint64_t *words, cw_kind kind, cw_value value) {
    if (kind == CW_VEC3) {
        float axes[4] = {value.vector.x + 0.0F, value.vector.y + 0.0F, value.vector.z + 0.0F, 0};
        memcpy(words, axes, sizeof axes);
    } else {
        *words = cw_number_bits(value.number);
    }
}

static inline cw_value cw_words_load(const uint64_t *words, cw_kind kind) {
    cw_value value = {.number = cw_bits_number(*words)};
    if (kind == CW_VEC3) {
        memcpy(&value.vector, words, sizeof value.vector);
    }
    return value;
}

CW_INLINE bool cw_states_equal(const uint64_t *left, const uint64_t *right, uint32_t words) {
    uint64_t difference = 0;
    for (uint32_t i = 0; i < words; i++) {
        difference |= left[i] ^ right[i];
    }
    return !difference;
}

static inline uint64_t cw_field_get(cw_bit_field field, const uint64_t *state) {
    return (state[field.word] >> field.shift) & field.mask;
}

static inline void cw_field_put(cw_bit_field field, uint64_t *state, uint64_t bits) {
    state[field.word] = (state[field.word] & ~(field.mask << field.shift)) | bits << field.shift;
}

// This and the next are for any kind but vec3.
static inline double cw_variable_get(const cw_variable *variable, const uint64_t *state) {
    uint64_t bits = cw_field_get(variable->field, state);
    return variable->field.mask == UINT64_MAX ? cw_bits_number(bits)
                                              : (double)((int64_t)bits + variable->base);
}

static inline void cw_variable_put(const cw_variable *variable, uint64_t *state, double number) {
    if (variable->field.mask == UINT64_MAX) {
        state[variable->field.word] = cw_number_bits(number);
    } else {
        uint64_t bits = (uint64_t)((int64_t)number - variable->base) & variable->field.mask;
        cw_field_put(variable->field, state, bits);
    }
}

static inline cw_value cw_variable_load(const cw_variable *variable, const uint64_t *state) {
    return variable->kind == CW_VEC3 ? cw_words_load(state + variable->field.word, CW_VEC3)
                                     : (cw_value){.number = cw_variable_get(variable, state)};
}

static inline void cw_variable_store(const cw_variable *variable, uint64_t *state, cw_value value) {
    if (variable->kind == CW_VEC3) {
        cw_words_store(state + variable->field.word, CW_VEC3, value);
    } else {
        cw_variable_put(variable, state, value.number);
    }
}

static inline double cw_operand_value(cw_operand operand, const uint64_t *input) {
    return operand.word ? operand.factor * cw_bits_number(input[operand.word]) : operand.factor;
}

static inline cw_vec3 cw_own_position(const cw_domain *domain, const cw_scope *scope) {
    const unsigned char *column = scope->columns + domain->brain->facts[CW_POSITION].offset;
    return cw_column_load(column, CW_VEC3, scope->lane).vector;
}
