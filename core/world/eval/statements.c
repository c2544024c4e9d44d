#include "world/eval/statements.h"

#include "base/maths.h"
#include "world/eval/events.h"
#include "world/eval/messages.h"
#include "world/eval/percept_statements.h"
#include "world/eval/visibility.h"
#include "world/store/agent/fractions.h"
#include "world/store/channels.h"
#include "world/store/claims.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"
#include "world/store/residues.h"
#include "world/store/routes.h"
#include "world/store/shared_types.h"
#include "world/store/tags.h"

#include <assert.h>

static const double UNIT_TOLERANCE = 1e-6;

// Where an assignment lands: an agent's fact, a world fact, or nowhere when `fact` is NULL.
typedef struct {
    const cw_fact *fact;
    cw_world_fact *shared;
    cw_block *block;
    uint32_t lane, index;
} place;

static place locate(const cw_table *author, const cw_expr *where, cw_handle agent) {
    cw_world *world = author->world;
    if (where->op == CW_OP_WORLD) {
        cw_world_fact *shared = &world->names.fact_values.items[author->world_facts[where->index]];
        return (place){.fact = shared->fact, .shared = shared};
    }
    const cw_slot *slot = cw_slot_of(world, agent);
    uint32_t index = slot ? cw_owners_fact(author, slot->block->table, where->index) : CW_NONE;
    if (index == CW_NONE) {
        return (place){0};
    }
    return (place){&slot->block->table->brain->facts[index], NULL, slot->block, slot->lane, index};
}

static cw_value load(place at) {
    return at.shared
               ? at.shared->value
               : cw_column_load(at.block->columns + at.fact->offset, at.fact->type.kind, at.lane);
}

// `facing` stays a unit vector. One that is already is kept to the bit, and zero changes nothing.
static cw_vec3 turn(cw_vec3 facing, cw_vec3 way) {
    double length = cw_distance(way, (cw_vec3){0});
    if (length == 0 || fabs(length - 1) < UNIT_TOLERANCE) {
        return length == 0 ? facing : way;
    }
    return cw_vec3_of(way.x / length, way.y / length, way.z / length);
}

// Returns the agent whose claim may have lapsed, or 0.
static cw_handle store_column(cw_block *block, uint32_t lane, uint32_t index, cw_value value) {
    const cw_fact *fact = &block->table->brain->facts[index];
    unsigned char *column = block->columns + fact->offset;
    cw_handle released = 0;
    if (block->table->claim_facts[index]) {
        released = cw_value_agent(cw_column_load(column, CW_AGENT, lane));
    }
    if (index == CW_FACING) {
        value.vector = turn(cw_block_vectors(block, fact)[lane], value.vector);
    }
    if (index == CW_POSITION) {
        block->moved |= cw_lane_bit(lane);
        if ((block->residues || block->routes) &&
            cw_distance(cw_block_vectors(block, fact)[lane], value.vector) > 0) {
            cw_residue_set(block, lane, (cw_vec3){0});
            cw_route_drop(block, lane);
        }
    }
    cw_column_store(column, fact->type.kind, lane, value);
    return released;
}

// Writes a fitted value to the focused agent's own fact.
static void write_own(cw_worker *worker, uint32_t fact, cw_value value) {
    cw_handle released = store_column(worker->block, worker->lane, fact, value);
    if (released) {
        cw_defer(worker, CW_DEFER_RELEASE, worker->scope.self);
    }
    if (fact == CW_POSITION && cw_walks_on_level(worker->world)) {
        cw_put_on_floor(worker, worker->block, worker->lane);
    }
}

void cw_write_fact(cw_block *block, uint32_t lane, uint32_t fact, cw_value value) {
    cw_world *world = block->table->world;
    cw_handle released = store_column(block, lane, fact, value);
    cw_set_lane(&block->checked, lane, false);
    if (released) {
        cw_claims_review(world, block->handle[lane]);
    }
    if (fact == CW_POSITION) {
        world->spatial.still_agent_moved |= !block->table->moves;
        cw_spatial_touch(block);
        cw_put_on_floor_now(block, lane);
    }
}

