#include "server/client.h"

#include "server/address.h"
#include "server/files.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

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
    cw_arena_reset(&client->arena);
    cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
    const cJSON *message =
        cw_json_parse(&client->arena, client->line, (size_t)length, options, error);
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

const cJSON *cw_client_call(cw_client *client, const char *method, const cJSON *params,
                            cw_error *error) {
    cw_writer request = {0};
    cw_write_begin_object(&request);
    cw_put_text(&request, "jsonrpc", "2.0");
    cw_put_integer(&request, "id", 1);
    cw_put_text(&request, "method", method);
    if (params) {
        cw_write_key(&request, "params");
        cw_write_tree(&request, params);
    }
    cw_write_end_object(&request);
    CW_WRITE_LITERAL(&request, "\n");
    bool sent = send_all(fileno(client->socket), &request) || cw_fail_system(error, "cannot send");
    cw_writer_free(&request);
    return sent ? cw_client_receive(client, error) : NULL;
}
