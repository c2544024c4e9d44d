// A scenario runs the same commands as requests do, so its keys mean exactly what theirs do.
#include "scenario/scenario.h"

#include "command/create_world.h"
#include "command/names.h"
#include "command/spawn.h"
#include "command/world_facts.h"
#include "scenario/forward_ids.h"
#include "scenario/references.h"
#include "scenario/timeline_reader.h"
#include "service/levels.h"
#include "service/library.h"
#include "json/tree.h"

#include <stdio.h>

// A library entry as it was before the scenario; `brain` is NULL if there was none.
typedef struct {
    const char *name;
    cw_library_entry entry;
} displaced_brain;

typedef struct {
    cw_service *service;
    const cJSON *json;
    const cw_scenario_options *options;
    cw_scenario_reporter *report; // with it, the start goes on past what errors it can
    cw_error *error;
    bool failed;
    cw_hosted *world;
    const cw_level *level; // joins the library once the start has succeeded
    CW_VECTOR(displaced_brain) displaced;
    size_t item; // the index that for_each_item is at
    cw_missing missing;
    cw_forward_ids forward;
    cw_arena arena;
} starter;

const cw_rpc_param cw_scenario_keys[] = {
    {"$schema", CW_IS_TEXT, "The JSON Schema that an editor checks it against."},
    {"format", CW_IS_INTEGER, "The version of the scenario format.", .fallback = "1"},
    CW_DESCRIPTION_KEY,
    CW_WORLD_CREATE_PARAMS,
    {"brains", CW_IS_ARRAY, "Brain files, relative to this one, which join the library.",
     .items = CW_IS_TEXT},
    {"spawn", CW_IS_ARRAY, "The agents that the world starts with.", .items = CW_IS_OBJECT,
     .fields = cw_spawn_keys},
    {"timeline", CW_IS_ARRAY,
     "What happens later, at set times or at a rate, and what a test expects.",
     .items = CW_IS_OBJECT, .fields = cw_timeline_keys},
    {0},
};

bool cw_is_scenario(const cJSON *json) {
    if (cw_json_member(json, "name")) {
        return false;
    }
    static const char *const signs[] = {"brains", "spawn",     "timeline", "world",
                                        "seed",   "tick_rate", "clock"};
    for (size_t index = 0; index < CW_COUNT_OF(signs); index++) {
        if (cw_json_member(json, signs[index])) {
            return true;
        }
    }
    return false;
}

// Notes the error, and returns whether to go on.
static bool note_error(starter *start) {
    start->failed = true;
    if (start->report) {
        start->report(start->options->user, start->error);
    }
    return start->report != NULL;
}

static const cw_rpc_param world_params[] = {CW_WORLD_CREATE_PARAMS, {0}};

static cJSON *copy_world_params(starter *start) {
    cJSON *params = cw_json_new(&start->arena, cJSON_Object);
    for (const cw_rpc_param *param = world_params; param->name; param++) {
        const cJSON *member = cw_json_member(start->json, param->name);
        if (member) {
            cw_json_insert(params, NULL, param->name, cw_json_copy(&start->arena, member));
        }
    }
    return params;
}

static void replace_member(cJSON *object, const char *key, cJSON *value) {
    for (cJSON *member = object->child; member; member = member->next) {
        if (strcmp(member->string, key) == 0) {
            cw_json_detach(object, member);
            break;
        }
    }
    cw_json_insert(object, NULL, key, value);
}

static bool check_shape(starter *start) {
    const cJSON *json = start->json;
    const cJSON *list = NULL;
    const char *text = NULL;
    int64_t format = CW_SCENARIO_FORMAT;
    cw_error *error = start->error;
    if (!cw_json_expect_object(json, error) ||
        !cw_json_get_integer(json, "format", 1, INT32_MAX, &format, error)) {
        return false;
    }
    if (format > CW_SCENARIO_FORMAT) {
        cw_fail(error, CW_INVALID, "the scenario is of a newer format, %d; this release reads %d",
                (int)format, CW_SCENARIO_FORMAT);
        return cw_fail_within(error, "format");
    }
    return cw_check_declared_keys(json, cw_scenario_keys, error) &&
           cw_json_get_text(json, "$schema", &text, error) &&
           cw_json_get_text(json, "description", &text, error) &&
           cw_json_get_array(json, "brains", &list, error) &&
           cw_json_get_array(json, "spawn", &list, error) &&
           cw_json_get_array(json, "timeline", &list, error);
}