static void store(place at, cw_value value) {
    if (at.shared) {
        at.shared->value = value;
    } else {
        cw_write_fact(at.block, at.lane, at.index, value);
    }
}

static double load_fraction(place at) {
    return at.shared ? at.shared->fraction : cw_fraction_of(at.block, at.lane, at.index);
}

static void store_fraction(place at, double fraction) {
    if (at.shared) {
        at.shared->fraction = fraction;
    } else {
        cw_fraction_set(at.block, at.lane, at.index, fraction);
    }
}

// Updates the int's fraction, and returns its new value for the caller to store.
static cw_value carry(const cw_world *world, place at, const cw_statement *statement,
                      double operand) {
    double fraction = load_fraction(at);
    cw_fraction_rule rule =
        world->options.drops_fractions ? CW_FRACTION_DROPPED : statement->fraction;
    double whole = cw_assign_int(statement, rule, at.fact, load(at).number, operand, &fraction);
    store_fraction(at, fraction);
    return (cw_value){.number = whole};
}

// Whether an assignment to an own fact may make or change a fraction in this block.
static bool involves_fractions(const cw_block *block, const cw_statement *statement) {
    return statement->place->type.kind == CW_INT &&
           (statement->fraction >= CW_FRACTION_SUMMED ||
            cw_has_fractions(block, statement->place->index));
}

static void assign_own_int(cw_block *block, uint32_t lane, const cw_statement *statement,
                           double operand) {
    uint32_t index = statement->place->index;
    place at = {&block->table->brain->facts[index], NULL, block, lane, index};
    cw_column_store(block->columns + at.fact->offset, CW_INT, lane,
                    carry(block->table->world, at, statement, operand));
}

// An entry of the list whose count is at `count`, as its owner declares it.
static place entry_of(const cw_world *world, place count, uint32_t entry) {
    const cw_fact *fact = &count.fact->collection->entries[entry];
    if (!count.shared) {
        return (place){fact, NULL, count.block, count.lane, count.index + 1 + entry};
    }
    cw_world_fact *shared =
        &world->names.fact_values.items[cw_names_find(&world->names.facts, fact->name)];
    return (place){.fact = shared->fact, .shared = shared};
}

static void replace(place at, cw_value value) {
    cw_fact_fit(at.fact, &value);
    store(at, cw_lacks_label(at.fact->type, value) ? at.fact->initial : value);
    if (at.fact->type.kind == CW_INT) {
        store_fraction(at, 0);
    }
}

static void append(const cw_world *world, place count, cw_value item) {
    uint32_t length = (uint32_t)load(count).number;
    if (length < count.fact->collection->size &&
        !cw_lacks_label(entry_of(world, count, length).fact->type, item)) {
        replace(entry_of(world, count, length), item);
        store(count, (cw_value){.number = length + 1});
    }
}

// Whether the entry holds what the author of a statement, whose entries are of `type`, saw.
static bool holds_item(const cw_world *world, place entry, cw_type type, cw_value seen) {
    cw_kind stored = entry.fact->type.kind;
    cw_value now = cw_unless_gone(world, stored, cw_value_as_read(type, stored, load(entry)));
    return cw_values_equal(stored, now, seen);
}

// Removes the item that its author saw at the index. Earlier removals may have moved that up, or
// taken it: two agents that take the same job must not remove the next one too.
static void remove_item(const cw_deferred *op, place count) {
    const cw_world *world = op->author->world;
    const cw_expr *where = op->statement->place;
    const cw_brain *author = op->author->brain;
    cw_type type =
        (where->op == CW_OP_WORLD ? author->world_facts : author->facts)[where->index + 1].type;
    uint32_t length = (uint32_t)load(count).number;
    uint32_t after = (uint32_t)cw_min(op->values[0].number + 1, length);
    while (after && !holds_item(world, entry_of(world, count, after - 1), type, op->values[1])) {
        after--;
    }
    if (!after) {
        return;
    }
    for (; after < length; after++) {
        replace(entry_of(world, count, after - 1), load(entry_of(world, count, after)));
    }
    store(count, (cw_value){.number = length - 1});
}

