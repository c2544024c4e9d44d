#include "world/store/indexes/ids.h"

#include "world/api/agents.h"

#include <assert.h>
#include <string.h>

enum { MOST_DIGITS = 15 };

static cw_id id_in(const cw_slot *slot) {
    return slot->has_text_id ? (cw_id){.text = slot->id.text} : (cw_id){.number = slot->id.number};
}

// "7" and "-7" become numbers; "07", "+7" and "-0" are other ids, and stay texts.
static cw_id canonical(cw_id id) {
    if (!id.text) {
        return id;
    }
    const char *digits = id.text + (id.text[0] == '-');
    size_t length = 0;
    int64_t number = 0;
    for (; length < MOST_DIGITS && digits[length] >= '0' && digits[length] <= '9'; length++) {
        number = number * 10 + (digits[length] - '0');
    }
    if (!length || digits[length] || (digits[0] == '0' && id.text[1])) {
        return id;
    }
    return (cw_id){.number = digits == id.text ? number : -number};
}

static size_t home_of(const cw_world *world, cw_id key) {
    return (key.text ? cw_hash_text(key.text) : cw_mix((uint64_t)key.number)) &
           (world->directory.id_bucket_count - 1);
}

static cw_id key_in_bucket(const cw_world *world, uint32_t bucket) {
    return canonical(id_in(&world->directory.slots.items[bucket - 1]));
}

// The bucket that holds the id, or the empty one where it belongs.
static uint32_t *bucket_of(const cw_world *world, cw_id key) {
    size_t at = home_of(world, key);
    for (; world->directory.id_buckets[at];
         at = (at + 1) & (world->directory.id_bucket_count - 1)) {
        cw_id held = key_in_bucket(world, world->directory.id_buckets[at]);
        if (key.text ? held.text && strcmp(held.text, key.text) == 0
                     : !held.text && held.number == key.number) {
            break;
        }
    }
    return &world->directory.id_buckets[at];
}

static void grow(cw_world *world) {
    uint32_t *old = world->directory.id_buckets;
    size_t old_count = world->directory.id_bucket_count;
    world->directory.id_bucket_count = old_count ? old_count * 2 : 64;
    world->directory.id_buckets = cw_allocate(world->directory.id_bucket_count, sizeof *old);
    for (size_t index = 0; index < old_count; index++) {
        if (old[index]) {
            *bucket_of(world, key_in_bucket(world, old[index])) = old[index];
        }
    }
    free(old);
}

void cw_id_assign(cw_world *world, uint32_t slot, cw_id id) {
    assert(cw_id_slot(world, id) == CW_NONE);
    if (++world->directory.agent_count * 8 > world->directory.id_bucket_count * 5) {
        grow(world);
    }
    cw_slot *owner = &world->directory.slots.items[slot];
    owner->has_text_id = id.text != NULL;
    if (id.text) {
        owner->id.text = cw_copy_text(id.text);
    } else {
        owner->id.number = id.number;
    }
    *bucket_of(world, canonical(id)) = slot + 1;
}

// Closes the gap by moving later entries back, so that no lookup ever crosses a tombstone.
void cw_id_revoke(cw_world *world, uint32_t slot) {
    size_t mask = world->directory.id_bucket_count - 1;
    uint32_t *buckets = world->directory.id_buckets;
    size_t gap = (size_t)(bucket_of(world, key_in_bucket(world, slot + 1)) - buckets);
    for (size_t at = (gap + 1) & mask; buckets[at]; at = (at + 1) & mask) {
        size_t home = home_of(world, key_in_bucket(world, buckets[at]));
        if (((at - home) & mask) >= ((at - gap) & mask)) {
            buckets[gap] = buckets[at];
            gap = at;
        }
    }
    buckets[gap] = 0;
    cw_slot *owner = &world->directory.slots.items[slot];
    if (owner->has_text_id) {
        free(owner->id.text);
    }
    owner->has_text_id = false;
    world->directory.agent_count--;
}

uint32_t cw_id_slot(const cw_world *world, cw_id id) {
    return world->directory.agent_count ? *bucket_of(world, canonical(id)) - 1 : CW_NONE;
}

cw_handle cw_agent_find(const cw_world *world, cw_id id) {
    uint32_t slot = cw_id_slot(world, id);
    return slot == CW_NONE ? 0 : cw_handle_of(world, slot);
}

cw_id cw_agent_id(const cw_world *world, cw_handle agent) {
    return id_in(cw_living(world, agent));
}