static bool add_to_library(starter *start, const cw_brain *brain) {
    cw_service *service = start->service;
    const cw_limits *limits = &service->options.limits;
    const cw_library_entry *old = cw_service_brain(service, brain->name, NULL);
    if (old && strcmp(old->brain->source, brain->source) == 0) {
        return true;
    }
    for (size_t index = 0; index < start->displaced.count; index++) {
        if (strcmp(start->displaced.items[index].name, brain->name) == 0) {
            return cw_fail(start->error, CW_EXISTS, "two of the brains are named '%s'",
                           brain->name);
        }
    }
    if (!CW_WITHIN_LIMIT(limits, brains, service->library.count + !old, "brains", start->error)) {
        return false;
    }
    displaced_brain before = {.name =
                                  cw_arena_text(&start->arena, brain->name, strlen(brain->name))};
    if (old) {
        before.entry = (cw_library_entry){
            .brain = cw_brain_retain(old->brain),
            .version = old->version,
            .definition = cw_arena_text(&start->arena, old->definition, strlen(old->definition)),
        };
    }
    CW_PUSH(start->displaced, before);
    cw_service_put_brain(service, brain, brain->source, 0);
    return true;
}

static bool load_brain(starter *start, const cJSON *item) {
    const char *path = NULL;
    if (!cw_json_as_text(item, &path, start->error)) {
        return false;
    }
    const cw_brain *brain = start->options->load_brain(start->options->user, path, start->error);
    if (!brain) {
        return cw_fail(start->error, start->error->code, "%s", start->error->message);
    }
    bool added = add_to_library(start, brain);
    cw_brain_release(brain);
    return added;
}

static bool load_level(starter *start) {
    const char *path = cJSON_GetStringValue(cw_json_member(start->json, "level"));
    if (!path) {
        return true;
    }
    const cw_level *level = start->options->load_level(start->options->user, path, start->error);
    start->level = level ? cw_service_share_level(start->service, level) : NULL;
    if (level && cw_service_check_level(start->service, start->level->name, start->error)) {
        return true;
    }
    start->error->path[0] = '\0';
    return cw_fail_within(start->error, "level");
}

static bool create_world(starter *start) {
    cJSON *params = copy_world_params(start);
    const uint64_t *seed = start->options->seed;
    if (seed) {
        replace_member(params, "seed", cw_json_new_number(&start->arena, (double)(int64_t)*seed));
    }
    if (cw_check_params(world_params, params, start->error) && load_level(start)) {
        start->world =
            cw_create_world(start->service, params, start->level, &start->arena, start->error);
    }
    return start->world != NULL;
}

static cw_command_context context_of(starter *start) {
    return (cw_command_context){start->service, start->world->world, &start->arena,
                                &start->missing};
}

static bool spawn(starter *start, const cJSON *item) {
    cw_spawn_command command;
    if (!cw_check_declared_keys(item, cw_spawn_keys, start->error) ||
        !cw_check_declared_types(item, cw_spawn_params, start->error) ||
        !cw_spawn_read(context_of(start), item, &command, start->error)) {
        return false;
    }
    cw_handle *agents = cw_spawn_apply(context_of(start), &command);
    if (start->missing.first) {
        char place[64];
        (void)snprintf(place, sizeof place, "spawn[%zu].facts", start->item);
        cw_forward_facts(&start->forward, context_of(start),
                         cw_holders_json(context_of(start), agents, command.count), place);
    }
    free(agents);
    return true;
}

// Returns whether to go on.
static bool for_each_item(starter *start, const char *key, bool (*take)(starter *, const cJSON *)) {
    const cJSON *list = cw_json_member(start->json, key);
    start->item = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        if (!take(start, item)) {
            cw_fail_within(start->error, "%s[%zu]", key, start->item);
            if (!note_error(start)) {
                return false;
            }
        }
        start->item++;
    }
    return true;
}

static bool opens_door(const cw_level *level, const char *fact) {
    for (uint32_t door = 0; level && door < level->door_count; door++) {
        if (strcmp(level->doors[door].open_when, fact) == 0) {
            return true;
        }
    }
    return false;
}

// Now that the brains and agents are there, a fact's name can be checked and its agent found.
static bool settle_facts(starter *start) {
    const cJSON *facts = cw_json_member(start->json, "facts");
    if (!cJSON_IsObject(facts)) {
        return true;
    }
    const cw_service *service = start->service;
    const cJSON *fact = NULL;
    cJSON_ArrayForEach (fact, facts) {
        cw_nearest nearest = {.wanted = fact->string};
        bool declared = service->library.count == 0 || opens_door(start->level, fact->string);
        for (size_t index = 0; !declared && index < service->library.count; index++) {
            const cw_brain *brain = service->library.items[index].brain;
            const cw_names *names = &brain->world_fact_names;
            declared = cw_names_find(names, fact->string) != CW_NONE ||
                       cw_collection_find(brain, true, fact->string);
            for (size_t name = 0; !declared && name < names->count; name++) {
                cw_offer_fact(&nearest, &brain->world_facts[name]);
            }
        }
        if (!declared) {
            cw_fail_unknown(start->error, CW_INVALID, "world fact", fact->string, nearest.best);
            return cw_fail_within(start->error, "facts.%s", fact->string);
        }
    }
    cw_fields fields = {0};
    if (!cw_world_facts_read(context_of(start), facts, &fields, start->error)) {
        return false;
    }
    cw_world_facts_apply(start->world->world, fields);
    cw_forward_facts(&start->forward, context_of(start), NULL, "facts");
    return true;
}

