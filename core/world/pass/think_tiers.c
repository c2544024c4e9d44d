#include "world/pass/think_tiers.h"

#include "world/eval/queries.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/tags.h"

static const double SECONDS_BETWEEN_REASSIGNMENTS = 1;

static uint32_t period_of(const cw_world *world, double every) {
    return every > 0 ? cw_ticks_of(world, every) : 1;
}

void cw_tiers_link(cw_table *table) {
    const cw_think *think = &table->brain->think;
    cw_tier_link *link = &table->tiers;
    *link =
        (cw_tier_link){.count = think->tier_count ? think->tier_count : 1,
                       .periods[0] = table->period,
                       .reassign_period = period_of(table->world, SECONDS_BETWEEN_REASSIGNMENTS)};
    for (uint32_t tier = 0; tier < think->tier_count; tier++) {
        link->periods[tier] = period_of(table->world, think->tiers[tier].every);
        link->bounded += think->tiers[tier].within < DBL_MAX;
    }
    if (link->bounded) {
        link->index = cw_spatial_index(table->world, table->tags[think->near], NULL,
                                       think->tiers[link->bounded - 1].within);
    }
}

uint32_t cw_tier_of(const cw_block *block, uint32_t lane) {
    for (uint32_t tier = 0; tier < block->table->tiers.count; tier++) {
        if (cw_has_lane(block->tiering->tiers[tier], lane)) {
            return tier;
        }
    }
    return CW_NONE;
}

cw_lanes cw_suspended(const cw_block *block) {
    cw_indexes tags = block->table->brain->think.unless_tags;
    cw_lanes suspended = 0;
    for (uint32_t index = 0; index < tags.count; index++) {
        suspended |= cw_tagged(&block->tags, block->table->tags[tags.items[index]]);
    }
    return suspended;
}

// Blocks are staggered by their index. This is 0 in the ticks that the period falls on.
static uint32_t ticks_into(const cw_block *block, uint32_t period) {
    return (uint32_t)((block->table->world->tick + block->index) % period);
}

cw_lanes cw_tiers_due(const cw_block *block) {
    const cw_tier_link *link = &block->table->tiers;
    cw_lanes due = 0;
    for (uint32_t tier = 0; tier < link->count; tier++) {
        if (block->tiering->tiers[tier] && ticks_into(block, link->periods[tier]) == 0) {
            due |= block->tiering->tiers[tier];
        }
    }
    return due & block->awake;
}

static int64_t next_visit(const cw_block *block) {
    const cw_tier_link *link = &block->table->tiers;
    uint32_t wait = link->reassign_period - ticks_into(block, link->reassign_period);
    for (uint32_t tier = 0; tier < link->count; tier++) {
        if (block->tiering->tiers[tier]) {
            uint32_t left = link->periods[tier] - ticks_into(block, link->periods[tier]);
            wait = left < wait ? left : wait;
        }
    }
    return block->table->world->tick + wait;
}

// Sets the lanes' bits in `found`, by tier; one beyond the last gets none.
static void measure(cw_worker *worker, cw_lanes lanes, cw_lanes *found) {
    const cw_tier_link *link = &worker->table->tiers;
    const cw_tier *tiers = worker->brain->think.tiers;
    cw_lanes far = lanes;
    if (link->bounded && lanes) {
        const cw_grid *grid = worker->world->spatial.indexes.items[link->index].grid;
        const cw_vec3 *positions =
            cw_block_vectors(worker->block, &worker->brain->facts[CW_POSITION]);
        double reach = tiers[link->bounded - 1].within;
        CW_EACH_LANE (lane, cw_grid_maybe_near(grid, positions, lanes, reach)) {
            double squared = cw_nearest_squared(worker, grid, positions[lane], reach);
            uint32_t tier = 0;
            while (tier < link->bounded && squared > tiers[tier].within * tiers[tier].within) {
                tier++;
            }
            if (tier < link->bounded) {
                found[tier] |= cw_lane_bit(lane);
                cw_set_lane(&far, lane, false);
            }
        }
    }
    if (link->bounded < link->count) {
        found[link->bounded] = far;
    }
}

// Returns the lanes that have moved to a nearer tier, or into one.
static cw_lanes sort_into_tiers(cw_worker *worker, cw_lanes lanes) {
    cw_lanes *tiers = worker->block->tiering->tiers;
    cw_lanes found[CW_MOST_TIERS] = {0};
    measure(worker, lanes, found);
    cw_lanes as_near = 0; // before
    cw_lanes nearer = 0;
    for (uint32_t tier = 0; tier < worker->table->tiers.count; tier++) {
        as_near |= tiers[tier];
        nearer |= found[tier] & ~as_near;
        tiers[tier] = (tiers[tier] & ~lanes) | found[tier];
    }
    return nearer;
}

static cw_lanes in_any_tier(const cw_block *block) {
    cw_lanes lanes = 0;
    for (uint32_t tier = 0; tier < block->table->tiers.count; tier++) {
        lanes |= block->tiering->tiers[tier];
    }
    return lanes;
}

cw_lanes cw_tiers_admit(cw_worker *worker, cw_lanes *woken) {
    cw_block *block = worker->block;
    cw_tier_columns *tiering = block->tiering;
    cw_lanes due = cw_tiers_due(block);
    // Being woken is no reason to measure again, for one that is in a tier and is measured
    // regularly.
    cw_lanes measured = due | (*woken & ~(in_any_tier(block) & block->awake));
    if (ticks_into(block, worker->table->tiers.reassign_period) == 0) {
        measured |= block->awake;
    }
    tiering->pending |= *woken;
    cw_lanes wanting =
        due | *woken | (measured & tiering->pending) | sort_into_tiers(worker, measured);
    cw_lanes thinking =
        wanting & (in_any_tier(block) | tiering->forced_awake) & ~cw_suspended(block);
    *woken = thinking & tiering->pending;
    tiering->pending &= ~thinking;
    tiering->forced_awake &= ~thinking;
    block->awake |= tiering->pending; // so that their tiers go on being reassigned
    tiering->next_visit = next_visit(block);
    return thinking;
}
