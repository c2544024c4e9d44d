#include "server/net/routed_client.h"

#include "server/os/address.h"
#include "server/os/system.h"
#include "service/method.h"

#include <unistd.h>

enum { MOST_REDIRECTS = 8, RETRY_MICROSECONDS = 100000 };

// Copies the address that `*list` starts with, and moves on. False at the list's end.
static bool next_address(const char **list, char address[CW_PLACE_BYTES]) {
    if (!*list) {
        return false;
    }
    const char *start = *list + strspn(*list, " ");
    size_t length = strcspn(start, ",");
    *list = start[length] ? start + length + 1 : NULL;
    while (length && start[length - 1] == ' ') {
        length--;
    }
    (void)snprintf(address, CW_PLACE_BYTES, "%.*s", (int)length, start);
    return true;
}

static bool is_secure(const char *address) {
    return cw_endpoint_place(address) != address;
}

bool cw_endpoint_check(const cw_endpoint *endpoint, cw_error *error) {
    char address[CW_PLACE_BYTES];
    for (const char *list = endpoint->address; next_address(&list, address);) {
        if (!cw_address_check(cw_endpoint_place(address), error)) {
            return false;
        }
        if (is_secure(address) != is_secure(endpoint->address)) {
            return cw_fail(error, CW_INVALID, "expected tls:// on every address or on none");
        }
    }
    return true;
}

static const cJSON *exchange(cw_client *client, const char *method, const cw_writer *params,
                             cw_error *error) {
    return cw_client_send(client, method, params, error) ? cw_client_receive(client, error) : NULL;
}

static bool authenticate(cw_client *client, const char *token, const cJSON **refusal,
                         cw_error *error) {
    cw_writer params = {0};
    cw_write_begin_object(&params);
    cw_put_text(&params, "token", token);
    cw_write_end_object(&params);
    const cJSON *reply = exchange(client, "server.auth", &params, error);
    cw_writer_free(&params);
    if (!reply || cw_reply_result(reply, error)) {
        return reply != NULL;
    }
    if (refusal) {
        *refusal = reply;
    }
    return cw_fail(error, error->code, "server.auth: %s", error->message);
}

static bool open_at(cw_client *client, cw_endpoint *endpoint, const char *place,
                    const cJSON **refusal, cw_error *error) {
    cw_client_close(client);
    if (refusal) {
        *refusal = NULL;
    }
    return cw_client_connect(client, endpoint, place, error) &&
           (!endpoint->token || authenticate(client, endpoint->token, refusal, error));
}

bool cw_client_open(cw_client *client, cw_endpoint *endpoint, const char *place,
                    const cJSON **refusal, cw_error *error) {
    if (place) {
        return open_at(client, endpoint, place, refusal, error);
    }
    char address[CW_PLACE_BYTES];
    bool open = false;
    for (const char *list = endpoint->address; !open && next_address(&list, address);) {
        open = open_at(client, endpoint, cw_endpoint_place(address), refusal, error);
        list = open || error->code == CW_FORBIDDEN ? NULL : list;
    }
    return open;
}

static const cJSON *error_data(const cJSON *reply, const char *key) {
    return cw_json_member(cw_json_member(cw_json_member(reply, "error"), "data"), key);
}

// Neither a redirect nor a request to retry has run, so sending it again is safe.
const cJSON *cw_client_ask(cw_client *client, cw_endpoint *endpoint, const char *method,
                           const cw_writer *params, double patience, cw_error *error) {
    uint64_t deadline = cw_now() + (uint64_t)(patience * (double)CW_SECOND);
    for (int redirects = 0;;) {
        const cJSON *reply = exchange(client, method, params, error);
        const char *owner = cJSON_GetStringValue(error_data(reply, "address"));
        if (owner && redirects++ < MOST_REDIRECTS) {
            char place[CW_PLACE_BYTES];
            (void)snprintf(place, sizeof place, "%s", owner);
            if (cw_client_open(client, endpoint, place, NULL, error)) {
                continue;
            }
            cw_fail(error, error->code, "the world's node %s: %s", place, error->message);
            if (cw_now() >= deadline || !cw_client_open(client, endpoint, NULL, NULL, error)) {
                return NULL;
            }
        } else if (!cJSON_IsTrue(error_data(reply, "retry")) || cw_now() >= deadline) {
            return reply;
        }
        redirects = 0;
        usleep(RETRY_MICROSECONDS);
    }
}
