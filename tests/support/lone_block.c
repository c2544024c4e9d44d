#include "support/lone_block.h"

#include "support/brains.h"

#include <criterion/criterion.h>

static lone_block *of_scope(cw_scope *scope) {
    return (lone_block *)scope;
}

static lone_block *of_batch(cw_batch *batch) {
    return (lone_block *)((char *)batch - offsetof(lone_block, batch));
}

static bool exists(cw_scope *scope, cw_handle agent) {
    return agent == scope->self;
}

static bool has_tag(cw_scope *scope, cw_handle agent, uint32_t tag) {
    return agent == scope->self && cw_has_lane(of_scope(scope)->tagged[tag], scope->lane);
}

static const cw_value *query(cw_scope *scope, uint32_t index, uint32_t most, uint32_t *count) {
    lone_block *block = of_scope(scope);
    const cw_query *asked = &block->brain->queries[index];
    const unsigned char *positions = block->columns + block->brain->facts[CW_POSITION].offset;
    cw_vec3 here = cw_column_load(positions, CW_VEC3, scope->lane).vector;
    cw_value *results = CW_NEW(&block->scratch, cw_value, asked->value_count);
    cw_value outer = scope->locals[CW_LOCAL_IT];
    block->queries_run++;
    *count = 0;
    for (uint32_t i = 0; i < asked->value_count && *count < most && *count < asked->limit; i++) {
        cw_value value = asked->values[i];
        if (asked->kind == CW_QUERY_POINTS) {
            cw_vec3 offset = value.vector;
            value.vector = (cw_vec3){here.x + offset.x, here.y + offset.y, here.z + offset.z};
        }
        scope->locals[CW_LOCAL_IT] = value;
        if (cw_holds(asked->where, scope)) {
            results[(*count)++] = value;
        }
    }
    scope->locals[CW_LOCAL_IT] = outer;
    return results;
}

static void query_done(cw_scope *scope) {
    (void)scope;
}

static double elapsed(cw_scope *scope, cw_op op, uint32_t task) {
    (void)op;
    (void)task;
    return of_scope(scope)->seconds.lane[scope->lane];
}

static double draw(cw_scope *scope) {
    return cw_random(1, of_scope(scope)->draws++);
}

static const cw_host host = {.exists = exists,
                             .has_tag = has_tag,
                             .query = query,
                             .query_done = query_done,
                             .elapsed = elapsed,
                             .random = draw};

cw_scope *lone_block_focus(lone_block *block, uint32_t lane) {
    block->scope.lane = lane;
    block->scope.self = lane + 1;
    return &block->scope;
}

static cw_scope *focus(cw_batch *batch, uint32_t lane) {
    return lone_block_focus(of_batch(batch), lane);
}

static const cw_numbers *all_elapsed(cw_batch *batch, cw_op op) {
    (void)op;
    return &of_batch(batch)->seconds;
}

static cw_lanes tagged(cw_batch *batch, uint32_t tag) {
    return of_batch(batch)->tagged[tag];
}

static cw_lanes any(cw_batch *batch, uint32_t index, cw_lanes lanes) {
    cw_lanes found = 0;
    CW_EACH_LANE (lane, lanes) {
        uint32_t count = 0;
        query(focus(batch, lane), index, 1, &count);
        found |= count ? cw_lane_bit(lane) : 0;
    }
    return found;
}

lone_block *lone_block_create(const char *brain_json) {
    lone_block *block = cw_allocate_aligned(sizeof *block);
    const cw_brain *brain = test_brain(brain_json);
    block->brain = brain;
    block->columns = cw_allocate_aligned(brain->column_bytes);
    block->tagged = CW_NEW(&block->arena, cw_lanes, brain->tags.count);
    block->scope = (cw_scope){.host = &host,
                              .columns = block->columns,
                              .locals = CW_NEW(&block->arena, cw_value, brain->local_count)};
    block->batch = (cw_batch){.columns = block->columns,
                              .focus = focus,
                              .elapsed = all_elapsed,
                              .tagged = tagged,
                              .any = any};
    for (uint32_t i = 0; i < brain->fact_count; i++) {
        const cw_fact *fact = &brain->facts[i];
        for (uint32_t lane = 0; lane < CW_LANES; lane++) {
            cw_column_store(block->columns + fact->offset, fact->type.kind, lane, fact->initial);
        }
    }
    lone_block_focus(block, 0);
    return block;
}

void lone_block_destroy(lone_block *block) {
    cw_brain_release(block->brain);
    cw_arena_free(&block->arena);
    cw_arena_free(&block->scratch);
    free(block->columns);
    free(block);
}

void lone_block_set(lone_block *block, uint32_t lane, const char *fact, double value) {
    uint32_t index = cw_names_find(&block->brain->fact_names, fact);
    cr_assert_neq(index, CW_NONE, "no fact '%s'", fact);
    const cw_fact *found = &block->brain->facts[index];
    cw_column_store(block->columns + found->offset, found->type.kind, lane,
                    (cw_value){.number = value});
}

void lone_block_place(lone_block *block, uint32_t lane, cw_vec3 position) {
    cw_column_store(block->columns + block->brain->facts[CW_POSITION].offset, CW_VEC3, lane,
                    (cw_value){.vector = position});
}

void lone_block_tag(lone_block *block, const char *tag, cw_lanes lanes) {
    uint32_t index = cw_labels_find(&block->brain->tags, tag);
    cr_assert_neq(index, CW_NONE, "no tag '%s'", tag);
    block->tagged[index] = lanes;
}
