#include "server/os/system.h"

#include "server/os/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

// Compilers and evaluators recurse, and some C libraries give threads very little.
enum { STACK_BYTES = 8 << 20, KIBIBYTE = 1024 };

static uint64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * CW_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t cw_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

int64_t cw_date(void) {
    return (int64_t)(read_clock(CLOCK_REALTIME) / CW_MILLISECOND);
}

uint64_t cw_cpu_nanoseconds(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

// What follows `prefix` on the first line of a system file that starts with it.
static bool read_line(const char *path, const char *prefix, char *rest, size_t size) {
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    size_t length = strlen(prefix);
    bool found = false;
    while (!found && fgets(rest, (int)size, file)) {
        found = strncmp(rest, prefix, length) == 0;
    }
    (void)fclose(file);
    if (found) {
        memmove(rest, rest + length, strlen(rest + length) + 1);
    }
    return found;
}

uint32_t cw_usable_cpus(void) {
    cpu_set_t set;
    long cpus = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set)
                                                            : sysconf(_SC_NPROCESSORS_ONLN);
    uint32_t usable = cpus > 0 ? (uint32_t)cpus : 1;
    uint64_t quota = cw_cgroup_read_limits("").cpus;
    return quota && quota < usable ? (uint32_t)quota : usable;
}

uint64_t cw_peak_resident_bytes(void) {
    // getrusage is the second choice: its peak includes the parent's memory before exec.
    char line[128];
    if (read_line("/proc/self/status", "VmHWM:", line, sizeof line)) {
        return strtoull(line, NULL, 10) * KIBIBYTE;
    }
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * KIBIBYTE : 0;
}

uint64_t cw_available_bytes(void) {
    char line[128];
    uint64_t available =
        read_line("/proc/meminfo", "MemAvailable:", line, sizeof line)
            ? strtoull(line, NULL, 10) * KIBIBYTE
            : (uint64_t)sysconf(_SC_AVPHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = cw_memory_limit_bytes();
    return limit < available ? limit : available;
}

uint64_t cw_memory_limit_bytes(void) {
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = cw_cgroup_read_limits("").memory_bytes;
    return limit && limit < installed ? limit : installed;
}

void cw_reserve_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0) {
            // It gets the lowest free number. The wrong direction keeps any use of it an error.
            (void)open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

uint64_t cw_entropy(void) {
    uint64_t value = 0;
    if (getentropy(&value, sizeof value) != 0) {
        value = read_clock(CLOCK_REALTIME) ^ ((uint64_t)getpid() << 40);
    }
    return value;
}

void cw_relax(void) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

pthread_t cw_thread_start(const char *name, void *(*run)(void *), void *argument) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    int failure = pthread_create(&thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        errno = failure;
        perror("clockwork: cannot start a thread");
        abort();
    }
    pthread_setname_np(thread, name);
    return thread;
}

void cw_monitor_init(cw_monitor *monitor) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&monitor->mutex, NULL);
}

void cw_monitor_free(cw_monitor *monitor) {
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
}

void cw_monitor_enter(cw_monitor *monitor) {
    pthread_mutex_lock(&monitor->mutex);
}

void cw_monitor_leave(cw_monitor *monitor) {
    pthread_mutex_unlock(&monitor->mutex);
}

bool cw_monitor_wait(cw_monitor *monitor, uint64_t deadline) {
    return cw_monitor_wait_with(monitor, monitor, deadline);
}

bool cw_monitor_wait_with(cw_monitor *monitor, cw_monitor *entered, uint64_t deadline) {
    if (deadline == CW_NEVER) {
        pthread_cond_wait(&monitor->changed, &entered->mutex);
        return true;
    }
    struct timespec time = {.tv_sec = (time_t)(deadline / CW_SECOND),
                            .tv_nsec = (long)(deadline % CW_SECOND)};
    return pthread_cond_timedwait(&monitor->changed, &entered->mutex, &time) != ETIMEDOUT;
}

void cw_monitor_wake(cw_monitor *monitor) {
    pthread_cond_broadcast(&monitor->changed);
}
