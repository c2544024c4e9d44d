#include "world/eval/statements.h"

#include "world/eval/expr_callbacks.h"
#include "world/eval/messages.h"
#include "world/eval/percept_ops.h"
#include "world/store/claims.h"
#include "world/store/events.h"
#include "world/store/spatial_index.h"
#include "world/store/tags.h"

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
        cw_world_fact *shared = &world->facts.items[author->world_facts[where->index]];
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
    cw_column_store(column, fact->type.kind, lane, value);
    if (index == CW_POSITION) {
        block->moved |= cw_lane_bit(lane);
    }
    return released;
}

// Writes a fitted value to the focused agent's own fact.
static void write_own(cw_mind *mind, uint32_t fact, cw_value value) {
    cw_handle released = store_column(mind->block, mind->lane, fact, value);
    if (released) {
        cw_intend(mind, CW_INTEND_RELEASE, released);
    }
}

void cw_write_fact(cw_block *block, uint32_t lane, uint32_t fact, cw_value value) {
    cw_world *world = block->table->world;
    cw_handle released = store_column(block, lane, fact, value);
    cw_set_lane(&block->checked, lane, false);
    if (released) {
        cw_claim_review(world, released);
    }
    if (fact == CW_POSITION) {
        world->still_agent_moved |= !block->table->moves;
        cw_spatial_touch(block);
    }
}

static void store(place at, cw_value value) {
    if (at.shared) {
        at.shared->value = value;
    } else {
        cw_write_fact(at.block, at.lane, at.index, value);
    }
}

void cw_write_landed(const cw_intent *intent) {
    const cw_statement *statement = intent->statement;
    place at = locate(intent->author, statement->place, intent->agent);
    if (at.fact) {
        cw_value value =
            cw_assign(statement->assignment, at.fact->type.kind, load(at), intent->values[0]);
        cw_fact_fit(at.fact, &value);
        store(at, value);
    }
}

// Whose fact the statement assigns; 0 for the world's, or for null's.
static cw_handle owner_of(cw_mind *mind, const cw_expr *where) {
    if (where->op == CW_OP_OTHER) {
        return cw_value_agent(cw_evaluate(where->operands[0], &mind->scope));
    }
    return where->op == CW_OP_FACT ? mind->scope.self : 0;
}

static void assign(cw_mind *mind, const cw_statement *statement) {
    const cw_expr *where = statement->place;
    if (where->op == CW_OP_FACT) {
        cw_value value = cw_evaluate(statement->result, &mind->scope);
        cw_fact_fit(&mind->brain->facts[where->index], &value);
        write_own(mind, where->index, value);
        return;
    }
    cw_handle owner = owner_of(mind, where);
    cw_value operand = cw_evaluate(statement->value, &mind->scope);
    cw_intent *intent = cw_intend(mind, CW_INTEND_WRITE, owner);
    intent->statement = statement;
    intent->values = cw_arena_copy(&mind->kept, &operand, sizeof operand);
}

void cw_run_statement(cw_mind *mind, const cw_statement *statement) {
    mind->memo.stale |= cw_lane_bit(mind->lane);
    switch (statement->verb) {
    case CW_DO_ASSIGN:
        assign(mind, statement);
        break;
    case CW_DO_ADD_TAG:
    case CW_DO_REMOVE_TAG:
        cw_tag_set(mind->block, mind->lane, mind->table->tags[statement->index],
                   statement->verb == CW_DO_ADD_TAG);
        break;
    case CW_DO_EMIT:
        cw_announce_emit(mind, statement);
        break;
    case CW_DO_SEND:
        cw_message_send(mind, statement);
        break;
    case CW_DO_PERCEIVE:
        cw_run_perceive(mind, statement);
        break;
    case CW_DO_FORGET:
        cw_run_forget(mind, statement);
        break;
    case CW_DO_GOTO:
        mind->jump = statement->index;
        break;
    case CW_DO_NEXT:
        mind->jump = CW_JUMP_NEXT;
        break;
    case CW_DO_IF:
        if (cw_mind_holds(mind, statement->value)) {
            cw_run_statements(mind, statement->body);
        }
        break;
    }
}

static bool assigns_own_scalar(const cw_statement *statement) {
    return statement->verb == CW_DO_ASSIGN && statement->place->op == CW_OP_FACT &&
           statement->place->type.kind != CW_VEC3 && statement->place->type.kind != CW_AGENT;
}

void cw_run_statements_on(cw_mind *mind, cw_statements statements, cw_lanes lanes) {
    for (uint32_t index = 0; lanes && index < statements.count; index++) {
        const cw_statement *statement = &statements.items[index];
        cw_batch_look_ahead(&mind->batch);
        if (assigns_own_scalar(statement)) {
            cw_batch_assign(statement, &mind->brain->facts[statement->place->index], &mind->batch,
                            lanes, mind->block->columns);
        } else if (statement->verb == CW_DO_IF) {
            cw_run_statements_on(mind, statement->body,
                                 cw_batch_holds(statement->value, &mind->batch, lanes));
        } else {
            CW_EACH_LANE (lane, lanes) {
                cw_mind_focus(mind, lane);
                cw_run_statement(mind, statement);
            }
        }
    }
}

// Of a game's own facts, an effect is only a prediction.
static bool is_prediction(const cw_mind *mind, const cw_expr *where, const cw_fact *owners) {
    const cw_fact *facts = where->op == CW_OP_WORLD ? mind->brain->world_facts : mind->brain->facts;
    return !mind->world->settings.simulated && (facts[where->index].observed || owners->observed);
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
} change;

static void publish(cw_mind *mind, const change *made) {
    place at = made->at;
    if (at.shared) {
        return;
    }
    cw_set_lane(&at.block->checked, at.lane, false);
    if (at.block->table->claim_facts[at.index]) {
        cw_intend(mind, CW_INTEND_RELEASE, cw_value_agent(made->before));
    } else if (at.index == CW_POSITION || at.index == CW_FACING) {
        cw_value value = load(at);
        store_quietly(at, made->before);
        store(at, value);
    }
}

bool cw_apply_effects(cw_mind *mind, cw_statements effects) {
    mind->memo.stale |= cw_lane_bit(mind->lane);
    change *changes = cw_arena_take(&mind->scratch, effects.count * sizeof *changes);
    uint32_t count = 0;
    for (uint32_t index = 0; index < effects.count; index++) {
        const cw_statement *effect = &effects.items[index];
        uint32_t own = effect->place->index;
        place at = effect->place->op == CW_OP_FACT
                       ? (place){&mind->brain->facts[own], NULL, mind->block, mind->lane, own}
                       : locate(mind->table, effect->place, owner_of(mind, effect->place));
        if (!at.fact || is_prediction(mind, effect->place, at.fact)) {
            continue;
        }
        cw_value value = cw_evaluate(effect->result, &mind->scope);
        if (!cw_fact_fit(at.fact, &value)) {
            while (count--) {
                store_quietly(changes[count].at, changes[count].before);
            }
            return false;
        }
        changes[count++] = (change){at, load(at)};
        store_quietly(at, value);
    }
    for (uint32_t index = 0; index < count; index++) {
        publish(mind, &changes[index]);
    }
    return true;
}
