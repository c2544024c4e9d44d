// The limits that Linux control groups put on this process, under cgroup v1, v2 or a mix of both.
#pragma once

#include <stdint.h>

// The tightest of the process's own group and of every ancestor that it can see. 0 means no limit.
typedef struct {
    uint64_t cpus; // the quota, rounded up to whole CPUs
    uint64_t memory_bytes;
} cw_cgroup_limits;

// `root` is put before every path that is read, such as /proc/self/cgroup. It is "" but in tests.
cw_cgroup_limits cw_cgroup_read_limits(const char *root);
