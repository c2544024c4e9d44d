#include "server/os/memory_use.h"

#include "server/os/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

// jemalloc's, or NULL in a program that is not linked with it.
__attribute__((weak)) int mallctl(const char *name, void *value, size_t *size, void *change,
                                  size_t change_size);

bool cw_allocator_refresh(void) {
    uint64_t epoch = 1;
    return mallctl && mallctl("epoch", NULL, NULL, &epoch, sizeof epoch) == 0;
}

uint64_t cw_allocator_figure(const char *name) {
    size_t bytes = 0;
    size_t size = sizeof bytes;
    return mallctl(name, &bytes, &size, NULL, 0) == 0 ? bytes : 0;
}

typedef struct {
    uint64_t mapped, resident;
} process_bytes;

static process_bytes ask_system(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (file) {
        *line = fgets(line, sizeof line, file) ? *line : '\0';
        (void)fclose(file);
    }
    char *rest = NULL;
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t mapped = strtoull(line, &rest, 10);
    return (process_bytes){mapped * page, strtoull(rest, NULL, 10) * page};
}

uint64_t cw_measure_memory(uint64_t most) {
    if (!cw_allocator_refresh()) {
        return ask_system().resident;
    }
    uint64_t used = cw_allocator_figure("stats.active") + cw_allocator_figure("stats.metadata");
    if (used <= most && cw_allocator_figure("stats.resident") > most) {
        mallctl("arena.4096.purge", NULL, NULL, NULL, 0); // 4096 is MALLCTL_ARENAS_ALL
    }
    return used;
}

uint64_t cw_default_memory_limit(void) {
    uint64_t most = cw_memory_limit_bytes();
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) {
        uint64_t mapped = ask_system().mapped;
        uint64_t left = space.rlim_cur > mapped ? space.rlim_cur - mapped : 0;
        most = left < most ? left : most;
    }
    return most / 5 * 4;
}
