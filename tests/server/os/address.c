#include "server/os/address.h"

#include "base/memory.h"

#include <criterion/criterion.h>

// These are numeric, so nothing is looked up, bound or connected to.
static void check_address(const char *text, bool loopback) {
    cw_error error;
    struct addrinfo *found = cw_address_resolve(text, &error);
    cr_assert_not_null(found, "%s", error.message);
    char formatted[CW_ADDRESS_TEXT_BYTES];
    cw_address_format(found->ai_addr, formatted);
    cr_expect_str_eq(formatted, text);
    cr_expect_eq(cw_address_is_loopback(found->ai_addr), loopback, "%s", text);
    freeaddrinfo(found);
}

Test(address, loopback_is_told_from_the_rest) {
    check_address("127.0.0.1:7700", true);
    check_address("127.9.9.9:0", true);
    check_address("[::1]:65535", true);
    check_address("[::ffff:127.0.0.1]:1", true);
    check_address("0.0.0.0:1", false);
    check_address("192.0.2.127:1", false);
    check_address("[::]:1", false);
    check_address("[::ffff:192.0.2.1]:1", false);
}

Test(address, malformed_ones_are_refused) {
    const char *const texts[] = {"",     "7700",  ":7700", "a:",     "a:65536",
                                 "a:-1", "::1:5", "[]:5",  "[::1:5", "a:1 "};
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++) {
        cw_error error;
        cr_expect_not(cw_address_check(texts[i], &error), "%s", texts[i]);
    }
}
