#include "world/api/map_view.h"

#include "base/maths.h"
#include "base/random.h"
#include "world/api/agents.h"
#include "world/inspect/map_labels.h"
#include "world/store/tags.h"
#include "world/store/worker.h"

// A rank is a lane's place in its block's order, and below that the block's own turn.
enum { TURNS = 1 << 12, RANKS = CW_LANES * TURNS };

// What the filter's condition may cost in one view, in nodes evaluated, and what a query counts as.
enum { MOST_COST = 1 << 22, QUERY_COST = 1 << 12 };

// The agents of one block that may be sampled.
typedef struct {
    cw_lanes places; // their lanes, rotated so that `first_lane` is bit 0
    uint32_t first_lane, turn;
} candidates;

typedef struct {
    const cw_block *block;
    const uint32_t *categories; // the view's, by label
    uint16_t labels[CW_LANES];
} labelled_block;

typedef struct {
    cw_world *world;
    const cw_view_query *query;
    cw_arena *arena;
    cw_view view;
    // Side by side, so that the search for a rank reads little.
    candidates *candidates;
    labelled_block *blocks;
    size_t block_count;
    uint64_t cost; // of asking the condition of every agent in the box
} view_scan;

static const cw_vec3 *positions_of(const cw_block *block) {
    return cw_block_vectors(block, &block->table->brain->facts[CW_POSITION]);
}

CW_KERNEL void test_positions(const cw_vec3 *restrict positions, cw_vec3 min, cw_vec3 max,
                              uint16_t *restrict inside) {
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        cw_vec3 at = positions[lane];
        inside[lane] = (uint16_t)((at.x >= min.x) & (at.x <= max.x) & (at.y >= min.y) &
                                  (at.y <= max.y) & (at.z >= min.z) & (at.z <= max.z));
    }
}

CW_DISPATCH(test, test_positions,
            (const cw_vec3 *positions, cw_vec3 min, cw_vec3 max, uint16_t *inside),
            (positions, min, max, inside))

// Those in the box that have the filter's tag.
static cw_lanes lanes_in_view(const view_scan *work, const cw_block *block, uint32_t tag) {
    const cw_view_query *query = work->query;
    uint16_t inside[CW_LANES];
    test(work->world->options.portable, positions_of(block), query->area.low, query->area.high,
         inside);
    cw_lanes lanes = block->alive & cw_lanes_equal(inside, 1);
    return query->filter.tag ? lanes & cw_tagged(&block->tags, tag) : lanes;
}

static uint32_t tag_of(const view_scan *work) {
    const char *name = work->query->filter.tag;
    return name ? cw_names_find(&work->world->names.tags, name) : CW_NONE;
}

static uint64_t cost_of(const cw_expr *where) {
    return where ? where->size + (where->reads & CW_READS_QUERY ? QUERY_COST : 0) : 0;
}

// Counting costs a pass of its own, so it gives 0 if the whole world is within the limit.
static uint64_t cost_in_view(const view_scan *work) {
    const cw_filter *filter = &work->query->filter;
    uint32_t tag = tag_of(work);
    uint64_t sum = 0;
    for (size_t brain = 0; brain < filter->brain_count; brain++) {
        uint64_t each = cost_of(filter->brains[brain].where);
        const cw_table *table = cw_world_table(work->world, filter->brains[brain].brain->name);
        bool dear = each * work->world->directory.agent_count > MOST_COST;
        for (size_t index = 0; dear && index < table->blocks.count; index++) {
            cw_lanes lanes = lanes_in_view(work, table->blocks.items[index], tag);
            sum += each * (uint64_t)__builtin_popcountll(lanes);
        }
    }
    return sum;
}

// Beyond the limit, the condition is asked of an even share, the same agents from call to call.
static cw_lanes passing_lanes(view_scan *work, const cw_block *block, cw_lanes lanes,
                              const cw_expr *where, uint64_t hash) {
    if (work->cost > MOST_COST) {
        uint64_t share = UINT64_MAX / work->cost * MOST_COST;
        CW_EACH_LANE (lane, lanes) {
            bool spared = cw_hash_combine(hash, lane) > share;
            lanes &= ~((cw_lanes)spared << lane);
            work->view.untested += spared;
        }
    }
    if (!lanes) {
        return 0;
    }
    cw_worker *worker = cw_worker_for_reading(work->world, block->handle[__builtin_ctzll(lanes)]);
    cw_lanes passing = cw_batch_holds(where, &worker->batch, lanes);
    if (worker->query_budget.skipped) {
        work->view.untested += (size_t)__builtin_popcountll(lanes);
        return 0;
    }
    return passing;
}

