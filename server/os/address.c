#include "server/os/address.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { LAST_PORT = 65535 };

// Returns the port's text, or NULL.
static const char *split(const char *text, char host[CW_HOST_BYTES], cw_error *error) {
    const char *colon = strrchr(text, ':');
    size_t length = colon ? (size_t)(colon - text) : 0;
    bool bracketed = length > 2 && text[0] == '[' && text[length - 1] == ']';
    if (!length || length >= CW_HOST_BYTES || (!bracketed && strcspn(text, ":[]") != length)) {
        cw_fail(error, CW_INVALID, "expected HOST:PORT, such as %s or [::1]:7700, found '%s'",
                CW_DEFAULT_ADDRESS, text);
        return NULL;
    }
    const char *port = colon + 1;
    if (!*port || port[strspn(port, DIGITS)] || strtoul(port, NULL, 10) > LAST_PORT) {
        cw_fail(error, CW_INVALID, "expected a port from 0 to %d, found '%s'", LAST_PORT, port);
        return NULL;
    }
    (void)snprintf(host, CW_HOST_BYTES, "%.*s", (int)length - 2 * bracketed, text + bracketed);
    return port;
}

bool cw_address_check(const char *text, cw_error *error) {
    char host[CW_HOST_BYTES];
    return split(text, host, error) != NULL;
}

void cw_address_host(const char *text, char host[CW_HOST_BYTES]) {
    cw_error unused;
    *host = '\0';
    split(text, host, &unused);
}

struct addrinfo *cw_address_resolve(const char *text, cw_error *error) {
    char host[CW_HOST_BYTES];
    const char *port = split(text, host, error);
    if (!port) {
        return NULL;
    }
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(host, port, &hints, &found);
    if (failure) {
        cw_fail(error, CW_NOT_FOUND, "cannot find the host '%s': %s", host, gai_strerror(failure));
        return NULL;
    }
    return found;
}

bool cw_address_is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET) {
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 ==
               IN_LOOPBACKNET;
    }
    if (address->sa_family != AF_INET6) {
        return false;
    }
    const struct in6_addr *host = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(host) ||
           (IN6_IS_ADDR_V4MAPPED(host) && host->s6_addr[12] == IN_LOOPBACKNET);
}

void cw_address_format(const struct sockaddr *address, char text[CW_ADDRESS_TEXT_BYTES]) {
    bool six = address->sa_family == AF_INET6;
    char host[64] = "?";
    char port[8] = "?";
    getnameinfo(address, six ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in), host,
                sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    (void)snprintf(text, CW_ADDRESS_TEXT_BYTES, six ? "[%s]:%s" : "%s:%s", host, port);
}

size_t cw_host_name_length(const char *host) {
    size_t length = strspn(host, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_." DIGITS);
    if (*host == '[') {
        length = 1 + strspn(host + 1, "abcdefABCDEF:." DIGITS);
        length = host[length] == ']' ? length + 1 : 0;
    }
    const char *rest = host + length;
    bool port = *rest == ':' && rest[1] && !rest[1 + strspn(rest + 1, DIGITS)];
    return !*rest || port ? length : 0;
}

bool cw_host_check(const char *host, cw_error *error) {
    return cw_host_name_length(host) ||
           cw_fail(error, CW_INVALID,
                   "expected NAME or NAME:PORT, such as clockwork.example.com, found '%s'", host);
}
