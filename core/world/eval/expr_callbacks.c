#include "world/eval/expr_callbacks.h"

#include "brain/level_answers.h"
#include "world/eval/percept_ops.h"
#include "world/eval/queries.h"
#include "world/eval/visibility.h"
#include "world/store/agent/running_tasks.h"
#include "world/store/claims.h"
#include "world/store/elapsed_time.h"
#include "world/store/navigation.h"
#include "world/store/shared_types.h"
#include "world/store/tags.h"

static bool exists(cw_scope *scope, cw_handle agent) {
    return cw_slot_of(cw_worker_of(scope)->world, agent) != NULL;
}

static cw_value world_fact(cw_scope *scope, uint32_t index) {
    const cw_worker *worker = cw_worker_of(scope);
    const cw_world_fact *shared =
        &worker->world->names.fact_values.items[worker->table->world_facts[index]];
    cw_kind stored = shared->fact->type.kind;
    cw_value value =
        cw_value_as_read(worker->brain->world_facts[index].type, stored, shared->value);
    return cw_unless_gone(worker->world, stored, value);
}

static cw_value other_fact(cw_scope *scope, cw_handle agent, uint32_t index) {
    const cw_worker *worker = cw_worker_of(scope);
    const cw_slot *slot = cw_slot_of(worker->world, agent);
    uint32_t fact = slot ? cw_owners_fact(worker->table, slot->block->table, index) : CW_NONE;
    if (fact == CW_NONE) {
        return (cw_value){.vector = {0}};
    }
    cw_kind stored = slot->block->table->brain->facts[fact].type.kind;
    cw_type read_as = worker->brain->facts[index].type;
    if (stored == read_as.kind && stored != CW_VEC3 && stored != CW_ENUM && stored != CW_AGENT) {
        const void *column = cw_visible_column(worker, slot, fact);
        return (cw_value){.number = cw_column_number(column, stored, slot->lane)};
    }
    cw_value value = cw_value_as_read(read_as, stored, cw_visible_fact(worker, slot, fact));
    return cw_unless_gone(worker->world, stored, value);
}

static bool has_tag(cw_scope *scope, cw_handle agent, uint32_t tag) {
    const cw_worker *worker = cw_worker_of(scope);
    if (tag == CW_TAG_CLAIMED) {
        return cw_slot_of(worker->world, agent) && cw_claimed_by_another(worker, agent);
    }
    return cw_has_visible_tag(worker, agent, tag);
}

static cw_value perceived(cw_scope *scope, cw_handle agent, uint32_t index) {
    return cw_perceived(cw_worker_of(scope), agent, index);
}

static const cw_value *query(cw_scope *scope, uint32_t index, uint32_t most, uint32_t *count) {
    return cw_query_begin(cw_worker_of(scope), index, most, count);
}

static void query_done(cw_scope *scope) {
    cw_query_end(cw_worker_of(scope));
}

static uint32_t count_results(cw_scope *scope, uint32_t index, uint32_t most) {
    return cw_query_count(cw_worker_of(scope), index, most);
}

static cw_value ask_level(cw_scope *scope, const cw_level_question *question) {
    cw_worker *worker = cw_worker_of(scope);
    const cw_world *world = worker->world;
    if (!world->navigation) {
        return cw_answer_on_open_ground(question);
    }
    cw_nav_query paths = cw_question_needs_paths(question)
                             ? cw_paths_for(worker, worker->table)
                             : (cw_nav_query){NULL, worker->nav, cw_closed_doors(world)};
    return cw_answer_on_level(world->navigation->level, &paths, question);
}

static double since_last_ran(const cw_worker *worker, uint32_t lane) {
    int64_t last = worker->last_ran ? worker->last_ran->lane[lane] : worker->world->tick - 1;
    return cw_seconds_since(worker->world, last > worker->not_before ? last : worker->not_before);
}

static double state_time(const cw_worker *worker, uint32_t lane) {
    uint32_t machine =
        worker->machine != CW_NONE ? worker->machine : cw_innermost_machine(worker->block, lane);
    if (machine == CW_NONE || !cw_has_lane(worker->block->machines[machine].active, lane)) {
        return 0;
    }
    return cw_seconds_since(worker->world, worker->block->machines[machine].entered.lane[lane]);
}

