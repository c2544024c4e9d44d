#include "core/world/fixture.h"
#include "world/api/inspect.h"
#include "world/api/perception.h"
#include "world/api/save.h"
#include "world/store/claims.h"
#include "world/store/world_state.h"
#include "json/writer.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void collect(void *writer, const void *bytes, size_t size) {
    cw_write_bytes(writer, bytes, size);
}

// Every save here holds the one brain.
static const cw_brain *compile(void *brain, const char *source, cw_error *error) {
    (void)source;
    (void)error;
    return cw_brain_retain(brain);
}

static cw_world *load(const cw_world *original, const void *bytes, size_t size, cw_error *error) {
    cw_brain_compiler compiler = {(void *)cw_world_brain_at(original, 0, NULL), compile, NULL, NULL,
                                  NULL};
    return cw_world_load(bytes, size, compiler, &(cw_world_options){.epoch = 9}, error);
}

static cw_world *copy_of(const cw_world *world) {
    cw_writer stream = {0};
    cw_error error = {0};
    cw_world_save(world, (cw_sink){&stream, collect});
    cw_world *copy = load(world, stream.bytes, stream.length, &error);
    cr_assert(copy, "%s", error.message);
    cw_writer_free(&stream);
    return copy;
}

static cw_world *searching_world(void) {
    cw_world *world = busy_world(4);
    while (!cw_world_get_stats(world).searches_long) {
        cr_assert_lt(cw_world_tick(world), 100);
        cw_world_step(world, NULL);
    }
    return world;
}

static void check_same_tick(const cw_world *world, const cw_world *copy) {
    size_t count = 0;
    size_t copied = 0;
    const cw_event *const *events = cw_world_events(world, &count);
    const cw_event *const *copies = cw_world_events(copy, &copied);
    cr_assert_eq(count, copied);
    for (size_t index = 0; index < count; index++) {
        cr_assert_eq(events[index]->kind, copies[index]->kind);
        cr_assert_eq(events[index]->agent.number, copies[index]->agent.number);
        cr_assert_str_eq(events[index]->name, copies[index]->name);
    }
    cr_assert_eq(cw_world_hash(world), cw_world_hash(copy), "tick %d", (int)cw_world_tick(world));
}

Test(save, a_world_reloaded_at_every_tick_keeps_the_course) {
    cw_world *world = busy_world(12);
    cw_world *copy = copy_of(world);
    int mid_search = 0;
    int mid_action = 0;
    for (int tick = 0; tick < 200; tick++) {
        cw_world_step(world, NULL);
        cw_world_step(copy, NULL);
        check_same_tick(world, copy);
        cr_assert_null(cw_world_validate(copy));
        uint64_t cursor = 0;
        mid_action += cw_agent_action(world, cw_agents_next(world, &cursor)) != CW_NONE;
        mid_search += cw_world_get_stats(world).searches_long > 0;
        cw_world *next = copy_of(copy);
        cw_world_destroy(copy);
        copy = next;
    }
    cw_world_counters total = cw_world_get_stats(world).total;
    cr_assert(mid_search && mid_action && total.plans[CW_PLAN_FOUND] &&
              total.actions_ended[CW_TIMEOUT]);
    cw_world_destroy(copy);
    cw_world_destroy(world);
}

#ifndef __SANITIZE_ADDRESS__ // whose heap lies elsewhere
static void count_bytes(void *total, const void *bytes, size_t size) {
    (void)bytes;
    *(size_t *)total += size;
}

// Makes the whole mapping that holds the address read-only.
static bool protect_mapping_of(char *address) {
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    while (maps && fgets(line, sizeof line, maps)) {
        char *dash = NULL;
        uintptr_t start = strtoull(line, &dash, 16);
        uintptr_t end = strtoull(dash + 1, NULL, 16);
        if (start <= (uintptr_t)address && (uintptr_t)address < end) {
            return mprotect(address - ((uintptr_t)address - start), end - start, PROT_READ) == 0;
        }
    }
    return false;
}

