#include "server/report/interrupt.h"

#include "server/os/system.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

// timeout(1) and some shells pass one signal on twice, which must not count as a second.
enum { ECHO_MILLISECONDS = 500 };

static _Atomic uint64_t first_signal_time; // 0 until then

static void note(int number) {
    uint64_t now = cw_now();
    if (!first_signal_time) {
        first_signal_time = now;
    } else if (now - first_signal_time > ECHO_MILLISECONDS * CW_MILLISECOND) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
}

void cw_catch_interrupts(void) {
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) { // as by nohup
        sigaction(SIGHUP, &action, NULL);
    }
}

bool cw_interrupted(void) {
    return first_signal_time != 0;
}
