#include "service/dispatch.h"
#include "session/message.h"
#include "session/session_state.h"

#include <assert.h>
#include <inttypes.h>

enum { KEPT_REPLY = 1 << 20 };

// The bytes that the client has not been sent yet.
static size_t backlog(const void *user) {
    const cw_session *session = user;
    const cw_service_host *host = &session->root->options.host;
    return session->output.length +
           (host->unsent ? host->unsent(host->user, session->connection) : 0);
}

void cw_session_wake(cw_session *session) {
    const cw_service_host *host = &session->root->options.host;
    if (host->wake) {
        host->wake(host->user, session->connection);
    }
}

static void drop(void *user) {
    cw_session *session = user;
    if (atomic_exchange(&session->dropped, true)) {
        return;
    }
    cw_service_log(session->root, CW_LOG_WARN,
                   "closing a subscriber that is over %" PRIu64
                   " bytes behind (limits.output_bytes)",
                   session->root->options.limits.output_bytes);
    session->root->stats.sessions_dropped++;
    cw_session_wake(session);
}

static void send_lines(void *user, cw_writer *lines, uint64_t ticket) {
    cw_session *session = user;
    const cw_service_host *host = &session->root->options.host;
    if (host->send) {
        host->send(host->user, session->connection, lines, ticket);
        return;
    }
    cw_write_bytes(&session->output, lines->bytes, lines->length);
    lines->length = 0;
}

static bool is_open(const void *user) {
    const cw_session *session = user;
    return !session->dropped && !session->closing;
}

static const cw_subscriber_hooks subscriber_hooks = {
    .is_open = is_open, .backlog = backlog, .send = send_lines, .drop = drop};

cw_session *cw_session_open(cw_service *service, void *connection, const char *peer) {
    cw_session *session = cw_allocate(1, sizeof *session);
    assert(service == service->root);
    session->root = service;
    session->connection = connection;
    session->serial = ++service->last_serial;
    session->caller.peer = cw_copy_text(peer);
    session->presence = cw_presence_create();
    session->subscriber = (cw_subscriber){
        .hooks = &subscriber_hooks,
        .user = session,
        .notification_count = &service->stats.notifications,
        .subscription_count = &service->stats.subscriptions,
    };
    pthread_mutex_init(&session->subscriber.lock, NULL);
    service->stats.sessions++;
    service->stats.sessions_opened++;
    return session;
}

static void pop_message(cw_session *session) {
    cw_message *message = session->first;
    session->first = message->next;
    session->queued -= message->size;
    session->begun = session->planned = false;
    cw_routing_end(session);
    cw_message_free(message);
}

void cw_session_end(cw_session *session) {
    if (session->job) {
        cw_background_abandon(session->job);
        session->job = NULL;
    }
    while (session->first) {
        pop_message(session);
    }
    cw_presence_end(session->presence, cw_service_now(session->root));
    session->ended = true;
    session->closing = true;
}

static void end_subscriptions(cw_session *session, const cw_service *view) {
    for (size_t i = 0; i < view->worlds.count; i++) {
        cw_subscriber_end(&session->subscriber, view->worlds.items[i]->feed, 0);
    }
}

void cw_session_close(cw_session *session) {
    if (!session) {
        return;
    }
    cw_session_end(session);
    if (cw_subscriber_count(&session->subscriber)) {
        assert(!session->root->has_views);
        end_subscriptions(session, session->root);
    }
    session->root->stats.sessions--;
    pthread_mutex_destroy(&session->subscriber.lock);
    CW_FREE_VECTOR(session->subscriber.subscriptions);
    CW_FREE_VECTOR(session->turn.holds.worlds);
    CW_FREE_VECTOR(session->turn.named.worlds);
    cw_arena_free(&session->turn_names);
    CW_FREE_VECTOR(session->attached);
    cw_presence_assign(&session->presence, NULL);
    cw_session_forget_planned_grants(session);
    CW_FREE_VECTOR(session->planned_grants);
    cw_grant_release(session->caller.grant);
    free((void *)session->caller.peer);
    cw_writer_free(&session->reply);
    cw_writer_free(&session->output);
    cw_writer_free(&session->error_data);
    free(session);
}

void cw_session_submit(cw_session *session, cw_message *message) {
    *(session->first ? &session->last->next : &session->first) = message;
    session->last = message;
    session->queued += message->size;
}

size_t cw_session_queued(const cw_session *session) {
    return session->queued;
}

cw_writer *cw_session_output(cw_session *session) {
    return &session->output;
}

bool cw_session_is_fenced(const cw_session *session, const cw_hosted *world) {
    if (!session || world->game == session->serial) {
        return false;
    }
    for (size_t i = 0; i < session->attached.count; i++) {
        if (session->attached.items[i] == world->serial) {
            return true;
        }
    }
    return false;
}

