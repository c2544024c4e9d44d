#include "addresses.h"

#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t scheme_length(const char *address) {
    return strncmp(address, "tls://", 6) == 0 || strncmp(address, "TLS://", 6) == 0 ? 6 : 0;
}

static bool look_up(cwc_address *address, clockwork_error *error) {
    address->found = cwc_resolve(address->text + scheme_length(address->text), error);
    return address->found != NULL;
}

bool cwc_addresses_open(cwc_addresses *addresses, const char *list, clockwork_error *error) {
    size_t count = 1;
    for (const char *at = list; *at; at++) {
        count += *at == ',';
    }
    addresses->current = &addresses->redirected;
    addresses->listed = calloc(count, sizeof *addresses->listed);
    if (!addresses->listed) {
        return cwc_fail(error, CLOCKWORK_NO_MEMORY, "out of memory");
    }
    addresses->current = addresses->listed;
    addresses->untried = count - 1;
    addresses->secure = scheme_length(list + strspn(list, " "));
    for (const char *at = list; addresses->count < count; at += strcspn(at, ",") + 1) {
        cwc_address *address = &addresses->listed[addresses->count++];
        at += strspn(at, " ");
        snprintf(address->text, sizeof address->text, "%.*s", (int)strcspn(at, ", "), at);
        if ((scheme_length(at) != 0) != addresses->secure) {
            return cwc_fail(error, CLOCKWORK_INVALID,
                            "expected tls:// on every address or on none, found '%s'", list);
        }
        if (!look_up(address, error)) {
            return false;
        }
    }
    return true;
}

void cwc_addresses_free(cwc_addresses *addresses) {
    for (size_t index = 0; index < addresses->count; index++) {
        cwc_free_addresses(addresses->listed[index].found);
    }
    cwc_free_addresses(addresses->redirected.found);
    free(addresses->listed);
}

const char *cwc_addresses_place(const cwc_addresses *addresses) {
    return addresses->current->text + scheme_length(addresses->current->text);
}

bool cwc_addresses_redirect(cwc_addresses *addresses, const char *place) {
    cwc_address next;
    snprintf(next.text, sizeof next.text, "%s%.270s", addresses->secure ? "tls://" : "", place);
    if (!look_up(&next, NULL)) {
        return false;
    }
    cwc_free_addresses(addresses->redirected.found);
    addresses->redirected = next;
    addresses->current = &addresses->redirected;
    addresses->untried = addresses->count;
    return true;
}

bool cwc_addresses_fall_back(cwc_addresses *addresses) {
    addresses->index = (addresses->index + 1) % addresses->count;
    addresses->current = &addresses->listed[addresses->index];
    bool more = addresses->untried > 0;
    addresses->untried = (more ? addresses->untried : addresses->count) - 1;
    return more;
}
