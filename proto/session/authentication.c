// The token that a session has given.
#include "session/session_state.h"

// Of one connection; the rest are not logged.
enum { LOGGED_WRONG_TOKENS = 5 };

cw_rights cw_rights_of(const cw_session *session, const cw_grant *grant) {
    if (!session->root->options.keyring) {
        return CW_RIGHTS_FULL;
    }
    return grant ? grant->token.rights : CW_RIGHTS_NONE;
}

static void set_grant(cw_session *session, cw_grant *grant) {
    cw_grant_retain(grant);
    cw_grant_release(session->caller.grant);
    session->caller.grant = grant;
}

void cw_session_plan_grant(cw_session *session, const char *token) {
    cw_grant *grant = cw_keyring_find(session->root->options.keyring, token);
    for (size_t i = 0; grant && i < session->planned_grants.count; i++) {
        if (session->planned_grants.items[i] == grant) {
            cw_grant_release(grant);
            return;
        }
    }
    if (grant) {
        CW_PUSH(session->planned_grants, grant);
    }
}

void cw_session_forget_planned_grants(cw_session *session) {
    while (session->planned_grants.count) {
        cw_grant_release(session->planned_grants.items[--session->planned_grants.count]);
    }
}

// The turn holds only what the tokens allowed when it was planned, so a reload since does not
// count.
static cw_grant *find_grant(cw_session *session, const char *token) {
    if (!session->planned) {
        cw_session_forget_planned_grants(session);
        cw_session_plan_grant(session, token);
    }
    for (size_t i = 0; i < session->planned_grants.count; i++) {
        cw_grant *grant = session->planned_grants.items[i];
        if (cw_secret_matches(grant->token.secret, token) && !cw_grant_latest(grant)->revoked) {
            return grant;
        }
    }
    return NULL;
}

static bool allows(const void *grant, const char *world) {
    return cw_grant_allows_world(grant, world);
}

bool cw_session_authenticate(cw_session *session, const char *token, cw_error *error) {
    if (!session->root->options.keyring) {
        return true;
    }
    cw_grant *grant = find_grant(session, token);
    if (!grant) {
        if (session->wrong_tokens < LOGGED_WRONG_TOKENS) {
            session->wrong_tokens++;
            cw_audit_wrong_token(&session->root->options.host, &session->caller, "server.auth");
        }
        return cw_fail(error, CW_FORBIDDEN, "wrong token");
    }
    // Or else they would outlive the token that they were made with.
    if (!cw_subscriber_all_worlds(&session->subscriber, allows, grant)) {
        return cw_fail(error, CW_FORBIDDEN,
                       "this connection subscribes to a world that the token may not use");
    }
    set_grant(session, grant);
    return true;
}

void cw_session_renew_grant(cw_session *session) {
    if (session->caller.grant && session->caller.grant->successor) {
        set_grant(session, cw_grant_latest(session->caller.grant));
    }
}

void cw_session_notice_revocation(cw_session *session) {
    bool revoked = session->caller.grant && cw_grant_latest(session->caller.grant)->revoked;
    if (revoked && !atomic_exchange(&session->closing, true)) {
        cw_audit(&session->root->options.host, &session->caller, "revoked", NULL,
                 "closing the connection");
    }
}
