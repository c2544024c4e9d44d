// A lease is the time of its attach in milliseconds, followed by check bits. A world stores its
// latest lease, but may have lost it: without --data, to a power cut, or by being restored from a
// backup. The check bits then tell a lease that an earlier process issued from any other number.
#include "methods/worlds/lease.h"

#include "base/random.h"

enum { CHECK_BITS = 11 }; // which leaves 42 for the time, within JSON's 53

static int64_t lease_at(int64_t time, const cw_hosted *world) {
    uint64_t check = cw_hash_combine(cw_hash_text(world->name), (uint64_t)time);
    return (int64_t)(((uint64_t)time << CHECK_BITS | check >> (64 - CHECK_BITS)) &
                     ((UINT64_C(1) << 53) - 1));
}

static int64_t new_lease(const cw_call *call) {
    const cw_service_host *host = &call->service->options.host;
    int64_t date = host->date ? host->date(host->user) : 0;
    int64_t earliest = (call->world->lease >> CHECK_BITS) + 1;
    return lease_at(date > earliest ? date : earliest, call->world);
}

static bool is_from_earlier_process(const cw_call *call, int64_t lease) {
    int64_t started = call->service->started_date;
    int64_t time = lease >> CHECK_BITS;
    if (call->world->has_plain_leases && lease <= started) {
        return true;
    }
    return time <= started && lease == lease_at(time, call->world);
}

bool cw_choose_lease(const cw_call *call, int64_t *lease, cw_error *error) {
    const cw_hosted *world = call->world;
    *lease = 0;
    if (!cw_json_get_integer(call->params, "lease", 1, CW_JSON_MAX_INTEGER, lease, error)) {
        return false;
    }
    if (!*lease) {
        *lease = new_lease(call);
        return true;
    }
    // A request without a session is being replayed, and passed these checks once.
    if (!call->session || *lease == world->lease) {
        return true;
    }
    if (*lease < world->lease) {
        cw_fail(error, CW_FENCED, "this game is fenced: another has attached to world '%s' since",
                world->name);
    } else if (!is_from_earlier_process(call, *lease)) {
        cw_fail(error, CW_FENCED, "world '%s' never issued this lease", world->name);
    } else {
        return true;
    }
    return cw_fail_within(error, "lease");
}
