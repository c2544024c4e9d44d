#include "server/os/cgroup.h"

#include "server/os/files.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>

#define V2_MOUNT "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

// `files` alternates paths and contents, and ends with NULL.
static void expect_limits(uint64_t cpus, uint64_t memory_bytes, const char *const *files) {
    char root[] = "/tmp/clockwork-cgroup-XXXXXX";
    cr_assert(mkdtemp(root));
    cw_arena arena = {0};
    cw_error error;
    for (; *files; files += 2) {
        const char *path = cw_arena_format(&arena, "%s%s", root, files[0]);
        cr_assert(cw_make_directory(cw_path_beside(&arena, path, ""), &error));
        cr_assert(cw_replace_file(path, files[1], strlen(files[1]), &error));
    }
    cw_cgroup_limits limits = cw_cgroup_read_limits(root);
    cr_expect_eq(limits.cpus, cpus);
    cr_expect_eq(limits.memory_bytes, memory_bytes);
    cw_arena_free(&arena);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

// One file to a line.
// clang-format off
Test(cgroup, none) {
    expect_limits(0, 0, FILES(NULL));
}

Test(cgroup, v2_in_a_container) {
    expect_limits(2, 4096, FILES(
        "/proc/self/mountinfo", V2_MOUNT,
        "/proc/self/cgroup", "0::/\n",
        "/sys/fs/cgroup/cpu.max", "150000 100000\n",
        "/sys/fs/cgroup/memory.max", "4096\n"));
}

Test(cgroup, v2_nested_takes_the_tightest_ancestor) {
    expect_limits(3, 1000, FILES(
        "/proc/self/mountinfo", V2_MOUNT,
        "/proc/self/cgroup", "0::/a.slice/b.slice/c.service\n",
        "/sys/fs/cgroup/a.slice/cpu.max", "300000 100000\n",
        "/sys/fs/cgroup/a.slice/memory.max", "2000\n",
        "/sys/fs/cgroup/a.slice/b.slice/cpu.max", "max 100000\n",
        "/sys/fs/cgroup/a.slice/b.slice/memory.max", "max\n",
        "/sys/fs/cgroup/a.slice/b.slice/c.service/cpu.max", "800000 100000\n",
        "/sys/fs/cgroup/a.slice/b.slice/c.service/memory.max", "1000\n",
        "/sys/fs/cgroup/other.slice/cpu.max", "100000 100000\n"));
}

Test(cgroup, v1_with_the_containers_group_at_the_mount_point) {
    expect_limits(1, 8192, FILES(
        "/proc/self/mountinfo",
        ("1 0 0:1 /do\\040cker/7f /cg/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
        "2 0 0:2 /do\\040cker/7f /cg/memory ro - cgroup cgroup rw,memory\n"),
        "/proc/self/cgroup", "5:cpuset:/\n4:memory:/do cker/7f\n3:cpu,cpuacct:/do cker/7f\n",
        "/cg/cpu,cpuacct/cpu.cfs_quota_us", "50000\n",
        "/cg/cpu,cpuacct/cpu.cfs_period_us", "100000\n",
        "/cg/memory/memory.limit_in_bytes", "8192\n"));
}

Test(cgroup, v1_nested_beside_v2_and_without_a_memory_limit) {
    expect_limits(4, 0, FILES(
        "/proc/self/mountinfo",
        ("1 0 0:1 / /cg/cpu rw - cgroup cgroup rw,cpu\n"
         "2 0 0:2 / /cg/memory rw - cgroup cgroup rw,memory\n"
         "3 0 0:3 / /cg/unified rw - cgroup2 cgroup2 rw\n"),
        "/proc/self/cgroup", "3:cpuacct:/x\n2:memory:/\n1:cpu:/a/b\n0::/\n",
        "/cg/cpu/a/cpu.cfs_quota_us", "400000\n",
        "/cg/cpu/a/cpu.cfs_period_us", "100000\n",
        "/cg/cpu/a/b/cpu.cfs_quota_us", "-1\n",
        "/cg/cpu/a/b/cpu.cfs_period_us", "100000\n",
        "/cg/memory/memory.limit_in_bytes", "9223372036854771712\n"));
}