// With the heap read-only, a save that wrote to the world would fault. It runs in a process of its
// own, since Criterion's threads use the heap too.
Test(save, writes_nothing_to_the_world) {
    mallopt(M_MMAP_MAX, 0);
    cw_world *world = searching_world();
    cw_handle gone = cw_agents_next(world, &(uint64_t){0});
    cw_agents_remove(world, &gone, 1); // which leaves a free slot and a pending event
    pid_t child = fork();
    if (child == 0) {
        size_t total = 0;
        bool protected = protect_mapping_of((char *)world);
        cw_world_save(world, (cw_sink){&total, count_bytes});
        _exit(protected && total > 0 ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    cr_assert_eq(status, 0);
    cw_world_destroy(world);
}
#endif

static bool loads(const cw_world *world) {
    cw_writer stream = {0};
    cw_error error = {0};
    cw_world_save(world, (cw_sink){&stream, collect});
    cw_world *copy = load(world, stream.bytes, stream.length, &error);
    cw_writer_free(&stream);
    if (copy) {
        cw_world_destroy(copy);
    }
    return copy != NULL;
}

// All ones is no number, index or set of actions. Only the word of gates and the one that holds two
// other agents' ints may hold anything.
Test(save, a_search_input_that_no_agent_could_have_given_is_refused) {
    cw_world *world = searching_world();
    const cw_long_search *job = &world->searches.long_running.items[0];
    size_t words = cw_domain_input_words(job->domain);
    size_t accepted = 0;
    for (size_t word = 0; word < words; word++) {
        uint64_t sound = job->input[word];
        job->input[word] = UINT64_MAX;
        accepted += loads(world);
        job->input[word] = sound;
    }
    cr_assert_eq(accepted, 2, "%zu of %zu", accepted, words);
    cr_assert(loads(world));
    cw_world_destroy(world);
}

Test(save, a_claim_that_its_holder_does_not_need_is_refused) {
    cw_world *world = busy_world(4);
    uint64_t cursor = 0;
    cw_handle holder = cw_agents_next(world, &cursor);
    cw_claim_take(world, holder, cw_agents_next(world, &cursor), CW_NEEDS_A_SLOT);
    cr_assert_not(loads(world));
    cw_claims_review(world, holder);
    cr_assert(loads(world));
    cw_world_destroy(world);
}

static bool anyone_remembers(const cw_world *world) {
    cw_percept percept;
    uint64_t cursor = 0;
    for (cw_handle agent = 0; (agent = cw_agents_next(world, &cursor));) {
        if (cw_agent_next_percept(world, agent, &(uint32_t){0}, &percept)) {
            return true;
        }
    }
    return false;
}

Test(save, every_truncation_is_refused_and_no_changed_byte_crashes) {
    cw_world *world = searching_world();
    cr_assert(anyone_remembers(world));
    cw_writer stream = {0};
    cw_world_save(world, (cw_sink){&stream, collect});
    size_t source = strlen(cw_world_brain_at(world, 0, NULL)->source);
    const char *brain = memchr(stream.bytes, '{', stream.length);
    size_t accepted = 0;
    for (size_t at = (size_t)(brain - stream.bytes) + source; at < stream.length; at++) {
        cw_error error = {0};
        cr_assert_null(load(world, stream.bytes, at, &error));
        cr_assert(strstr(error.message, "corrupt"), "%s", error.message);
        unsigned char *byte = (unsigned char *)&stream.bytes[at];
        *byte ^= 1U << at % 7;
        cw_world *changed = load(world, stream.bytes, stream.length, &error);
        *byte ^= 1U << at % 7;
        if (changed) {
            accepted++;
            cw_world_step(changed, NULL);
            cw_world_step(changed, NULL);
            cw_world_destroy(changed);
        }
    }
    cr_assert_gt(accepted, 0);
    cw_writer_free(&stream);
    cw_world_destroy(world);
}

Test(save, a_copy_gives_the_stream_of_its_moment_after_the_world_has_gone) {
    enum { COPIES = 40 };
    cw_world *world = busy_world(70);
    cw_world_copy *to_save[COPIES];
    cw_world_copy *to_hash[COPIES];
    cw_writer streams[COPIES] = {0};
    uint64_t hashes[COPIES];
    for (int index = 0; index < COPIES; index++) {
        char name[24];
        snprintf(name, sizeof name, "agent %d", index);
        cw_handle named = spawn(world, &(cw_id){.text = name});
        cw_world_step(world, NULL);
        to_save[index] = cw_world_copy_take(world, CW_COPY_TO_SAVE, NULL);
        to_hash[index] = cw_world_copy_take(world, CW_COPY_TO_HASH, NULL);
        cw_world_save(world, (cw_sink){&streams[index], collect});
        hashes[index] = cw_world_hash(world);
        cw_agents_remove(world, &named, index % 2);
    }
    cw_world_destroy(world);
    for (int index = 0; index < COPIES; index++) {
        cw_writer stream = {0};
        cw_world_copy_save(to_save[index], (cw_sink){&stream, collect});
        cr_assert_eq(stream.length, streams[index].length);
        cr_assert_arr_eq(stream.bytes, streams[index].bytes, stream.length);
        cr_assert_eq(cw_world_copy_hash(to_hash[index]), hashes[index]);
        cw_world_copy_free(to_save[index]);
        cw_world_copy_free(to_hash[index]);
        cw_writer_free(&stream);
        cw_writer_free(&streams[index]);
    }
}
