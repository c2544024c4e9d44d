#include "server/net/client.h"

#include "server/net/tls.h"
#include "server/os/address.h"
#include "server/os/files.h"
#include "service/method.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <signal.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

static const char scheme[] = "tls://";

const char *cw_endpoint_place(const char *address) {
    return address + (strncasecmp(address, scheme, strlen(scheme)) == 0 ? strlen(scheme) : 0);
}

void cw_endpoint_free(cw_endpoint *endpoint) {
    SSL_CTX_free(endpoint->tls);
    endpoint->tls = NULL;
}

static bool connect_to(cw_client *client, const struct addrinfo *address, double timeout,
                       cw_error *error) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        return cw_fail_system(error, "cannot connect");
    }
    struct timeval wait = {.tv_sec = (time_t)timeout};
    wait.tv_usec = (suseconds_t)((timeout - (double)wait.tv_sec) * 1e6);
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait);
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(descriptor, address->ai_addr, address->ai_addrlen) != 0) {
        errno = errno == EINPROGRESS ? ETIMEDOUT : errno;
        cw_fail_system(error, "cannot connect");
        close(descriptor);
        return false;
    }
    client->socket = descriptor;
    return true;
}

// OpenSSL writes to its socket without MSG_NOSIGNAL. Ignoring SIGPIPE for good would keep
// `call --follow | head` running for ever.
static sighandler_t ignore_broken_pipes(void) {
    return signal(SIGPIPE, SIG_IGN);
}

static void name_peer(SSL *tls, const char *place) {
    char host[CW_HOST_BYTES];
    cw_address_host(place, host);
    if (!X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host)) {
        SSL_set1_host(tls, host);
        SSL_set_tlsext_host_name(tls, host);
    }
    ERR_clear_error();
}

static bool shake_hands(cw_client *client, const cw_endpoint *endpoint, cw_error *error) {
    client->tls = SSL_new(endpoint->tls);
    SSL_set_fd(client->tls, client->socket);
    name_peer(client->tls, client->place);
    sighandler_t before = ignore_broken_pipes();
    int result = SSL_connect(client->tls);
    (void)signal(SIGPIPE, before);
    if (result == 1) {
        return true;
    }
    long verdict = SSL_get_verify_result(client->tls);
    if (verdict != X509_V_OK && !endpoint->tls_no_verify) {
        return cw_fail(error, CW_INVALID, "its certificate is not trusted: %s (see --tls-ca)",
                       X509_verify_cert_error_string(verdict));
    }
    bool timed_out = SSL_get_error(client->tls, result) == SSL_ERROR_WANT_READ;
    return cw_fail(error, CW_INVALID, "the TLS handshake failed: %s (has the daemon --tls-cert?)",
                   timed_out ? "no answer" : cw_tls_take_reason());
}

static bool prepare_tls(cw_endpoint *endpoint, cw_error *error) {
    const char *authorities = endpoint->tls_ca ? endpoint->tls_ca : getenv("CLOCKWORK_TLS_CA");
    if (!endpoint->tls) {
        endpoint->tls = cw_tls_client_context(authorities && *authorities ? authorities : NULL,
                                              !endpoint->tls_no_verify, error);
    }
    return endpoint->tls != NULL;
}

bool cw_client_connect(cw_client *client, cw_endpoint *endpoint, const char *place,
                       cw_error *error) {
    bool secure = cw_endpoint_place(endpoint->address) != endpoint->address;
    (void)snprintf(client->place, sizeof client->place, "%s", place);
    if (!secure && (endpoint->tls_ca || endpoint->tls_no_verify)) {
        return cw_fail(error, CW_INVALID, "--tls-ca and --tls-no-verify need tls://HOST:PORT");
    }
    struct addrinfo *addresses =
        !secure || prepare_tls(endpoint, error) ? cw_address_resolve(place, error) : NULL;
    if (!addresses) {
        return false;
    }
    for (const struct addrinfo *next = addresses; next && !client->open; next = next->ai_next) {
        client->open = connect_to(client, next, endpoint->timeout, error);
    }
    freeaddrinfo(addresses);
    if (client->open && secure && !shake_hands(client, endpoint, error)) {
        cw_client_close(client);
    }
    return client->open;
}