// The pass is bound by memory, and blocks lie too far apart for the hardware to foresee.
static void prefetch_blocks(const cw_table *table, size_t index) {
    enum { LINE = 64, HEADERS_AHEAD = 6, COLUMNS_AHEAD = 3 };
    if (index + HEADERS_AHEAD >= table->blocks.count) {
        return;
    }
    const cw_block *far = table->blocks.items[index + HEADERS_AHEAD];
    cw_prefetch(far);
    cw_prefetch(&far->alive);
    cw_prefetch(&far->machines);
    const cw_block *near = table->blocks.items[index + COLUMNS_AHEAD];
    for (size_t offset = 0; offset < CW_LANES * sizeof(cw_vec3); offset += LINE) {
        cw_prefetch((const char *)positions_of(near) + offset);
    }
    for (size_t lane = 0; near->machines && lane < CW_LANES; lane += LINE / sizeof(uint16_t)) {
        cw_prefetch(&near->machines->state[lane]);
    }
}

// One brain's labels, and after them CW_UNSET.
typedef struct {
    uint32_t unset;
    size_t *counts;
    bool *wanted;
    uint32_t *categories;
} tally;

static tally start_tally(const view_scan *work, const cw_table *table) {
    uint32_t count = 0;
    while (cw_label_name(table, work->query->by, count)) {
        count++;
    }
    tally labels = {count, CW_NEW(work->arena, size_t, count + 1),
                    CW_NEW(work->arena, bool, count + 1), CW_NEW(work->arena, uint32_t, count + 1)};
    const char *only = work->query->category;
    for (uint32_t label = 0; label <= count; label++) {
        labels.wanted[label] =
            !only ||
            (label < count && strcmp(only, cw_label_name(table, work->query->by, label)) == 0);
    }
    return labels;
}

static void scan_block(view_scan *work, const cw_block *block, cw_lanes lanes, const tally *labels,
                       uint64_t hash) {
    labelled_block *labelled = &work->blocks[work->block_count];
    cw_label_lanes(block, work->query->by, lanes, labelled->labels);
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        uint16_t label = labelled->labels[lane];
        labelled->labels[lane] = label == CW_UNSET ? (uint16_t)labels->unset : label;
    }
    cw_lanes wanted = 0;
    while (lanes) {
        uint32_t label = labelled->labels[__builtin_ctzll(lanes)];
        cw_lanes alike = lanes & cw_lanes_equal(labelled->labels, label);
        size_t count = (size_t)__builtin_popcountll(alike);
        labels->counts[label] += count;
        work->view.total += labels->wanted[label] ? count : 0;
        wanted |= labels->wanted[label] ? alike : 0;
        lanes &= ~alike;
    }
    uint32_t first = hash % CW_LANES;
    labelled->block = block;
    labelled->categories = labels->categories;
    work->candidates[work->block_count] = (candidates){
        wanted >> first | wanted << (-first % CW_LANES), first, hash / CW_LANES % TURNS};
    work->block_count += wanted != 0;
}

static void scan_brain(view_scan *work, cw_brain_filter filter) {
    const cw_table *table = cw_world_table(work->world, filter.brain->name);
    uint32_t tag = tag_of(work);
    uint64_t seed = cw_hash_text(filter.brain->name);
    tally labels = start_tally(work, table);
    for (size_t index = 0; index < table->blocks.count; index++) {
        prefetch_blocks(table, index);
        const cw_block *block = table->blocks.items[index];
        uint64_t hash = cw_hash_combine(seed, index);
        cw_lanes lanes = lanes_in_view(work, block, tag);
        lanes = filter.where ? passing_lanes(work, block, lanes, filter.where, hash) : lanes;
        if (lanes) {
            scan_block(work, block, lanes, &labels, hash);
        }
    }
    cw_view *view = &work->view;
    cw_view_category *all =
        CW_NEW(work->arena, cw_view_category, view->category_count + labels.unset + 1);
    for (size_t index = 0; index < view->category_count; index++) {
        all[index] = view->categories[index];
    }
    view->categories = all;
    for (uint32_t label = 0; label <= labels.unset; label++) {
        if (labels.counts[label]) {
            labels.categories[label] = (uint32_t)view->category_count;
            all[view->category_count++] =
                (cw_view_category){filter.brain, cw_label_name(table, work->query->by, label),
                                   filter.brain->roots.count == 0, labels.counts[label]};
        }
    }
}

