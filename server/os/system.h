// What the program asks of the operating system besides files and sockets: time, threads, CPUs,
// memory and entropy.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define CW_SECOND UINT64_C(1000000000)
#define CW_MILLISECOND UINT64_C(1000000)
#define CW_NEVER UINT64_MAX

// Monotonic nanoseconds.
uint64_t cw_now(void);
// Milliseconds since 1970.
int64_t cw_date(void);
// The CPUs that this process may use: its affinity, within its control groups' quota.
uint32_t cw_usable_cpus(void);
uint64_t cw_peak_resident_bytes(void);
// The most memory that this process may use: its control groups' limit, or else the machine's.
uint64_t cw_memory_limit_bytes(void);
// The memory that the system could give now, within that limit.
uint64_t cw_available_bytes(void);
// Processor time of all threads.
uint64_t cw_cpu_nanoseconds(void);
uint64_t cw_entropy(void);
// A hint to the CPU, inside a loop that waits.
void cw_relax(void);

// Call it first. If standard input, output or error is closed, the next file or socket would take
// its number, and log lines could be written into a journal.
void cw_reserve_standard_descriptors(void);

// The thread takes no signals. Aborts when the system has no more threads to give.
pthread_t cw_thread_start(const char *name, void *(*run)(void *), void *argument);

// A mutex with one condition, timed by cw_now.
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} cw_monitor;

void cw_monitor_init(cw_monitor *monitor);
void cw_monitor_free(cw_monitor *monitor);
void cw_monitor_enter(cw_monitor *monitor);
void cw_monitor_leave(cw_monitor *monitor);
// False once `deadline`, which may be CW_NEVER, has passed. It may return early.
bool cw_monitor_wait(cw_monitor *monitor, uint64_t deadline);
// The same for the condition of `monitor`, by a thread that is inside `entered` instead.
bool cw_monitor_wait_with(cw_monitor *monitor, cw_monitor *entered, uint64_t deadline);
void cw_monitor_wake(cw_monitor *monitor);