void cw_apply_deferred_write(const cw_deferred *op) {
    const cw_statement *statement = op->statement;
    place at = locate(op->author, statement->place, op->agent);
    if (at.fact && statement->verb == CW_DO_APPEND) {
        append(op->author->world, at, op->values[0]);
    } else if (at.fact && statement->verb == CW_DO_REMOVE_AT) {
        remove_item(op, at);
    } else if (at.fact && at.fact->type.kind == CW_INT) {
        store(at, carry(op->author->world, at, statement, op->values[0].number));
    } else if (at.fact && !cw_lacks_label(at.fact->type, op->values[0])) {
        cw_value value =
            cw_assign(statement->assignment, at.fact->type.kind, load(at), op->values[0]);
        cw_fact_fit(at.fact, &value);
        store(at, value);
    }
}

// Whose fact the statement assigns; 0 for the world's, or for null's.
static cw_handle owner_of(cw_worker *worker, const cw_expr *where) {
    if (where->op == CW_OP_OTHER) {
        return cw_value_agent(cw_evaluate(where->operands[0], &worker->scope));
    }
    return where->op == CW_OP_FACT ? worker->scope.self : 0;
}

static void defer_write(cw_worker *worker, const cw_statement *statement) {
    cw_handle owner = owner_of(worker, statement->place);
    cw_value operand = cw_evaluate(statement->value, &worker->scope);
    cw_deferred *op = cw_defer(worker, CW_DEFER_WRITE, owner);
    op->statement = statement;
    op->values = cw_arena_copy(&worker->kept, &operand, sizeof operand);
}

static void defer_removal(cw_worker *worker, const cw_statement *statement) {
    const cw_expr *count = statement->place;
    cw_scope *scope = &worker->scope;
    bool shared = count->op == CW_OP_WORLD;
    double size = (shared ? worker->brain->world_facts : worker->brain->facts)[count->index].max;
    double index = floor(cw_evaluate_number(statement->value, scope));
    if (index < 0 || index >= cw_min(cw_evaluate_number(count, scope), size)) {
        return;
    }
    cw_handle owner = owner_of(worker, count);
    uint32_t entry = count->index + 1 + (uint32_t)index;
    const cw_value values[] = {{.number = index},
                               shared ? scope->host->world_fact(scope, entry)
                                      : scope->host->other_fact(scope, owner, entry)};
    cw_deferred *op = cw_defer(worker, CW_DEFER_WRITE, owner);
    op->statement = statement;
    op->values = cw_arena_copy(&worker->kept, values, sizeof values);
}

static void run_picked(cw_worker *worker, const cw_statement *pick) {
    const cw_statement *picked = cw_picked_statement(pick, &worker->scope);
    if (picked) {
        cw_run_statement(worker, picked);
    }
}

static void assign(cw_worker *worker, const cw_statement *statement) {
    const cw_expr *where = statement->place;
    if (where->op == CW_OP_FACT && involves_fractions(worker->block, statement)) {
        double operand = cw_evaluate_number(statement->value, &worker->scope);
        assign_own_int(worker->block, worker->lane, statement, operand);
        return;
    }
    if (where->op == CW_OP_FACT) {
        cw_value value = cw_evaluate(statement->result, &worker->scope);
        cw_fact_fit(&worker->brain->facts[where->index], &value);
        write_own(worker, where->index, value);
        return;
    }
    defer_write(worker, statement);
}

