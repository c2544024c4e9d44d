#include "server/http/origin.h"

#include "server/os/address.h"

#include <arpa/inet.h>
#include <strings.h>

static bool is_address(const char *host, size_t length) {
    char text[INET6_ADDRSTRLEN];
    struct in6_addr address;
    bool six = *host == '[';
    int size = snprintf(text, sizeof text, "%.*s", (int)length - 2 * six, host + six);
    return (size_t)size < sizeof text && inet_pton(six ? AF_INET6 : AF_INET, text, &address) == 1;
}

static bool same_name(const char *host, size_t length, const char *other) {
    return cw_host_name_length(other) == length && strncasecmp(host, other, length) == 0;
}

bool cw_host_is_known(const cw_config *config, const char *host) {
    size_t length = cw_host_name_length(host);
    if (!length) {
        return false;
    }
    for (size_t i = 0; i < config->http_hosts.count; i++) {
        if (same_name(host, length, config->http_hosts.items[i])) {
            return true;
        }
    }
    return is_address(host, length) || same_name(host, length, "localhost") ||
           same_name(host, length, config->http);
}

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool cw_origin_is_own(const cw_config *config, const char *origin, const char *host) {
    const char *site = after(origin, "http://");
    site = site ? site : after(origin, "https://");
    if (!site || !cw_host_name_length(site)) {
        return false;
    }
    for (size_t i = 0; i < config->http_hosts.count; i++) {
        if (strcasecmp(site, config->http_hosts.items[i]) == 0) {
            return true;
        }
    }
    return strcasecmp(site, host) == 0;
}
