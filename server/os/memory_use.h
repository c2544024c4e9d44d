// How much memory the process holds, and how much it should.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Has jemalloc bring its figures up to date. False in a program that is not linked with it.
bool cw_allocator_refresh(void);
// One of them, such as "stats.active".
uint64_t cw_allocator_figure(const char *name);

// The bytes in use, whether or not they have been touched yet. If more than `most` are resident,
// the allocator first gives back what is free.
uint64_t cw_measure_memory(uint64_t most);
// Four fifths of what the machine, the control groups and RLIMIT_AS allow.
uint64_t cw_default_memory_limit(void);