void cw_run_statement(cw_worker *worker, const cw_statement *statement) {
    assert(!worker->read_only);
    worker->memo.stale |= cw_lane_bit(worker->lane);
    switch (statement->verb) {
    case CW_DO_ASSIGN:
        assign(worker, statement);
        break;
    case CW_DO_ADD_TAG:
    case CW_DO_REMOVE_TAG:
        cw_tag_set(worker->block, worker->lane, worker->table->tags[statement->index],
                   statement->verb == CW_DO_ADD_TAG);
        break;
    case CW_DO_EMIT:
        cw_post_emit(worker, statement);
        break;
    case CW_DO_SEND:
        cw_message_send(worker, statement);
        break;
    case CW_DO_PERCEIVE:
        cw_run_perceive(worker, statement);
        break;
    case CW_DO_FORGET:
        cw_run_forget(worker, statement);
        break;
    case CW_DO_GOTO:
        worker->jump = statement->index;
        break;
    case CW_DO_NEXT:
        worker->jump = CW_JUMP_NEXT;
        break;
    case CW_DO_PICK:
        run_picked(worker, statement);
        break;
    case CW_DO_APPEND:
        defer_write(worker, statement);
        break;
    case CW_DO_REMOVE_AT:
        defer_removal(worker, statement);
        break;
    case CW_DO_IF:
        if (cw_worker_holds(worker, statement->value)) {
            cw_run_statements(worker, statement->body);
        }
        break;
    }
}

static bool assigns_own_scalar(const cw_statement *statement) {
    return statement->verb == CW_DO_ASSIGN && statement->place->op == CW_OP_FACT &&
           statement->place->type.kind != CW_VEC3 && statement->place->type.kind != CW_AGENT;
}

static void assign_in_batch(cw_worker *worker, const cw_statement *statement, cw_lanes lanes) {
    if (!involves_fractions(worker->block, statement)) {
        cw_batch_assign(statement, &worker->brain->facts[statement->place->index], &worker->batch,
                        lanes, worker->block->columns);
        return;
    }
    cw_numbers operands;
    cw_batch_evaluate(statement->value, &worker->batch, lanes, &operands);
    CW_EACH_LANE (lane, lanes) {
        assign_own_int(worker->block, lane, statement, operands.lane[lane]);
    }
}

void cw_run_statements_on(cw_worker *worker, cw_statements statements, cw_lanes lanes) {
    for (uint32_t index = 0; lanes && index < statements.count; index++) {
        const cw_statement *statement = &statements.items[index];
        cw_batch_look_ahead(&worker->batch);
        if (assigns_own_scalar(statement)) {
            assign_in_batch(worker, statement, lanes);
        } else if (statement->verb == CW_DO_IF) {
            cw_run_statements_on(worker, statement->body,
                                 cw_batch_holds(statement->value, &worker->batch, lanes));
        } else {
            CW_EACH_LANE (lane, lanes) {
                cw_worker_focus(worker, lane);
                cw_run_statement(worker, statement);
            }
        }
    }
}

// Of a game's own facts, an effect is only a prediction.
static bool is_prediction(const cw_worker *worker, const cw_action *action, const cw_expr *where,
                          const cw_fact *owners) {
    const cw_fact *facts =
        where->op == CW_OP_WORLD ? worker->brain->world_facts : worker->brain->facts;
    return (facts[where->index].observed || owners->observed) &&
           (!worker->world->settings.simulated || action->is_external);
}

// Changes the value alone: claims and indexes hear of it once every effect has applied.
static void store_quietly(place at, cw_value value) {
    if (at.shared) {
        at.shared->value = value;
    } else {
        cw_column_store(at.block->columns + at.fact->offset, at.fact->type.kind, at.lane, value);
    }
}

typedef struct {
    place at;
    cw_value before;
    double fraction; // of an int, before
} change;

static void publish(cw_worker *worker, const change *made) {
    place at = made->at;
    if (at.shared) {
        return;
    }
    cw_set_lane(&at.block->checked, at.lane, false);
    if (at.block->table->claim_facts[at.index]) {
        cw_defer(worker, CW_DEFER_RELEASE, at.block->handle[at.lane]);
    } else if (at.index == CW_POSITION || at.index == CW_FACING) {
        cw_value value = load(at);
        store_quietly(at, made->before);
        store(at, value);
    }
}

