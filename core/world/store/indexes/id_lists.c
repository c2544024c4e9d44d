#include "world/api/id_lists.h"

#include "world/api/agents.h"
#include "world/store/indexes/id_lists.h"

#include <assert.h>
#include <string.h>

struct cw_kept_ids {
    cw_kept_ids *next;
    const char *name;
    cw_id *ids;
    cw_handle *agents; // as they were last found
    size_t count;
    cw_arena arena; // holds all of the above
};

static cw_kept_ids **link_to(cw_world *world, const char *name) {
    cw_kept_ids **link = &world->directory.id_lists;
    while (*link && strcmp((*link)->name, name) != 0) {
        link = &(*link)->next;
    }
    return link;
}

static void drop(cw_kept_ids **link) {
    cw_kept_ids *list = *link;
    *link = list->next;
    cw_arena_free(&list->arena);
    free(list);
}

static size_t count_others(const cw_world *world, const char *name) {
    size_t count = 0;
    for (const cw_kept_ids *list = world->directory.id_lists; list; list = list->next) {
        count += !name || strcmp(list->name, name) != 0;
    }
    return count;
}

bool cw_world_id_list_fits(const cw_world *world, const char *name) {
    return count_others(world, name) < CW_MOST_ID_LISTS;
}

void cw_world_put_id_list(cw_world *world, const char *name, const cw_id *ids, size_t count) {
    assert(!count || cw_world_id_list_fits(world, name));
    cw_kept_ids **link = link_to(world, name);
    if (*link) {
        drop(link);
    }
    if (!count) {
        return;
    }
    cw_kept_ids *list = cw_allocate(1, sizeof *list);
    list->next = *link;
    list->name = cw_arena_text(&list->arena, name, strlen(name));
    list->ids = CW_NEW(&list->arena, cw_id, count);
    list->agents = CW_NEW(&list->arena, cw_handle, count);
    list->count = count;
    for (size_t i = 0; i < count; i++) {
        const char *text = ids[i].text;
        list->ids[i] = text ? (cw_id){cw_arena_text(&list->arena, text, strlen(text)), 0} : ids[i];
    }
    *link = list;
}

bool cw_world_find_id_list(cw_world *world, const char *name, cw_id_list *list) {
    cw_kept_ids *kept = *link_to(world, name);
    if (!kept) {
        return false;
    }
    for (size_t i = 0; i < kept->count; i++) {
        if (!cw_slot_of(world, kept->agents[i])) {
            kept->agents[i] = cw_agent_find(world, kept->ids[i]);
        }
    }
    *list = (cw_id_list){kept->ids, kept->agents, kept->count};
    return true;
}

void cw_id_lists_free(cw_world *world) {
    while (world->directory.id_lists) {
        drop(&world->directory.id_lists);
    }
}

static void write_list(cw_codec *codec, const cw_kept_ids *list) {
    cw_code_text(codec, list->name);
    cw_code_count(codec, list->count);
    for (size_t i = 0; i < list->count; i++) {
        cw_code_id(codec, list->ids[i]);
    }
}

static void read_list(cw_codec *codec) {
    const char *name = cw_code_text(codec, NULL);
    size_t count = cw_code_count(codec, 0);
    cw_id *ids = cw_allocate(count + 1, sizeof *ids);
    for (size_t i = 0; i < count; i++) {
        ids[i] = cw_code_id(codec, (cw_id){0});
    }
    if (!codec->failed) {
        cw_world_put_id_list(codec->world, name, ids, count);
    }
    free(ids);
}

void cw_code_id_lists(cw_codec *codec) {
    if (codec->hashing || codec->version < 2) {
        return;
    }
    const cw_world *world = codec->world;
    size_t count = cw_code_number(codec, count_others(world, NULL), CW_MOST_ID_LISTS);
    const cw_kept_ids *list = world->directory.id_lists;
    for (size_t i = 0; i < count; i++) {
        if (codec->reading) {
            read_list(codec);
        } else {
            write_list(codec, list);
            list = list->next;
        }
    }
}