void cw_client_close(cw_client *client) {
    SSL_free(client->tls);
    if (client->open) {
        close(client->socket);
    }
    cw_writer_free(&client->input);
    cw_arena_free(&client->arena);
    *client = (cw_client){0};
}

// Gives the outcome of a TLS call as a system call would.
static ssize_t as_system_result(const cw_client *client, int result, size_t moved) {
    int problem = SSL_get_error(client->tls, result);
    ERR_clear_error();
    if (problem == SSL_ERROR_NONE || problem == SSL_ERROR_ZERO_RETURN) {
        return (ssize_t)moved;
    }
    if (problem != SSL_ERROR_SYSCALL) {
        errno = problem == SSL_ERROR_SSL ? EPROTO : EAGAIN;
    }
    return -1;
}

ssize_t cw_client_write(cw_client *client, const char *bytes, size_t size) {
    if (!client->tls) {
        return send(client->socket, bytes, size, MSG_NOSIGNAL);
    }
    size_t sent = 0;
    sighandler_t before = ignore_broken_pipes();
    int result = SSL_write_ex(client->tls, bytes, size, &sent);
    (void)signal(SIGPIPE, before);
    ssize_t count = as_system_result(client, result, sent);
    errno = count ? errno : EPIPE;
    return count ? count : -1;
}

ssize_t cw_client_read(cw_client *client, char *bytes, size_t size) {
    if (!client->tls) {
        return recv(client->socket, bytes, size, 0);
    }
    size_t received = 0;
    int result = SSL_read_ex(client->tls, bytes, size, &received);
    return as_system_result(client, result, received);
}

static bool read_more(cw_client *client, cw_error *error) {
    cw_writer *input = &client->input;
    if (client->taken) {
        input->length -= client->taken;
        memmove(input->bytes, input->bytes + client->taken, input->length);
        client->taken = 0;
    }
    ssize_t count = cw_client_read(client, cw_writer_reserve(input, READ_BYTES), READ_BYTES);
    if (count <= 0) {
        errno = errno == EAGAIN ? ETIMEDOUT : errno;
        return count ? cw_fail_system(error, "no answer")
                     : cw_fail(error, CW_WRONG_STATE, "the daemon closed the connection");
    }
    input->length += (size_t)count;
    return true;
}

const cJSON *cw_client_receive(cw_client *client, cw_error *error) {
    const cw_writer *input = &client->input;
    for (size_t scanned = 0;;) {
        size_t unread = input->length - client->taken;
        const char *line = unread ? input->bytes + client->taken : "";
        const char *end = memchr(line + scanned, '\n', unread - scanned);
        if (end) {
            size_t length = (size_t)(end + 1 - line);
            client->taken += length;
            return cw_client_parse(client, line, length, error);
        }
        scanned = unread;
        if (!read_more(client, error)) {
            return NULL;
        }
    }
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

static bool send_all(cw_client *client, const cw_writer *bytes) {
    for (size_t sent = 0; sent < bytes->length;) {
        ssize_t more = cw_client_write(client, bytes->bytes + sent, bytes->length - sent);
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
    bool sent = send_all(client, &request) || cw_fail_system(error, "cannot send");
    cw_writer_free(&request);
    return sent;
}

static cw_error_code code_of(double number) {
    static const cw_error_code told[] = {CW_NOT_FOUND, CW_FORBIDDEN, CW_ELSEWHERE, CW_INTERNAL};
    for (size_t i = 0; i < CW_COUNT_OF(told); i++) {
        if (number == cw_rpc_code(told[i])) {
            return told[i];
        }
    }
    return CW_INVALID;
}

const cJSON *cw_reply_result(const cJSON *reply, cw_error *error) {
    const cJSON *result = cw_json_member(reply, "result");
    if (!result) {
        const cJSON *failure = cw_json_member(reply, "error");
        const char *message = cJSON_GetStringValue(cw_json_member(failure, "message"));
        double code = cJSON_GetNumberValue(cw_json_member(failure, "code"));
        cw_fail(error, code_of(code), "%s", message ? message : "not a JSON-RPC reply");
    }
    return result;
}