// A brain that reads another's number as an int must not round it by adding to it.
static cw_value result_of_effect(cw_worker *worker, const cw_statement *effect, place at) {
    if (effect->place->type.kind == at.fact->type.kind) {
        return cw_evaluate(effect->result, &worker->scope);
    }
    return cw_assign(effect->assignment, at.fact->type.kind, load(at),
                     cw_evaluate(effect->value, &worker->scope));
}

// Whether it is a step of a plan, whose ints must come out as the planner predicted.
static bool is_planned(const cw_worker *worker) {
    return cw_has_channel(cw_plan_channels(worker->block, worker->lane), worker->channel);
}

// The result may lie outside the fact's range. Updates `fraction`.
static cw_value carry_effect(cw_worker *worker, const cw_statement *effect, place at,
                             double *fraction) {
    if (at.fact->type.kind != CW_INT || effect->fraction < CW_FRACTION_SUMMED ||
        worker->world->options.drops_fractions || is_planned(worker)) {
        *fraction = effect->fraction == CW_FRACTION_DROPPED ? 0 : *fraction;
        return result_of_effect(worker, effect, at);
    }
    static const cw_fact unbounded = {.min = -DBL_MAX, .max = DBL_MAX};
    double operand = cw_evaluate_number(effect->value, &worker->scope);
    return (cw_value){.number = cw_assign_int(effect, effect->fraction, &unbounded, load(at).number,
                                              operand, fraction)};
}

typedef struct {
    change *items;
    uint32_t count;
    bool on_trial; // which leaves fractions out, as a plan does
} changes;

static void take_back(changes made) {
    while (made.count--) {
        store_quietly(made.items[made.count].at, made.items[made.count].before);
        if (!made.on_trial) {
            store_fraction(made.items[made.count].at, made.items[made.count].fraction);
        }
    }
}

// Stores the effects' results quietly, up to the first that leaves its int's range. Returns that
// int.
static inline const cw_fact *store_effects(cw_worker *worker, const cw_action *action,
                                           changes *made) {
    cw_statements effects = made->on_trial ? action->effects : action->applied_effects;
    for (uint32_t index = 0; index < effects.count; index++) {
        const cw_statement *effect = &effects.items[index];
        uint32_t own = effect->place->index;
        place at = effect->place->op == CW_OP_FACT
                       ? (place){&worker->brain->facts[own], NULL, worker->block, worker->lane, own}
                       : locate(worker->table, effect->place, owner_of(worker, effect->place));
        if (!at.fact || is_prediction(worker, action, effect->place, at.fact)) {
            continue;
        }
        double fraction = load_fraction(at);
        cw_value value = made->on_trial ? result_of_effect(worker, effect, at)
                                        : carry_effect(worker, effect, at, &fraction);
        if (cw_lacks_label(at.fact->type, value)) {
            continue;
        }
        if (!cw_fact_fit(at.fact, &value)) {
            return at.fact;
        }
        made->items[made->count++] = (change){at, load(at), load_fraction(at)};
        store_quietly(at, value);
        if (!made->on_trial) {
            store_fraction(at, fraction);
        }
    }
    return NULL;
}

bool cw_apply_effects(cw_worker *worker, const cw_action *action) {
    worker->memo.stale |= cw_lane_bit(worker->lane);
    changes made = {cw_arena_take(&worker->scratch, action->applied_effects.count * sizeof(change)),
                    0, false};
    if (store_effects(worker, action, &made)) {
        take_back(made);
        return false;
    }
    for (uint32_t index = 0; index < made.count; index++) {
        publish(worker, &made.items[index]);
    }
    return true;
}

const cw_fact *cw_try_effects(cw_worker *worker, const cw_action *action, cw_arena *arena) {
    changes made = {CW_NEW(arena, change, action->effects.count), 0, true};
    const cw_fact *refused = store_effects(worker, action, &made);
    take_back(made);
    return refused;
}
