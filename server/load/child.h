// A daemon of the load test's own: this program again, on a free loopback port, with a token that
// nobody else knows. The system ends it if its parent dies, however that happens.
#pragma once

#include "server/os/address.h"

#include <sys/types.h>

typedef struct {
    pid_t process; // 0 when there is none
    char address[CW_ADDRESS_TEXT_BYTES];
    char token[33];
} cw_child;

// Call both from the main thread, and the second whether or not the first succeeds.
bool cw_child_start(cw_child *child, uint32_t workers, double timeout, cw_error *error);
// False if it had failed, or had to be killed after `timeout` seconds.
bool cw_child_stop(cw_child *child, double timeout, cw_error *error);
