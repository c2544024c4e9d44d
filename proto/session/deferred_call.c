#include "session/session_state.h"

#include <assert.h>

bool cw_call_run(cw_call *call, cw_work work, cw_error *error) {
    atomic_bool cancelled = false;
    work.run(work.state, &cancelled);
    bool succeeded = work.finish(work.state, call->result, error);
    work.destroy(work.state);
    return succeeded;
}

void cw_background_start(cw_session *session, cw_work work) {
    const cw_service_host *host = &session->service->options.host;
    assert(!session->job);
    cw_background *job = cw_allocate(1, sizeof *job);
    job->root = session->root;
    job->session = session;
    job->work = work;
    session->job = job;
    job->root->stats.background_jobs++;
    host->start_background(host->user, session->connection, job);
}

bool cw_call_defer(cw_call *call, cw_work work, cw_error *error) {
    if (!call->session || !call->service->options.host.start_background) {
        return cw_call_run(call, work, error);
    }
    cw_background_start(call->session, work);
    return true;
}

bool cw_call_is_last(const cw_call *call) {
    return call->session && !call->session->next_request;
}

bool cw_call_defer_last(cw_call *call, cw_work work, cw_error *error) {
    return cw_call_is_last(call) ? cw_call_defer(call, work, error)
                                 : cw_call_run(call, work, error);
}

bool cw_background_is_search(const cw_background *job) {
    return job->work.is_search;
}

void cw_background_run(cw_background *job) {
    job->work.run(job->work.state, &job->cancelled);
}

void cw_background_finish(cw_background *job) {
    assert(!job->finished);
    job->finished = true;
    job->root->stats.background_jobs--;
    if (job->session) {
        // A request that was only prepared for has not run, and its "all" may now be other worlds.
        job->session->planned &= job->work.finish != NULL;
        cw_session_wake(job->session);
    } else {
        cw_background_abandon(job);
    }
}

void cw_background_abandon(cw_background *job) {
    job->session = NULL;
    atomic_store(&job->cancelled, true);
    if (job->finished) {
        job->work.destroy(job->work.state);
        free(job);
    }
}
