#include "service/presence.h"

#include "base/memory.h"

#include <stdatomic.h>

#define STILL_OPEN UINT64_MAX

struct cw_presence {
    atomic_size_t references;
    _Atomic uint64_t closed_at;
};

cw_presence *cw_presence_create(void) {
    cw_presence *presence = cw_allocate(1, sizeof *presence);
    atomic_init(&presence->references, 1);
    atomic_init(&presence->closed_at, STILL_OPEN);
    return presence;
}

void cw_presence_end(cw_presence *presence, uint64_t now) {
    presence->closed_at = now;
}

void cw_presence_assign(cw_presence **holder, cw_presence *presence) {
    if (*holder == presence) {
        return;
    }
    if (*holder && !--(*holder)->references) {
        free(*holder);
    }
    if (presence) {
        presence->references++;
    }
    *holder = presence;
}

bool cw_is_attached(const cw_usage *usage) {
    return usage->game && usage->game->closed_at == STILL_OPEN;
}

double cw_idle_seconds(const cw_usage *usage, uint64_t now) {
    uint64_t closed_at = usage->game ? usage->game->closed_at : 0;
    uint64_t since = closed_at > usage->used_at ? closed_at : usage->used_at;
    return now > since ? (double)(now - since) / 1e9 : 0;
}

bool cw_has_expired(const cw_usage *usage, uint64_t now) {
    return usage->expire_after > 0 && cw_idle_seconds(usage, now) >= usage->expire_after;
}