cw_session_state cw_session_get_state(cw_session *session) {
    if (session->ended && cw_subscriber_count(&session->subscriber)) {
        return CW_SESSION_READY;
    }
    cw_session_notice_revocation(session);
    if (session->dropped || session->closing) {
        return session->dropped ? CW_SESSION_DROPPED : CW_SESSION_CLOSING;
    }
    if (!session->first) {
        return CW_SESSION_IDLE;
    }
    if (session->job && !session->job->finished) {
        return CW_SESSION_WAITING;
    }
    bool full = backlog(session) > session->root->options.limits.output_bytes / 2;
    return full && !session->routing.has_library ? CW_SESSION_BLOCKED : CW_SESSION_READY;
}

// A number is echoed as it was written, since a double may not hold it.
static void write_request_id(cw_writer *reply, const cw_message *message, const cJSON *id) {
    if (!cJSON_IsNumber(id)) {
        cw_write_tree(reply, id);
        return;
    }
    size_t offset = 0;
    size_t length = 0;
    cw_json_span(id, &offset, &length);
    const char *text = message->text + offset;
    cw_write_raw(reply, text, strspn(text, "0123456789+-.eE"));
}

static void begin_answer(cw_session *session, const cw_request *request, bool silent) {
    static const char opening[] = "{\"jsonrpc\":\"2.0\",\"id\":";
    cw_writer *reply = &session->reply;
    session->answer = (cw_answer){.silent = silent,
                                  .start = reply->length,
                                  .started = cw_service_now(session->service),
                                  .method = request->method};
    session->error_data.length = 0;
    cw_write_raw(reply, opening, sizeof opening - 1);
    write_request_id(reply, session->first, request->id);
    session->answer.body = reply->length;
    CW_WRITE_LITERAL(reply, ",\"result\":{");
}

static void end_answer(cw_session *session) {
    cw_service *service = session->service;
    CW_WRITE_LITERAL(&session->reply, "}}");
    if (session->answer.silent) {
        session->reply.length = session->answer.start;
    }
    cw_service_count_request(service, cw_service_now(service) - session->answer.started);
}

static void fail_answer(cw_session *session, int code, const cw_error *error) {
    cw_writer *reply = &session->reply;
    reply->length = session->answer.body;
    cw_put_object(reply, "error");
    cw_put_integer(reply, "code", code);
    cw_put_text(reply, "message", error->message);
    cw_put_object(reply, "data");
    cw_put_text(reply, "path", error->path);
    if (error->line) {
        cw_put_integer(reply, "line", error->line);
        cw_put_integer(reply, "column", error->column);
    }
    if (session->error_data.length) {
        cw_write_raw(reply, session->error_data.bytes, session->error_data.length);
    }
    cw_write_end_object(reply);
    session->root->stats.errors++;
    // The messages left out of the log could quote a token that was sent in the wrong form.
    const char *method = session->answer.method;
    if (method && code != CW_RPC_INVALID_REQUEST && code != CW_RPC_UNKNOWN_METHOD &&
        !session->answer.secret) {
        cw_service_log(session->service, CW_LOG_DEBUG, "%s failed: %s", method, error->message);
    }
    end_answer(session);
}

static bool is_suspended(const cw_session *session) {
    return session->job || session->step.world;
}

static void conclude(cw_session *session, bool succeeded, const cw_error *error) {
    if (!succeeded) {
        fail_answer(session, cw_rpc_code(error->code), error);
    } else if (!is_suspended(session)) {
        end_answer(session);
    }
}

static bool opens_message(const cw_session *session, const cJSON *request) {
    const cJSON *message = session->first->json;
    return request == message || request == message->child;
}

static void run_request(cw_session *session, cJSON *json, void *prepared) {
    session->request = json;
    cw_service *service = session->service;
    cw_error error;
    cw_request request;
    bool valid = cw_request_read(json, &request, &error);
    begin_answer(session, &request, valid && !request.id);
    if (!valid) {
        fail_answer(session, CW_RPC_INVALID_REQUEST, &error);
        return;
    }
    if (cw_routing_refuses(session, &error)) {
        fail_answer(session, cw_rpc_code(error.code), &error);
        return;
    }
    cw_call call = {.service = service,
                    .session = session,
                    .caller = &session->caller,
                    .rights = cw_rights_of(session, session->caller.grant),
                    .journaled = true,
                    .is_fenced = cw_session_is_fenced,
                    .may_wait = !prepared && opens_message(session, json),
                    .prepared = prepared,
                    .method = cw_find_method(service, request.method, &error),
                    .result = &session->reply,
                    .error_data = &session->error_data};
    if (!call.method) {
        fail_answer(session, CW_RPC_UNKNOWN_METHOD, &error);
        return;
    }
    session->answer.secret = call.method->secret;
    size_t offset = 0;
    size_t length = 0;
    cw_json_span(json, &offset, &length);
    conclude(session,
             CW_WITHIN_LIMIT(&service->options.limits, output_bytes, session->answer.start,
                             "bytes in the batch's reply", &error) &&
                 cw_dispatch(&call, request.params, session->first->text + offset, length, &error),
             &error);
}

static void resume_request(cw_session *session) {
    cw_error error;
    cw_background *job = session->job;
    if (job && !job->work.finish) {
        session->job = NULL;
        session->reply.length = session->answer.start;
        run_request(session, session->request, job->work.state);
        cw_background_abandon(job);
        return;
    }
    bool succeeded =
        job ? job->work.finish(job->work.state, &session->reply, &error)
            : cw_step_advance(session->service, session, &session->step, &session->reply, &error);
    if (job) {
        session->job = NULL;
        cw_background_abandon(job);
    }
    conclude(session, succeeded, &error);
}

