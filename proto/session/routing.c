#include "session/routing.h"

#include "session/session_state.h"

typedef struct {
    const cw_fleet *fleet;
    cw_names worlds;
    cw_whereabouts found;
    bool wants_library, has_library;
    bool succeeded;
    cw_error error;
} fleet_job;

static void run_admission(void *state, const atomic_bool *cancelled) {
    fleet_job *job = state;
    const cw_fleet *fleet = job->fleet;
    job->succeeded =
        !job->worlds.count || fleet->locate(fleet->user, &job->worlds, &job->found, &job->error);
    if (job->succeeded && job->wants_library && !job->found.world && !*cancelled) {
        job->succeeded = job->has_library = fleet->lock_library(fleet->user, &job->error);
    }
}

static void run_confirmation(void *state, const atomic_bool *cancelled) {
    (void)cancelled;
    fleet_job *job = state;
    job->succeeded = job->fleet->await_library(job->fleet->user);
}

static void destroy_job(void *state) {
    fleet_job *job = state;
    if (job->has_library) {
        job->fleet->unlock_library(job->fleet->user);
    }
    cw_names_free(&job->worlds);
    cw_names_free(&job->found.absent);
    free(job);
}

static void start_job(cw_session *session, fleet_job job,
                      void (*run)(void *state, const atomic_bool *cancelled)) {
    fleet_job *kept = cw_allocate(1, sizeof *kept);
    *kept = job;
    kept->fleet = session->root->options.fleet;
    cw_background_start(session, (cw_work){kept, run, .destroy = destroy_job});
}

static void end_job(cw_session *session) {
    cw_background_abandon(session->job);
    session->job = NULL;
}

static cw_error *refuse(cw_session *session) {
    return session->routing.refusal = cw_allocate(1, sizeof(cw_error));
}

// The name of one of them, or NULL.
static const char *count_held(const cw_session *session, size_t *count) {
    const cw_hold_set *named = &session->turn.named;
    const char *held = NULL;
    *count = 0;
    for (size_t i = 0; i < named->worlds.count; i++) {
        if (cw_service_world(session->service, named->worlds.items[i], NULL)) {
            held = named->worlds.items[i];
            ++*count;
        }
    }
    return held;
}

// Sending it on would only have it sent back.
static void refuse_foreign(cw_session *session, const cw_whereabouts *found) {
    size_t count = 0;
    const char *own = count_held(session, &count);
    if (own) {
        cw_fail(refuse(session), CW_WRONG_STATE,
                "world '%s' is on this node and '%s' on %s, so one message cannot name both", own,
                found->world, found->address.text);
    } else {
        cw_fail(refuse(session), CW_ELSEWHERE, "world '%s' is on the node %s", found->world,
                found->address.text);
    }
}

static void take_admission(cw_session *session) {
    cw_routing *routing = &session->routing;
    fleet_job *job = session->job->work.state;
    if (!job->succeeded) {
        *refuse(session) = job->error;
    } else if (job->found.world) {
        refuse_foreign(session, &job->found);
    }
    for (size_t i = 0; i < job->found.absent.count; i++) {
        cw_names_add(&routing->found.absent, job->found.absent.items[i]);
    }
    routing->found.in_transit = job->found.in_transit;
    routing->found.address = job->found.address;
    memcpy(routing->found.http, job->found.http, sizeof routing->found.http);
    routing->has_library |= job->has_library;
    job->has_library = false;
    end_job(session);
}

static cw_names unlocated(const cw_session *session) {
    const cw_hold_set *named = &session->turn.named;
    cw_names worlds = {0};
    for (size_t i = 0; i < named->worlds.count; i++) {
        const char *name = named->worlds.items[i];
        if (!cw_service_world(session->service, name, NULL) &&
            cw_names_find(&session->routing.found.absent, name) == CW_NONE) {
            cw_names_add(&worlds, name);
        }
    }
    return worlds;
}

bool cw_routing_admit(cw_session *session) {
    const cw_fleet *fleet = session->root->options.fleet;
    cw_routing *routing = &session->routing;
    cw_error error;
    if (session->job) {
        take_admission(session);
    }
    if (!routing->refusal && session->turn.needs_store &&
        !fleet->is_available(fleet->user, &error)) {
        *refuse(session) = error;
    }
    if (routing->refusal) {
        return true;
    }
    cw_names worlds = unlocated(session);
    bool wants_library = session->turn.holds.library && !routing->has_library;
    if (worlds.count || wants_library) {
        start_job(session, (fleet_job){.worlds = worlds, .wants_library = wants_library},
                  run_admission);
    }
    return !session->job;
}

bool cw_routing_refuses(cw_session *session, cw_error *error) {
    const cw_routing *routing = &session->routing;
    if (!routing->refusal) {
        return false;
    }
    *error = *routing->refusal;
    if (error->code == CW_ELSEWHERE) {
        cw_put_text(&session->error_data, "address", routing->found.address.text);
    }
    if (routing->found.in_transit) {
        cw_put_bool(&session->error_data, "retry", true);
    }
    if (error->code == CW_ELSEWHERE && *routing->found.http) {
        cw_put_text(&session->error_data, "http", routing->found.http);
    }
    return true;
}

bool cw_routing_has_lost_world(const cw_session *session) {
    bool only_answers = session->job && session->job->work.finish && !session->next_request;
    if (!session->begun || session->routing.has_run || only_answers) {
        return false;
    }
    size_t held = 0;
    count_held(session, &held);
    return held < session->routing.held;
}

static void release_library(cw_session *session) {
    const cw_fleet *fleet = session->root->options.fleet;
    if (session->routing.has_library) {
        session->routing.has_library = false;
        fleet->unlock_library(fleet->user);
    }
}

cw_routing_outcome cw_routing_after_turn(cw_session *session, bool finished) {
    cw_routing *routing = &session->routing;
    if (routing->has_run) {
        bool confirmed = ((const fleet_job *)session->job->work.state)->succeeded;
        end_job(session);
        return confirmed ? CW_ROUTING_ANSWER : CW_ROUTING_UNCONFIRMED;
    }
    if (!finished) {
        count_held(session, &routing->held);
        return CW_ROUTING_WAIT;
    }
    if (!routing->has_library || routing->refusal) {
        return CW_ROUTING_ANSWER;
    }
    release_library(session);
    routing->has_run = true;
    start_job(session, (fleet_job){0}, run_confirmation);
    return CW_ROUTING_WAIT;
}

void cw_routing_end(cw_session *session) {
    cw_routing *routing = &session->routing;
    if (session->root->options.fleet) {
        release_library(session);
        cw_names_free(&routing->found.absent);
        free(routing->refusal);
        *routing = (cw_routing){0};
    }
}
