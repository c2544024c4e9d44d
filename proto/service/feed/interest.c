#include "service/feed/interest.h"

#include "wire/values.h"
#include "world/api/agents.h"

// Each is looked up before every tick. Beyond so many, recording everyone costs little more.
enum { MOST_FOLLOWED = 1024 };

void cw_interest_free(cw_interest *interest) {
    for (size_t i = 0; i < interest->followed.count; i++) {
        free((char *)interest->followed.items[i].id.text);
    }
    CW_FREE_VECTOR(interest->followed);
}

static bool lasts(cw_hold hold, int64_t tick) {
    return hold.holders || tick <= hold.last_tick;
}

// Where the key is, or would go.
static size_t place_of(const cw_interest *interest, uint64_t key) {
    size_t low = 0;
    for (size_t high = interest->followed.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (interest->followed.items[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static cw_followed *find(const cw_interest *interest, uint64_t key) {
    size_t place = place_of(interest, key);
    bool found = place < interest->followed.count && interest->followed.items[place].key == key;
    return found ? &interest->followed.items[place] : NULL;
}

cw_followed *cw_interest_follow(cw_interest *interest, cw_id id, int64_t tick) {
    uint64_t key = cw_id_key(id);
    cw_followed *followed = find(interest, key);
    if (!followed) {
        size_t place = place_of(interest, key);
        CW_RESERVE(interest->followed, interest->followed.count + 1);
        followed = &interest->followed.items[place];
        memmove(followed + 1, followed, (interest->followed.count++ - place) * sizeof *followed);
        id.text = id.text ? cw_copy_text(id.text) : NULL;
        *followed = (cw_followed){key, id, .first_tick = tick};
    }
    return followed;
}

bool cw_interest_hold(cw_interest *interest, cw_audience audience, int64_t tick) {
    size_t total = interest->followed.count;
    for (size_t i = 0; i < audience.count && total <= MOST_FOLLOWED; i++) {
        total += !find(interest, cw_id_key(audience.ids[i]));
    }
    if (audience.everyone || total > MOST_FOLLOWED) {
        interest->everyone.holders++;
        return true;
    }
    for (size_t i = 0; i < audience.count; i++) {
        cw_interest_follow(interest, audience.ids[i], tick)->hold.holders++;
    }
    return false;
}

void cw_interest_release(cw_interest *interest, bool everyone, const uint64_t *keys, size_t count,
                         int64_t last_tick) {
    for (size_t i = 0; i < (everyone ? 1 : count); i++) {
        cw_hold *hold = everyone ? &interest->everyone : &find(interest, keys[i])->hold;
        *hold = (cw_hold){hold->holders - 1, last_tick};
    }
}

static void release_all(cw_hold *hold, int64_t last_tick) {
    if (hold->holders) {
        *hold = (cw_hold){0, last_tick};
    }
}

void cw_interest_release_all(cw_interest *interest, int64_t last_tick) {
    release_all(&interest->everyone, last_tick);
    for (size_t i = 0; i < interest->followed.count; i++) {
        release_all(&interest->followed.items[i].hold, last_tick);
    }
}

static void forget_lapsed(cw_interest *interest, int64_t tick) {
    size_t kept = 0;
    for (size_t i = 0; i < interest->followed.count; i++) {
        cw_followed followed = interest->followed.items[i];
        if (lasts(followed.hold, tick)) {
            interest->followed.items[kept++] = followed;
        } else {
            free((char *)followed.id.text);
        }
    }
    interest->followed.count = kept;
}

void cw_interest_listen(cw_interest *interest, cw_world *world) {
    int64_t tick = cw_world_tick(world) + 1;
    bool everyone = cw_interest_in_everyone(interest, tick);
    forget_lapsed(interest, tick);
    cw_world_listen(world, everyone);
    for (size_t i = 0; !everyone && i < interest->followed.count; i++) {
        cw_handle agent = cw_agent_find(world, interest->followed.items[i].id);
        if (agent) {
            cw_world_listen_to(world, agent);
        }
    }
}

bool cw_interest_in_everyone(const cw_interest *interest, int64_t tick) {
    return lasts(interest->everyone, tick);
}

bool cw_interest_follows(const cw_interest *interest, uint64_t key, int64_t tick) {
    const cw_followed *followed = find(interest, key);
    return followed && followed->first_tick <= tick;
}
