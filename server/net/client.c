#include "server/net/client.h"

#include "server/os/address.h"
#include "server/os/files.h"
#include "json/read.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { NOT_FOUND = -32001, FORBIDDEN = -32003 };

static FILE *connect_to(const struct addrinfo *address, double timeout, cw_error *error) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        cw_fail_system(error, "cannot connect");
        return NULL;
    }
    struct timeval wait = {.tv_sec = (time_t)timeout};
    wait.tv_usec = (suseconds_t)((timeout - (double)wait.tv_sec) * 1e6);
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait);
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    bool connected = connect(descriptor, address->ai_addr, address->ai_addrlen) == 0;
    FILE *stream = connected ? fdopen(descriptor, "r") : NULL;
    if (!stream) {
        errno = errno == EINPROGRESS ? ETIMEDOUT : errno;
        cw_fail_system(error, "cannot connect");
        close(descriptor);
    }
    return stream;
}

bool cw_client_connect(cw_client *client, const char *address, double timeout, cw_error *error) {
    struct addrinfo *addresses = cw_address_resolve(address, error);
    if (!addresses) {
        return false;
    }
    for (const struct addrinfo *next = addresses; next && !client->socket; next = next->ai_next) {
        client->socket = connect_to(next, timeout, error);
    }
    freeaddrinfo(addresses);
    return client->socket != NULL;
}

void cw_client_close(cw_client *client) {
    if (client->socket) {
        (void)fclose(client->socket);
    }
    free(client->line);
    cw_arena_free(&client->arena);
    *client = (cw_client){0};
}

const cJSON *cw_client_receive(cw_client *client, cw_error *error) {
    ssize_t length = getline(&client->line, &client->capacity, client->socket);
    if (feof(client->socket)) {
        cw_fail(error, CW_WRONG_STATE, "the daemon closed the connection");
        return NULL;
    }
    if (ferror(client->socket) || length < 0) {
        errno = errno == EAGAIN ? ETIMEDOUT : errno;
        cw_fail_system(error, "no answer");
        return NULL;
    }
    return cw_client_parse(client, client->line, (size_t)length, error);
}

const cJSON *cw_client_parse(cw_client *client, const char *line, size_t length, cw_error *error) {
    cw_arena_reset(&client->arena);
    cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
    const cJSON *message = cw_json_parse(&client->arena, line, length, options, error);
    if (!message) {
        cw_fail(error, CW_INVALID, "the answer is not JSON: %s", error->message);
    }
    return message;
}

static bool send_all(int descriptor, const cw_writer *bytes) {
    for (size_t sent = 0; sent < bytes->length;) {
        ssize_t more = send(descriptor, bytes->bytes + sent, bytes->length - sent, MSG_NOSIGNAL);
        if (more < 0) {
            return false;
        }
        sent += (size_t)more;
    }
    return true;
}

void cw_begin_request(cw_writer *writer, int64_t id, const char *method) {
    cw_write_begin_object(writer);
    cw_put_text(writer, "jsonrpc", "2.0");
    cw_put_integer(writer, "id", id);
    cw_put_text(writer, "method", method);
}

bool cw_client_send(cw_client *client, const char *method, const cw_writer *params,
                    cw_error *error) {
    cw_writer request = {0};
    cw_begin_request(&request, 1, method);
    if (params->length) {
        cw_write_key(&request, "params");
        cw_write_raw(&request, params->bytes, params->length);
    }
    CW_WRITE_LITERAL(&request, "}\n");
    bool sent = send_all(fileno(client->socket), &request) || cw_fail_system(error, "cannot send");
    cw_writer_free(&request);
    return sent;
}

const cJSON *cw_client_call(cw_client *client, const char *method, const cJSON *params,
                            cw_error *error) {
    cw_writer text = {0};
    if (params) {
        cw_write_tree(&text, params);
    }
    bool sent = cw_client_send(client, method, &text, error);
    cw_writer_free(&text);
    return sent ? cw_client_receive(client, error) : NULL;
}

const cJSON *cw_reply_result(const cJSON *reply, cw_error *error) {
    const cJSON *result = cw_json_member(reply, "result");
    if (!result) {
        const cJSON *failure = cw_json_member(reply, "error");
        const char *message = cJSON_GetStringValue(cw_json_member(failure, "message"));
        double code = cJSON_GetNumberValue(cw_json_member(failure, "code"));
        cw_fail(error,
                code == NOT_FOUND   ? CW_NOT_FOUND
                : code == FORBIDDEN ? CW_FORBIDDEN
                                    : CW_INVALID,
                "%s", message ? message : "not a JSON-RPC reply");
    }
    return result;
}
