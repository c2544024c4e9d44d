#include "service/dispatch.h"
#include "session/message.h"
#include "session/session_state.h"

#include <assert.h>
#include <inttypes.h>

enum { KEPT_REPLY = 1 << 20 };

// The bytes that the client has not been sent yet.
static size_t backlog(const void *user) {
    const cw_session *session = user;
    const cw_service_host *host = &session->service->options.host;
    return session->output.length +
           (host->unsent ? host->unsent(host->user, session->connection) : 0);
}

void cw_session_wake(cw_session *session) {
    const cw_service_host *host = &session->service->options.host;
    if (host->wake && !session->running) {
        host->wake(host->user, session->connection);
    }
}

static void drop(void *user) {
    cw_session *session = user;
    cw_service_log(session->service, CW_LOG_WARN,
                   "closing a subscriber that is over %" PRIu64
                   " bytes behind (limits.output_bytes)",
                   session->service->options.limits.output_bytes);
    session->service->stats.sessions_dropped++;
    session->dropped = true;
    cw_writer_free(&session->output);
    cw_session_wake(session);
}

static void wake(void *user) {
    cw_session_wake(user);
}

static bool is_open(const void *user) {
    const cw_session *session = user;
    return !session->dropped && !session->closing;
}

static const cw_subscriber_hooks subscriber_hooks = {
    .is_open = is_open, .backlog = backlog, .wake = wake, .drop = drop};

cw_session *cw_session_open(cw_service *service, void *connection) {
    cw_session *session = cw_allocate(1, sizeof *session);
    session->service = service;
    session->connection = connection;
    session->serial = ++service->last_serial;
    session->rights = cw_tokens_check(service->options.tokens, "");
    session->subscriber = (cw_subscriber){
        .hooks = &subscriber_hooks,
        .user = session,
        .output = &session->output,
        .notification_count = &service->stats.notifications,
        .subscription_count = &service->stats.subscriptions,
    };
    service->stats.sessions++;
    service->stats.sessions_opened++;
    return session;
}

static void pop_message(cw_session *session) {
    cw_message *message = session->first;
    session->first = message->next;
    session->queued -= message->size;
    session->begun = false;
    cw_message_free(message);
}

void cw_session_close(cw_session *session) {
    if (!session) {
        return;
    }
    if (session->job) {
        cw_background_abandon(session->job);
    }
    cw_subscriber_close(&session->subscriber);
    while (session->first) {
        pop_message(session);
    }
    session->service->stats.sessions--;
    CW_FREE_VECTOR(session->attached);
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

cw_session_state cw_session_get_state(const cw_session *session) {
    if (session->dropped || session->closing) {
        return session->dropped ? CW_SESSION_DROPPED : CW_SESSION_CLOSING;
    }
    if (!session->first) {
        return CW_SESSION_IDLE;
    }
    if (session->job && !session->job->finished) {
        return CW_SESSION_WAITING;
    }
    bool full = backlog(session) > session->service->options.limits.output_bytes / 2;
    return full ? CW_SESSION_BLOCKED : CW_SESSION_READY;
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
    service->stats.requests++;
    cw_histogram_add(&service->stats.request_time,
                     cw_service_now(service) - session->answer.started);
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
    session->service->stats.errors++;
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
    cw_call call = {.service = service,
                    .session = session,
                    .rights = session->rights,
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

static void send_reply(cw_session *session) {
    cw_writer *reply = &session->reply;
    if (reply->length && reply->bytes[0] == '[') {
        cw_write_end_array(reply);
        reply->length = reply->length > 2 ? reply->length : 0; // nothing but notifications
    }
    if (!reply->length || session->dropped) {
        return;
    }
    CW_WRITE_LITERAL(reply, "\n");
    if (reply->capacity > KEPT_REPLY && !session->output.length) {
        cw_writer spare = session->output;
        session->output = *reply;
        *reply = spare;
    } else {
        cw_write_bytes(&session->output, reply->bytes, reply->length);
    }
}

static void end_message(cw_session *session) {
    send_reply(session);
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
    cw_subscriber_catch_up(&session->subscriber);
}

cw_session_state cw_session_run(cw_session *session) {
    cw_session_state state = cw_session_get_state(session);
    if (state != CW_SESSION_READY) {
        return state;
    }
    assert(!session->running); // a host's hook must not call into the session
    session->running = true;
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
    if (!is_suspended(session)) {
        end_message(session);
    }
    session->running = false;
    return cw_session_get_state(session);
}
