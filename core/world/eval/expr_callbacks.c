#include "world/eval/expr_callbacks.h"

#include "world/eval/percept_ops.h"
#include "world/eval/queries.h"
#include "world/store/elapsed_time.h"
#include "world/store/tags.h"
#include "world/tasks/dispatch.h"

static bool exists(cw_scope *scope, cw_handle agent) {
    return cw_slot_of(cw_mind_of(scope)->world, agent) != NULL;
}

static cw_value world_fact(cw_scope *scope, uint32_t index) {
    const cw_mind *mind = cw_mind_of(scope);
    const cw_world_fact *shared = &mind->world->facts.items[mind->table->world_facts[index]];
    return cw_unless_gone(mind->world, shared->fact->type.kind, shared->value);
}

static cw_value other_fact(cw_scope *scope, cw_handle agent, uint32_t index) {
    const cw_mind *mind = cw_mind_of(scope);
    const cw_slot *slot = cw_slot_of(mind->world, agent);
    uint32_t fact = slot ? cw_owners_fact(mind->table, slot->block->table, index) : CW_NONE;
    if (fact == CW_NONE) {
        return (cw_value){.vector = {0}};
    }
    return cw_unless_gone(mind->world, mind->brain->facts[index].type.kind,
                          cw_host_see(mind, slot, fact));
}

bool cw_host_has_tag(const cw_mind *mind, cw_handle agent, uint32_t tag) {
    const cw_slot *slot = cw_slot_of(mind->world, agent);
    if (!slot) {
        return false;
    }
    bool frozen = mind->parallel && agent != mind->scope.self;
    const cw_block_tags *tags = frozen ? &slot->block->seen_tags : &slot->block->tags;
    return cw_has_lane(cw_tagged(tags, mind->table->tags[tag]), slot->lane);
}

static bool has_tag(cw_scope *scope, cw_handle agent, uint32_t tag) {
    return cw_host_has_tag(cw_mind_of(scope), agent, tag);
}

static cw_value perceived(cw_scope *scope, cw_handle agent, uint32_t index) {
    return cw_perceived(cw_mind_of(scope), agent, index);
}

static const cw_value *query(cw_scope *scope, uint32_t index, uint32_t most, uint32_t *count) {
    return cw_query_begin(cw_mind_of(scope), index, most, count);
}

static void query_done(cw_scope *scope) {
    cw_query_end(cw_mind_of(scope));
}

static double since_last_ran(const cw_mind *mind, uint32_t lane) {
    int64_t last = mind->last_ran ? mind->last_ran->lane[lane] : mind->world->tick - 1;
    return cw_seconds_since(mind->world, last > mind->not_before ? last : mind->not_before);
}

static double state_time(const cw_mind *mind, uint32_t lane) {
    uint32_t machine =
        mind->machine != CW_NONE ? mind->machine : cw_innermost_machine(mind->block, lane);
    if (machine == CW_NONE || !cw_has_lane(mind->block->machines[machine].active, lane)) {
        return 0;
    }
    return cw_seconds_since(mind->world, mind->block->machines[machine].entered.lane[lane]);
}

static double elapsed(cw_scope *scope, cw_op op, uint32_t task) {
    const cw_mind *mind = cw_mind_of(scope);
    const cw_block *block = mind->block;
    if (op == CW_OP_DT) {
        return since_last_ran(mind, mind->lane);
    }
    if (op == CW_OP_STATE_TIME) {
        return state_time(mind, mind->lane);
    }
    if (op == CW_OP_ACTION_TIME) {
        bool acting = block->actions && block->actions->action[mind->lane] != CW_UNSET &&
                      !block->actions->outcome[mind->lane];
        return acting ? cw_seconds_since(mind->world, block->actions->started[mind->lane]) : 0;
    }
    uint32_t timer = mind->table->task_timers[task];
    int64_t ended = timer == CW_NONE ? CW_NOT_YET : block->timers[timer].lane[mind->lane];
    return ended == CW_NOT_YET ? DBL_MAX : cw_seconds_since(mind->world, ended);
}

static uint64_t key_of_tick(const cw_world *world) {
    return cw_hash_combine(cw_mix(world->settings.seed), (uint64_t)world->tick);
}

static inline double draw_in(cw_mind *mind, uint64_t key, uint32_t lane) {
    cw_thought_columns *thoughts = mind->block->thoughts;
    uint32_t number = thoughts ? thoughts->draws[lane] : 0;
    if (mind->only_looking || !thoughts) {
        mind->spoiled |= cw_lane_bit(lane);
        number += mind->trial_draws++;
    } else {
        thoughts->draws[lane]++;
    }
    return cw_random(cw_hash_combine(key, mind->block->serial[lane]), number);
}

static double draw(cw_scope *scope) {
    cw_mind *mind = cw_mind_of(scope);
    return draw_in(mind, key_of_tick(mind->world), mind->lane);
}

static cw_mind *mind_of_batch(cw_batch *batch) {
    return (cw_mind *)((unsigned char *)batch - offsetof(cw_mind, batch));
}

static cw_scope *focus(cw_batch *batch, uint32_t lane) {
    cw_mind *mind = mind_of_batch(batch);
    cw_mind_focus(mind, lane);
    return &mind->scope;
}

static void draw_by_lane(cw_batch *batch, cw_lanes lanes, double *numbers) {
    cw_mind *mind = mind_of_batch(batch);
    uint64_t key = key_of_tick(mind->world);
    CW_EACH_LANE (lane, lanes) {
        numbers[lane] = draw_in(mind, key, lane);
    }
}

static const cw_numbers *elapsed_by_lane(cw_batch *batch, cw_op op) {
    cw_mind *mind = mind_of_batch(batch);
    const cw_ticks *from = mind->last_ran;
    if (op == CW_OP_STATE_TIME) {
        from = mind->machine == CW_NONE ? NULL : &mind->block->machines[mind->machine].entered;
    }
    if (op == CW_OP_STATE_TIME ? mind->machine == CW_NONE : !from) {
        for (uint32_t lane = 0; lane < CW_LANES; lane++) {
            mind->elapsed.lane[lane] =
                op == CW_OP_DT ? since_last_ran(mind, lane) : state_time(mind, lane);
        }
    } else if (from != mind->elapsed_from) {
        cw_seconds_by_lane(mind->world, from, &mind->elapsed);
    }
    mind->elapsed_from = from;
    return &mind->elapsed;
}

static cw_lanes tagged(cw_batch *batch, uint32_t tag) {
    const cw_mind *mind = mind_of_batch(batch);
    return cw_tagged(&mind->block->tags, mind->table->tags[tag]);
}

static cw_lanes any(cw_batch *batch, uint32_t index, cw_lanes lanes) {
    return cw_query_any(mind_of_batch(batch), index, lanes);
}

void cw_host_install(cw_mind *mind) {
    static const cw_host host = {.exists = exists,
                                 .world_fact = world_fact,
                                 .other_fact = other_fact,
                                 .has_tag = has_tag,
                                 .perceived = perceived,
                                 .query = query,
                                 .query_done = query_done,
                                 .elapsed = elapsed,
                                 .random = draw};
    mind->scope.host = &host;
    mind->batch = (cw_batch){.portable = mind->world->options.portable,
                             .focus = focus,
                             .elapsed = elapsed_by_lane,
                             .tagged = tagged,
                             .any = any,
                             .random = draw_by_lane};
}
