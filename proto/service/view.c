#include "service/view.h"

#include "service/library.h"
#include "service/summary.h"
#include "world/api/costs.h"

#include <assert.h>
#include <string.h>

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void cw_hold_set_sort(cw_hold_set *holds) {
    if (holds->worlds.count < 2) {
        return;
    }
    const char **names = holds->worlds.items;
    qsort((void *)names, holds->worlds.count, sizeof *names, compare_names);
    size_t kept = 1;
    for (size_t i = 1; i < holds->worlds.count; i++) {
        if (strcmp(names[i], names[kept - 1]) != 0) {
            names[kept++] = names[i];
        }
    }
    holds->worlds.count = kept;
}

void cw_hold_set_add_all(cw_hold_set *holds, const cw_service *service, cw_arena *arena) {
    cw_summaries worlds = cw_summaries_open(service->root);
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        CW_PUSH(holds->worlds, cw_arena_text(arena, world->name, strlen(world->name)));
    }
    cw_summaries_close(&worlds);
}

static void promise_memory(const cw_service *service, cw_hosted *world) {
    cw_memory_promise(service->options.memory, &world->promised_memory,
                      cw_world_bytes_to_come(world->world));
}

void cw_service_begin_sharing(cw_service *root) {
    for (size_t i = 0; i < root->worlds.count; i++) {
        root->worlds.items[i]->usage.used_at = cw_service_now(root); // no game could use it before
        cw_summary_publish(root->worlds.items[i]);
        promise_memory(root, root->worlds.items[i]);
    }
    root->has_views = true;
}

void cw_service_end_sharing(cw_service *root) {
    root->has_views = false;
}

cw_service *cw_view_open(cw_service *root) {
    assert(root->root == root && root->has_views);
    cw_service *view = cw_allocate(1, sizeof *view);
    view->options = root->options;
    view->root = root;
    view->started = root->started;
    view->started_date = root->started_date;
    return view;
}

void cw_view_close(cw_service *view) {
    assert(!view->snapshot);
    CW_FREE_VECTOR(view->worlds);
    cw_arena_free(&view->scratch);
    free(view);
}

void cw_view_begin_turn(cw_service *view, const cw_hold_set *holds) {
    cw_service *root = view->root;
    assert(view != root && !view->snapshot && !view->worlds.count);
    pthread_rwlock_rdlock(&root->directory);
    cw_service_swap_library(view, cw_library_retain(root->snapshot));
    for (size_t i = 0; i < holds->worlds.count; i++) {
        cw_hosted *world = cw_service_world(root, holds->worlds.items[i], NULL);
        if (world) {
            CW_PUSH(view->worlds, world);
        }
    }
    pthread_rwlock_unlock(&root->directory);
    view->holds_library = holds->library;
    view->ticket = 0;
}

static void publish_library(cw_service *view) {
    pthread_rwlock_wrlock(&view->root->directory);
    cw_library *last = cw_service_swap_library(view->root, cw_library_retain(view->snapshot));
    pthread_rwlock_unlock(&view->root->directory);
    cw_library_release(last);
}

uint64_t cw_view_publish(cw_service *view) {
    uint64_t ticket = view->ticket;
    if (view == view->root) {
        return ticket;
    }
    for (size_t i = 0; i < view->worlds.count; i++) {
        cw_hosted *world = view->worlds.items[i];
        ticket = world->ticket > ticket ? world->ticket : ticket;
        if (view->worlds_changed) {
            cw_summary_publish_all(world, cw_service_now(view));
            promise_memory(view, world);
        }
    }
    if (view->library_edited) {
        publish_library(view);
    }
    view->worlds_changed = view->library_edited = false;
    return ticket;
}

void cw_view_end_turn(cw_service *view) {
    cw_view_publish(view);
    cw_service_give_up_place(view);
    cw_library_release(cw_service_swap_library(view, NULL));
    view->worlds.count = 0;
}

bool cw_service_has_world(const cw_service *service, const char *name) {
    pthread_rwlock_rdlock(&service->root->directory);
    bool found = cw_service_world(service->root, name, NULL) != NULL;
    pthread_rwlock_unlock(&service->root->directory);
    return found;
}

bool cw_service_take_brain(const cw_service *service, const cw_brain *brain, cw_error *error) {
    const cw_service_host *host = &service->options.host;
    return !host->take_brain || host->take_brain(host->user, brain, error);
}

bool cw_service_take_level(const cw_service *service, const cw_level *level, cw_error *error) {
    const cw_service_host *host = &service->options.host;
    return !host->take_level || host->take_level(host->user, level, error);
}

bool cw_service_reserve(const cw_service *service, size_t bytes, cw_error *error) {
    const cw_service_host *host = &service->options.host;
    return !host->reserve || host->reserve(host->user, bytes, error);
}

void cw_service_upgrade_world(const cw_service *service, cw_hosted *world, const cw_brain *brain,
                              const cw_renames *renames, cw_dropped_list *dropped) {
    const cw_service_host *host = &service->options.host;
    cw_world_upgrade(world->world, brain, renames, dropped);
    if (host->upgrade_world) {
        host->upgrade_world(host->user, world, brain, renames);
    }
}

void cw_service_set_world_level(const cw_service *service, cw_hosted *world,
                                const cw_level *level) {
    const cw_service_host *host = &service->options.host;
    cw_world_set_level(world->world, level);
    if (host->set_world_level) {
        host->set_world_level(host->user, world, level);
    }
}