static void note_entry_ids(starter *start, const cw_timeline_entry *entry, size_t index) {
    bool spawns = entry->kind == CW_TIMELINE_SPAWN;
    char place[64];
    (void)snprintf(place, sizeof place, "timeline[%zu].%s.%s", index, entry->body->string,
                   entry->kind == CW_TIMELINE_SEND ? "data" : "facts");
    if (spawns && entry->ids) {
        cw_forward_facts(&start->forward, context_of(start), entry->ids, place);
    } else {
        cw_forward_values(&start->forward, context_of(start), place);
    }
}

static bool note_unknown_id(void *user, const cw_error *error) {
    starter *start = user;
    *start->error = *error;
    return note_error(start);
}

// Returns whether to go on.
static bool prepare_entries(starter *start, cw_preparation stage) {
    const cw_timeline *timeline = start->world->timeline;
    for (size_t index = 0; index < timeline->count; index++) {
        const cw_timeline_entry *entry = &timeline->entries[index];
        if (cw_entry_preparation(entry) == stage &&
            !cw_timeline_prepare(context_of(start), entry, start->error)) {
            cw_fail_within(start->error, "timeline[%zu].%s", index, entry->body->string);
            if (!note_error(start)) {
                return false;
            }
        }
        note_entry_ids(start, entry, index);
    }
    return true;
}

// Returns whether to go on.
static bool set_timeline(starter *start) {
    const cJSON *list = cw_json_member(start->json, "timeline");
    if (!cw_json_count(list)) {
        return true;
    }
    double tick_rate = cw_world_get_settings(start->world->world)->tick_rate;
    cw_timeline_attach(start->world, cw_timeline_read(list, tick_rate, start->error));
    if (!start->world->timeline) {
        cw_fail_within(start->error, "timeline");
        return note_error(start);
    }
    // After a faulty spawn, the others would only miss its brain and tags.
    return prepare_entries(start, CW_PREPARE_SPAWNS) &&
           (start->failed ||
            (prepare_entries(start, CW_PREPARE_SETS) && prepare_entries(start, CW_PREPARE_OTHERS)));
}

static void play(starter *start) {
    if (!check_shape(start)) {
        note_error(start);
        return;
    }
    if (!for_each_item(start, "brains", load_brain)) {
        return;
    }
    bool have_brains = !start->failed; // or else spawns would only repeat their errors
    if (!create_world(start) || (have_brains && for_each_item(start, "spawn", spawn) &&
                                 set_timeline(start) && !settle_facts(start))) {
        note_error(start);
    }
    if (!start->failed) { // or else the agents of a faulty spawn would seem never to come
        cw_forward_ids_settle(&start->forward, context_of(start), start->world->timeline,
                              note_unknown_id, start);
    }
}

static void keep_level(starter *start) {
    const cw_level_entry *old = cw_service_level(start->service, start->level->name, NULL);
    if (!start->failed && (!old || old->level != start->level)) {
        cw_service_put_level(start->service, start->level, 0);
    }
    cw_level_release(start->level);
}

static void finish(starter *start) {
    if (start->level) {
        keep_level(start);
    }
    if (start->failed && start->world) {
        cw_service_remove_world(start->service, start->world);
        start->world = NULL;
    }
    for (size_t index = 0; index < start->displaced.count; index++) {
        const displaced_brain *before = &start->displaced.items[index];
        const cw_library_entry *entry = &before->entry;
        if (start->failed && entry->brain) {
            uint64_t added = cw_service_brain(start->service, before->name, NULL)->version;
            cw_service_put_brain(start->service, entry->brain, entry->definition, entry->version);
            cw_service_drop_version(start->service, before->name, added);
        } else if (start->failed) {
            cw_service_remove_brain(start->service, before->name);
        }
        if (entry->brain) {
            cw_brain_release(entry->brain);
        }
    }
    CW_FREE_VECTOR(start->displaced);
    CW_FREE_VECTOR(start->forward);
    cw_arena_free(&start->arena);
}

cw_hosted *cw_scenario_start(cw_service *service, const cJSON *scenario,
                             const cw_scenario_options *options, cw_error *error) {
    starter start = {.service = service, .json = scenario, .options = options, .error = error};
    play(&start);
    finish(&start);
    return start.world;
}

bool cw_scenario_check(const cJSON *scenario, const cw_limits *limits,
                       const cw_scenario_options *options, cw_scenario_reporter *report) {
    cw_error error;
    starter start = {
        .service = cw_service_create(&(cw_service_options){.limits = *limits}),
        .json = scenario,
        .options = options,
        .report = report,
        .error = &error,
    };
    play(&start);
    finish(&start);
    cw_service_destroy(start.service);
    return !start.failed;
}