static double elapsed(cw_scope *scope, cw_op op, uint32_t task) {
    const cw_worker *worker = cw_worker_of(scope);
    const cw_block *block = worker->block;
    if (op == CW_OP_DT) {
        return since_last_ran(worker, worker->lane);
    }
    if (op == CW_OP_STATE_TIME) {
        return state_time(worker, worker->lane);
    }
    if (op == CW_OP_ACTION_TIME) {
        const cw_action_columns *columns = block->actions ? &block->actions[worker->channel] : NULL;
        bool acting =
            columns && columns->action[worker->lane] != CW_UNSET && !columns->outcome[worker->lane];
        return acting ? cw_seconds_since(worker->world, columns->started[worker->lane]) : 0;
    }
    uint32_t timer = worker->table->task_timers[task];
    int64_t ended = timer == CW_NONE ? CW_NOT_YET : block->timers[timer].lane[worker->lane];
    return ended == CW_NOT_YET ? DBL_MAX : cw_seconds_since(worker->world, ended);
}

static uint64_t key_of_tick(const cw_world *world) {
    return cw_hash_combine(cw_mix(world->settings.seed), (uint64_t)world->tick);
}

static inline double draw_in(cw_worker *worker, uint64_t key, uint32_t lane) {
    cw_thought_columns *thoughts = worker->block->thoughts;
    uint32_t number = thoughts ? thoughts->draws[lane] : 0;
    if (worker->read_only || !thoughts) {
        worker->needs_write |= cw_lane_bit(lane);
        number += worker->trial_draws++;
    } else {
        thoughts->draws[lane]++;
    }
    return cw_random(cw_hash_combine(key, worker->block->serial[lane]), number);
}

static double draw(cw_scope *scope) {
    cw_worker *worker = cw_worker_of(scope);
    return draw_in(worker, key_of_tick(worker->world), worker->lane);
}

static cw_worker *worker_of_batch(cw_batch *batch) {
    return (cw_worker *)((unsigned char *)batch - offsetof(cw_worker, batch));
}

static cw_scope *focus(cw_batch *batch, uint32_t lane) {
    cw_worker *worker = worker_of_batch(batch);
    cw_worker_focus(worker, lane);
    return &worker->scope;
}

static void draw_by_lane(cw_batch *batch, cw_lanes lanes, double *numbers) {
    cw_worker *worker = worker_of_batch(batch);
    uint64_t key = key_of_tick(worker->world);
    CW_EACH_LANE (lane, lanes) {
        numbers[lane] = draw_in(worker, key, lane);
    }
}

static const cw_numbers *elapsed_by_lane(cw_batch *batch, cw_op op) {
    cw_worker *worker = worker_of_batch(batch);
    const cw_ticks *from = worker->last_ran;
    if (op == CW_OP_STATE_TIME) {
        from =
            worker->machine == CW_NONE ? NULL : &worker->block->machines[worker->machine].entered;
    }
    if (op == CW_OP_STATE_TIME ? worker->machine == CW_NONE : !from) {
        for (uint32_t lane = 0; lane < CW_LANES; lane++) {
            worker->elapsed.lane[lane] =
                op == CW_OP_DT ? since_last_ran(worker, lane) : state_time(worker, lane);
        }
    } else if (from != worker->elapsed_from) {
        cw_seconds_by_lane(worker->world, from, &worker->elapsed);
    }
    worker->elapsed_from = from;
    return &worker->elapsed;
}

static cw_lanes tagged(cw_batch *batch, uint32_t tag) {
    const cw_worker *worker = worker_of_batch(batch);
    return cw_tagged(&worker->block->tags, worker->table->tags[tag]);
}

static cw_lanes any(cw_batch *batch, uint32_t index, cw_lanes lanes) {
    return cw_query_any(worker_of_batch(batch), index, lanes);
}

static void install_callbacks(cw_worker *worker) {
    static const cw_host host = {.exists = exists,
                                 .world_fact = world_fact,
                                 .other_fact = other_fact,
                                 .has_tag = has_tag,
                                 .perceived = perceived,
                                 .query = query,
                                 .query_done = query_done,
                                 .count = count_results,
                                 .elapsed = elapsed,
                                 .random = draw,
                                 .level = ask_level};
    worker->scope.host = &host;
    worker->batch = (cw_batch){.portable = worker->world->options.portable,
                               .focus = focus,
                               .elapsed = elapsed_by_lane,
                               .tagged = tagged,
                               .any = any,
                               .random = draw_by_lane};
}

cw_worker *cw_worker_create(cw_world *world) {
    cw_worker *worker = cw_allocate_aligned(sizeof *worker);
    worker->world = world;
    worker->search = cw_search_create();
    worker->cache = cw_plan_cache_create();
    worker->nav = cw_nav_scratch_create();
    install_callbacks(worker);
    return worker;
}
