// libuv 1.44 reads neither the CPU quota nor the memory limit of a nested group.
#include "server/os/cgroup.h"

#include "server/os/files.h"

#include <stdio.h>

enum { LARGEST_FILE = 64 << 20 };

// cgroup v1 spells "no limit" as the largest multiple of the page size.
#define UNLIMITED_MEMORY (UINT64_C(1) << 62)

typedef struct {
    cw_arena arena;
    const char *root;
    cw_cgroup_limits limits;
} search;

// Empty if the file cannot be read.
static char *read_text(search *state, const char *folder, const char *name) {
    const char *path = cw_arena_format(&state->arena, "%s%s/%s", state->root, folder, name);
    cw_writer contents = {0};
    cw_error error;
    bool readable = cw_read_file(path, LARGEST_FILE, &contents, &error);
    char *text = cw_arena_format(&state->arena, "%s", readable ? cw_writer_text(&contents) : "");
    cw_writer_free(&contents);
    return text;
}

// 0 for "max", -1 and an empty file, which all mean no limit.
static uint64_t parse_limit(const char *text, char **rest) {
    long long value = strtoll(text, rest, 10);
    return value > 0 ? (uint64_t)value : 0;
}

static uint64_t read_limit(search *state, const char *folder, const char *name) {
    return parse_limit(read_text(state, folder, name), NULL);
}

static void tighten(uint64_t *limit, uint64_t value) {
    if (value && value < UNLIMITED_MEMORY && (!*limit || value < *limit)) {
        *limit = value;
    }
}

static void tighten_cpus(search *state, uint64_t quota, uint64_t period) {
    if (period) {
        tighten(&state->limits.cpus, (quota + period - 1) / period);
    }
}

// A folder has only the files of its own version and controllers.
static void read_group(search *state, const char *folder) {
    char *period = NULL;
    uint64_t quota = parse_limit(read_text(state, folder, "cpu.max"), &period);
    tighten_cpus(state, quota, parse_limit(period, NULL));
    tighten_cpus(state, read_limit(state, folder, "cpu.cfs_quota_us"),
                 read_limit(state, folder, "cpu.cfs_period_us"));
    tighten(&state->limits.memory_bytes, read_limit(state, folder, "memory.max"));
    tighten(&state->limits.memory_bytes, read_limit(state, folder, "memory.limit_in_bytes"));
}

static bool lists(const char *comma_separated, const char *item) {
    size_t length = strlen(item);
    for (const char *at = comma_separated; (at = strstr(at, item)); at += length) {
        if ((at == comma_separated || at[-1] == ',') && (!at[length] || at[length] == ',')) {
            return true;
        }
    }
    return false;
}

// The process's group in the hierarchy of a v1 controller, or with NULL in that of v2. The lines
// are ID:CONTROLLERS:PATH.
static const char *own_group(search *state, const char *controller) {
    char *lines = read_text(state, "/proc/self", "cgroup");
    for (char *line = NULL; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && (controller ? lists(controllers, controller) : !*controllers)) {
            return line;
        }
    }
    return NULL;
}

// mountinfo writes a space, or the backslash in one of systemd's names, as \040 or \134.
static char *unescape(char *path) {
    char *out = path;
    for (const char *in = path; *in; in++) {
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out++ = (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0'));
            in += 3;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return path;
}

// `top` is the group that is mounted at `mount_point`: in a container, often the container's own.
static void read_hierarchy(search *state, const char *mount_point, const char *top,
                           const char *group) {
    size_t shared = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (!group || strncmp(group, top, shared) != 0 || (group[shared] && group[shared] != '/')) {
        return;
    }
    char *folder = cw_arena_format(&state->arena, "%s%s", mount_point, group + shared);
    read_group(state, folder);
    for (char *slash = NULL; (slash = strrchr(folder + strlen(mount_point), '/'));) {
        *slash = '\0';
        read_group(state, folder);
    }
}

// The line is ID PARENT DEVICE TOP MOUNT_POINT ... - TYPE SOURCE OPTIONS.
static void read_mount(search *state, char *line) {
    char *tail = strstr(line, " - cgroup");
    if (!tail) {
        return;
    }
    *tail = '\0';
    tail += strlen(" - ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    const char *options = tail;
    for (int skipped = 0; skipped < 3; skipped++) {
        strsep(&line, " ");
    }
    char *top = strsep(&line, " ");
    char *mount_point = strsep(&line, " ");
    if (!mount_point || !options) {
        return;
    }
    unescape(top);
    unescape(mount_point);
    if (strcmp(type, "cgroup2") == 0) {
        read_hierarchy(state, mount_point, top, own_group(state, NULL));
    } else if (lists(options, "cpu")) {
        read_hierarchy(state, mount_point, top, own_group(state, "cpu"));
    } else if (lists(options, "memory")) {
        read_hierarchy(state, mount_point, top, own_group(state, "memory"));
    }
}

cw_cgroup_limits cw_cgroup_read_limits(const char *root) {
    search state = {.root = root};
    char *mounts = read_text(&state, "/proc/self", "mountinfo");
    for (char *line = NULL; (line = strsep(&mounts, "\n"));) {
        read_mount(&state, line);
    }
    cw_arena_free(&state.arena);
    return state.limits;
}
