#include "server/load/child.h"

#include "server/load/workload.h"
#include "server/os/files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_RUN = 127, POLL_MILLISECONDS = 2 };

// Its own process group keeps Ctrl-C from it: the parent has yet to finish with it.
static void become_daemon(const cw_child *child, pid_t parent, int output, uint32_t workers) {
    static const char self[] = "/proc/self/exe";
    char count[16];
    (void)snprintf(count, sizeof count, "%" PRIu32, workers);
    sigset_t none;
    sigemptyset(&none);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent && setpgid(0, 0) == 0 &&
        dup2(output, STDOUT_FILENO) >= 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0 &&
        signal(SIGTTOU, SIG_IGN) != SIG_ERR && setenv("CLOCKWORK_TOKEN", child->token, 1) == 0) {
        char *words[] = {"clockwork", "serve",       "--listen", "127.0.0.1:0", "--workers",
                         count,       "--log-level", "error",    NULL};
        char path[PATH_MAX];
        if (realpath(self, path)) { // so that `top` shows the program's name
            execv(path, words);
        }
        execv(self, words);
    }
    _exit(CANNOT_RUN);
}

// The line is written in one piece, so one read gets it.
static bool read_address(cw_child *child, int input, double timeout, cw_error *error) {
    static const char opening[] = "listening on ";
    char line[sizeof opening + CW_ADDRESS_TEXT_BYTES - 1] = {0};
    struct pollfd readable = {.fd = input, .events = POLLIN};
    if (poll(&readable, 1, (int)(timeout * 1000)) <= 0 || read(input, line, sizeof line - 1) <= 0 ||
        strncmp(line, opening, strlen(opening)) != 0) {
        return cw_fail(error, CW_INTERNAL, "its own daemon did not start");
    }
    line[strcspn(line, "\n")] = '\0';
    memcpy(child->address, line + strlen(opening), sizeof child->address);
    return true;
}

bool cw_child_start(cw_child *child, uint32_t workers, double timeout, cw_error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return cw_fail_system(error, "cannot start a daemon");
    }
    (void)snprintf(child->token, sizeof child->token, "%016" PRIx64 "%016" PRIx64, cw_entropy(),
                   cw_entropy());
    (void)signal(SIGCHLD, SIG_DFL); // if it was inherited as ignored, there would be no status
    pid_t parent = getpid();
    pid_t process = fork();
    if (process == 0) {
        become_daemon(child, parent, ends[1], workers);
    }
    bool started = process > 0 || cw_fail_system(error, "cannot start a daemon");
    close(ends[1]);
    child->process = started ? process : 0;
    started = started && read_address(child, ends[0], timeout, error);
    close(ends[0]);
    return started;
}

bool cw_child_stop(cw_child *child, double timeout, cw_error *error) {
    if (!child->process) {
        return true;
    }
    int status = 0;
    uint64_t deadline = cw_now() + cw_nanoseconds_of(timeout);
    kill(child->process, SIGTERM);
    while (waitpid(child->process, &status, WNOHANG) == 0) {
        if (cw_now() > deadline) {
            kill(child->process, SIGKILL);
        }
        poll(NULL, 0, POLL_MILLISECONDS);
    }
    child->process = 0;
    if (WIFSIGNALED(status)) {
        return cw_fail(error, CW_INTERNAL, "its own daemon ended by signal %d", WTERMSIG(status));
    }
    return !WEXITSTATUS(status) ||
           cw_fail(error, CW_INTERNAL, "its own daemon exited with %d", WEXITSTATUS(status));
}