static void refuse_message(cw_session *session, int code, const cw_error *error) {
    begin_answer(session, &(cw_request){0}, false);
    fail_answer(session, error->code == CW_OVER_LIMIT ? cw_rpc_code(error->code) : code, error);
}

static bool check_batch(const cw_session *session, const cJSON *batch, cw_error *error) {
    if (!batch->child) {
        return cw_fail(error, CW_INVALID, "a batch cannot be empty");
    }
    return CW_WITHIN_LIMIT(&session->service->options.limits, batch_length, cw_json_count(batch),
                           "requests in a batch", error);
}

static void begin_message(cw_session *session) {
    const cw_message *message = session->first;
    cw_error error;
    session->begun = true;
    session->next_request = NULL;
    if (message->error) {
        refuse_message(session, CW_RPC_PARSE_ERROR, message->error);
    } else if (!cJSON_IsArray(message->json)) {
        session->next_request = message->json;
    } else if (check_batch(session, message->json, &error)) {
        session->next_request = message->json->child;
        cw_write_begin_array(&session->reply);
    } else {
        refuse_message(session, CW_RPC_INVALID_REQUEST, &error);
    }
}

static void send_reply(cw_session *session, uint64_t ticket) {
    cw_writer *reply = &session->reply;
    if (reply->length && reply->bytes[0] == '[') {
        cw_write_end_array(reply);
        reply->length = reply->length > 2 ? reply->length : 0; // nothing but notifications
    }
    if (!reply->length || session->dropped) {
        return;
    }
    CW_WRITE_LITERAL(reply, "\n");
    send_lines(session, reply, ticket);
}

static void catch_up(cw_session *session) {
    const cw_service *view = session->service;
    for (size_t i = 0; session->subscriber.resuming && i < view->worlds.count; i++) {
        const cw_hosted *world = view->worlds.items[i];
        cw_subscriber_catch_up(&session->subscriber, world->feed, world->ticket);
    }
    session->subscriber.resuming = false;
}

static void end_message(cw_session *session) {
    send_reply(session, session->ticket);
    session->ticket = 0;
    session->reply.length = 0;
    if (session->reply.capacity > KEPT_REPLY) {
        cw_writer_free(&session->reply);
    }
    if (session->first->closes) {
        session->closing = true;
        cw_service_log(session->service, CW_LOG_WARN, "closing a connection: %s",
                       session->first->closes);
    }
    pop_message(session);
    catch_up(session);
}

static void run_requests(cw_session *session) {
    session->ticked = false;
    if (session->begun) {
        resume_request(session);
    } else {
        begin_message(session);
    }
    while (session->next_request && !is_suspended(session)) {
        cJSON *request = session->next_request;
        session->next_request = request->next;
        run_request(session, request, NULL);
    }
    // Between the ticks of a step nobody is told anything, so the summary can wait.
    uint64_t ticket =
        session->step.world ? session->service->ticket : cw_view_publish(session->service);
    // A refusal tells nothing of its worlds, and must not wait for a store that is away.
    if (ticket > session->ticket && !session->routing.refusal) {
        session->ticket = ticket;
    }
}

static void hang_up(cw_session *session, const char *why) {
    cw_service_log(session->service, CW_LOG_WARN, "closing a connection: %s", why);
    session->closing = true;
}

// The client learns what became of a message that is cut short as it would after a crash.
static void run_routed(cw_session *session) {
    if (!session->begun && !cw_routing_admit(session)) {
        return;
    }
    if (cw_routing_has_lost_world(session)) {
        hang_up(session, "a world left this node in the middle of its request");
        return;
    }
    if (!session->routing.has_run) {
        run_requests(session);
    }
    cw_routing_outcome outcome = cw_routing_after_turn(session, !is_suspended(session));
    if (outcome == CW_ROUTING_ANSWER) {
        end_message(session);
    } else if (outcome == CW_ROUTING_UNCONFIRMED) {
        hang_up(session, "not every node has confirmed its change to the library");
    }
}

static void run_message(cw_session *session) {
    if (session->root->options.fleet) {
        run_routed(session);
        return;
    }
    run_requests(session);
    if (!is_suspended(session)) {
        end_message(session);
    }
}

// It does only what cw_session_plan has foreseen, since the view holds no more.
cw_session_state cw_session_run_in(cw_session *session, cw_service *view) {
    cw_session_state state = cw_session_get_state(session);
    if (state != CW_SESSION_READY) {
        return state;
    }
    assert(!session->service); // a host's hook must not call into the session
    session->service = view;
    if (session->ended) {
        end_subscriptions(session, view);
    } else if (session->first->unparsed) {
        cw_message_parse(session->first, &view->options);
    } else {
        run_message(session);
    }
    session->service = NULL;
    return cw_session_get_state(session);
}

cw_session_state cw_session_run(cw_session *session) {
    return cw_session_run_in(session, session->root);
}
