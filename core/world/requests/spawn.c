// Makes agents, and chooses the places and the rows of a crowd.
#include "base/maths.h"
#include "space/box.h"
#include "world/api/agents.h"
#include "world/api/level.h"
#include "world/brains/rows.h"
#include "world/store/indexes/ids.h"
#include "world/store/navigation.h"

#include <assert.h>

// On a level, a point of a box is drawn so often before one off the floor will do.
enum { SCATTER_DRAWS = 256 };
// A crowd up to this size stays in the cache, whatever the order of its rows.
enum { LARGEST_UNORDERED = 1024 };
enum { BITS_AN_AXIS = 10 };

static uint32_t take_slot(cw_world *world) {
    if (world->directory.free_slots.count) {
        return world->directory.free_slots.items[--world->directory.free_slots.count];
    }
    CW_PUSH(world->directory.slots, (cw_slot){.generation = 1});
    return (uint32_t)world->directory.slots.count - 1;
}

static cw_id automatic_id(cw_world *world) {
    cw_id id = {0};
    do {
        id.number = ++world->directory.last_automatic_id;
    } while (cw_id_slot(world, id) != CW_NONE);
    return id;
}

// A slot and a row, which have no id or serial yet.
static cw_handle take_row(cw_table *table) {
    cw_handle agent = cw_handle_of(table->world, take_slot(table->world));
    cw_slot *slot = cw_living(table->world, agent);
    uint32_t lane = 0;
    slot->block = cw_table_open_row(table, &lane);
    slot->lane = lane;
    return agent;
}

static void name_agent(cw_world *world, cw_handle agent, const cw_id *id) {
    assert(!id || cw_id_slot(world, *id) == CW_NONE);
    cw_id_assign(world, agent & CW_SLOT_MASK, id ? *id : automatic_id(world));
    const cw_slot *slot = cw_living(world, agent);
    cw_row_occupy(slot->block, slot->lane, agent, ++world->directory.last_serial);
    cw_roster_add(&world->directory.roster, cw_entry_of(slot->block, slot->lane));
}

// The place along a Z-order curve through the cube of that side.
static uint64_t morton_code(cw_vec3 place, cw_vec3 corner, double side) {
    uint64_t code = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        double share = cw_divide((double)cw_along(place, axis) - cw_along(corner, axis), side);
        uint64_t cell = (uint64_t)(share * ((1 << BITS_AN_AXIS) - 1));
        for (uint32_t bit = 0; bit < BITS_AN_AXIS; bit++) {
            code |= (cell >> bit & 1) << (3 * bit + axis);
        }
    }
    return code;
}

// Neighbours then share a block, so its queries and targets touch the same memory. Ids and serials
// keep the order of spawning, so that "the oldest" are not all in one corner.
static void take_rows_by_place(cw_table *table, const cw_vec3 *places, size_t count,
                               cw_handle *agents) {
    cw_box box = cw_box_empty();
    for (size_t index = 0; index < count; index++) {
        cw_box_include(&box, places[index]);
    }
    double side =
        cw_max(cw_box_extent(&box, 0), cw_max(cw_box_extent(&box, 1), cw_box_extent(&box, 2)));
    cw_outbox order = {0};
    cw_outbox spare = {0};
    CW_RESERVE(order, count);
    for (size_t index = 0; index < count; index++) {
        CW_PUSH(order, (cw_post){morton_code(places[index], box.low, side), &agents[index]});
    }
    cw_outbox_sort(&order, &spare);
    CW_FREE_VECTOR(spare);
    for (size_t index = 0; index < count; index++) {
        *(cw_handle *)order.items[index].item = take_row(table);
    }
    CW_FREE_VECTOR(order);
}

void cw_agents_spawn(cw_world *world, const cw_brain *brain, const cw_id *ids,
                     const cw_vec3 *places, size_t count, cw_handle *agents) {
    cw_table *table = cw_world_table(world, brain->name);
    assert(table);
    if (places && count > LARGEST_UNORDERED) {
        take_rows_by_place(table, places, count, agents);
    } else {
        for (size_t index = 0; index < count; index++) {
            agents[index] = take_row(table);
        }
    }
    for (size_t index = 0; index < count; index++) {
        name_agent(world, agents[index], ids ? &ids[index] : NULL);
    }
}

cw_handle cw_agent_spawn(cw_world *world, const cw_brain *brain, const cw_id *id) {
    cw_handle agent = 0;
    cw_agents_spawn(world, brain, id, NULL, 1, &agent);
    return agent;
}

void cw_agent_put_on_floor(cw_world *world, cw_handle agent) {
    const cw_slot *slot = cw_living(world, agent);
    cw_put_on_floor_now(slot->block, slot->lane);
}

static uint64_t scatter_key(const cw_world *world, size_t later) {
    // The complement keeps this stream apart from the agent's own draws.
    return cw_hash_combine(~world->settings.seed, world->directory.last_serial + 1 + later);
}

// If the body fits there, gives the point the floor's height.
static bool rest_on_floor(cw_world *world, const cw_brain *brain, cw_vec3 *point) {
    const cw_level *level = world->navigation->level;
    cw_nav_place place;
    if (!cw_nav_locate(level, cw_nav_point_of(*point), CW_NONE, &place) ||
        !cw_nav_fits(level, world->request_worker->nav, NULL, cw_radius_on_level(brain), &place)) {
        return false;
    }
    point->y = (float)place.at.y + 0.0F;
    return true;
}

cw_vec3 cw_place_in_box(cw_world *world, const cw_brain *brain, size_t later, cw_vec3 min,
                        cw_vec3 max) {
    uint64_t key = scatter_key(world, later);
    cw_vec3 point;
    uint64_t draws = 0;
    do {
        point = cw_vec3_of(min.x + ((double)max.x - min.x) * cw_random(key, 3 * draws),
                           min.y + ((double)max.y - min.y) * cw_random(key, 3 * draws + 1),
                           min.z + ((double)max.z - min.z) * cw_random(key, 3 * draws + 2));
    } while (world->navigation && !rest_on_floor(world, brain, &point) && ++draws < SCATTER_DRAWS);
    return point;
}

cw_vec3 cw_place_in_zone(cw_world *world, const cw_brain *brain, size_t later, uint32_t zone) {
    const cw_level *level = world->navigation->level;
    cw_nav_place place;
    cw_doors_read(world);
    if (!cw_nav_random_in_zone(level, world->request_worker->nav, cw_closed_doors(world),
                               cw_radius_on_level(brain), zone, scatter_key(world, later),
                               &place)) {
        cw_nav_point corner = level->zones[zone].points[0];
        corner.y = isnan(corner.y) ? level->low.y : corner.y;
        cw_nav_locate(level, corner, CW_NONE, &place);
    }
    return cw_nav_vec3(place.at);
}