// The places of those whose rank is below `rank`.
static inline cw_lanes ranked_below(const candidates *block, uint32_t rank) {
    uint32_t places = (rank + TURNS - 1 - block->turn) / TURNS;
    return places < CW_LANES ? block->places & (cw_lane_bit(places) - 1) : block->places;
}

CW_KERNEL void count_ranked(const view_scan *work, uint32_t rank, size_t *count) {
    size_t sum = 0;
    for (size_t index = 0; index < work->block_count; index++) {
        sum += (size_t)__builtin_popcountll(ranked_below(&work->candidates[index], rank));
    }
    *count = sum;
}

CW_DISPATCH(count_below, count_ranked, (const view_scan *work, uint32_t rank, size_t *count),
            (work, rank, count))

// The highest rank below which there are no more agents than the limit.
static uint32_t cut_off(const view_scan *work) {
    if (work->view.total <= work->query->limit) {
        return RANKS;
    }
    uint32_t rank = 0;
    for (uint32_t step = RANKS / 2; step; step /= 2) {
        size_t count = 0;
        count_below(work->world->options.portable, work, rank + step, &count);
        rank += count <= work->query->limit ? step : 0;
    }
    return rank;
}

static void take_sample(view_scan *work) {
    cw_view *view = &work->view;
    size_t most = view->total < work->query->limit ? view->total : work->query->limit;
    view->agents = cw_arena_take(work->arena, most * sizeof *view->agents);
    const cw_handle **handles = cw_arena_take(work->arena, most * sizeof(void *));
    uint32_t rank = cut_off(work);
    for (size_t index = 0; index < work->block_count; index++) {
        const labelled_block *labelled = &work->blocks[index];
        CW_EACH_LANE (place, ranked_below(&work->candidates[index], rank)) {
            uint32_t lane = (place + work->candidates[index].first_lane) % CW_LANES;
            handles[view->agent_count] = &labelled->block->handle[lane];
            view->agents[view->agent_count++] =
                (cw_view_agent){.position = positions_of(labelled->block)[lane],
                                .category = labelled->categories[labelled->labels[lane]]};
        }
    }
    // An id is two cache misses away. In a loop of their own, those overlap.
    enum { AHEAD = 12 };
    for (size_t index = 0; index < view->agent_count; index++) {
        if (index + AHEAD + AHEAD < view->agent_count) {
            cw_prefetch(handles[index + AHEAD + AHEAD]);
            cw_prefetch(cw_living(work->world, *handles[index + AHEAD]));
        }
        view->agents[index].id = cw_agent_id(work->world, *handles[index]);
    }
}

cw_view cw_world_view(cw_world *world, const cw_view_query *query, cw_arena *arena) {
    size_t blocks = 0;
    for (size_t index = 0; index < world->tables.count; index++) {
        blocks += world->tables.items[index]->blocks.count;
    }
    view_scan work = {.world = world,
                      .query = query,
                      .arena = arena,
                      .candidates = cw_arena_take(arena, blocks * sizeof(candidates)),
                      .blocks = cw_arena_take(arena, blocks * sizeof(labelled_block))};
    work.cost = cost_in_view(&work);
    for (size_t index = 0; index < query->filter.brain_count; index++) {
        scan_brain(&work, query->filter.brains[index]);
    }
    take_sample(&work);
    return work.view;
}

cw_box cw_world_bounds(const cw_world *world) {
    if (world->directory.agent_count == 0) {
        return (cw_box){0};
    }
    cw_box bounds = cw_box_empty();
    for (size_t index = 0; index < world->tables.count; index++) {
        const cw_table *table = world->tables.items[index];
        for (size_t block = 0; block < table->blocks.count; block++) {
            const cw_vec3 *positions = positions_of(table->blocks.items[block]);
            CW_EACH_LANE (lane, table->blocks.items[block]->alive) {
                cw_box_include(&bounds, positions[lane]);
            }
        }
    }
    return bounds;
}
