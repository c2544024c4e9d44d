#include "methods/brains/upgrades.h"

#include "command/changes.h"
#include "command/world_facts.h"
#include "methods/common/lookup.h"
#include "service/fleet.h"
#include "service/library.h"
#include "service/summary.h"
#include "world/api/costs.h"

// In the order of cw_dropped_kind.
static const char *const dropped_kinds[] = {"fact",  "world_fact", "pair_fact",
                                            "sense", "state",      NULL};

const cw_rpc_param cw_renames_fields[] = {
    {"facts", CW_IS_OBJECT,
     "`{old: new}`, for own, pair and world facts. `world.NAME` is only a world fact."},
    {"states", CW_IS_OBJECT, "`{old: new}`, in every machine. `MACHINE.NAME` is only that one's."},
    {0},
};

const cw_rpc_param cw_dropped_fields[] = {
    {"world", CW_IS_TEXT, "Where it was dropped.", .required = true},
    {"kind", CW_IS_TEXT, "What it was.", .required = true, .choices = dropped_kinds},
    {"name", CW_IS_TEXT, "Its name in the old version.", .required = true},
    {"machine", CW_IS_TEXT, "The machine of a state."},
    {"agents", CW_IS_INTEGER, "How many lost it, unless it is a world fact."},
    {0},
};

static bool choose_world(const cw_call *call, cw_upgrades *upgrades, cw_hosted *hosted, bool named,
                         cw_error *error) {
    const cw_world *world = hosted->world;
    const cw_brain *held = cw_world_brain(world, upgrades->brain->name);
    const cw_renames *renames = &upgrades->renames;
    bool moves_values = renames->facts.old_names.count || renames->states.old_names.count;
    bool chosen = held ? moves_values || !cw_brains_equal(held, upgrades->brain)
                       : named && upgrades->introduces;
    for (size_t index = 0; chosen && named && index < upgrades->worlds.count; index++) {
        chosen = upgrades->worlds.items[index] != hosted;
    }
    if ((named || chosen) && !cw_world_check_brain(world, upgrades->brain, error)) {
        return false;
    }
    if (chosen) {
        CW_PUSH(upgrades->worlds, hosted);
    }
    return held || !chosen ||
           CW_WITHIN_LIMIT(&call->service->options.limits, brains, cw_world_brain_count(world) + 1,
                           "brains in the world", error);
}

static bool choose_all(const cw_call *call, cw_upgrades *upgrades, cw_error *error) {
    const cw_service *service = call->service;
    for (size_t index = 0; index < service->worlds.count; index++) {
        cw_hosted *hosted = service->worlds.items[index];
        if (cw_grant_allows_world(cw_service_grant(service), hosted->name) &&
            !choose_world(call, upgrades, hosted, false, error)) {
            cw_fail(error, error->code, "world '%s': %s", hosted->name, error->message);
            error->path[0] = '\0';
            return cw_fail_within(error, "worlds");
        }
    }
    return true;
}

static bool choose_worlds(const cw_call *call, cw_upgrades *upgrades, cw_error *error) {
    const cJSON *worlds = cw_param_of(call, "worlds");
    if (cJSON_IsString(worlds)) {
        return choose_all(call, upgrades, error);
    }
    if (!CW_WITHIN_LIMIT(&call->service->options.limits, worlds, cw_json_count(worlds), "worlds",
                         error)) {
        return cw_fail_within(error, "worlds");
    }
    size_t index = 0;
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, worlds) {
        cw_hosted *hosted = cw_service_world(call->service, name->valuestring, error);
        if (hosted ? !choose_world(call, upgrades, hosted, true, error)
                   : !upgrades->skips_missing) {
            error->path[0] = '\0';
            return cw_fail_within(error, "worlds[%zu]", index);
        }
        index++;
    }
    return true;
}

static size_t agents_of(const cw_world *world, const cw_brain *brain) {
    size_t agents = 0;
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        if (cw_world_brain_at(world, index, &agents) == brain) {
            return agents;
        }
    }
    return 0;
}

// One world at a time has its agents in both versions. A version that is larger stays so in all.
static bool reserve_memory(const cw_call *call, const cw_upgrades *upgrades, cw_error *error) {
    uint64_t growth = 0;
    uint64_t largest = 0;
    for (size_t index = 0; index < upgrades->worlds.count; index++) {
        const cw_world *world = upgrades->worlds.items[index]->world;
        const cw_brain *held = cw_world_brain(world, upgrades->brain->name);
        size_t agents = agents_of(world, held);
        uint64_t after = cw_world_bytes_of_rows(world, upgrades->brain, agents);
        uint64_t before = held ? cw_world_bytes_of_rows(world, held, agents) : 0;
        growth += after > before ? after - before : 0;
        largest = before > largest ? before : largest;
    }
    return cw_service_reserve_memory(call->service, growth ? CW_MEMORY_LASTING : CW_MEMORY_BRIEF,
                                     growth + largest, "this upgrade", error);
}

typedef struct {
    const char *key, *noun;
    bool (*has)(const cw_brain *brain, const char *name, cw_nearest *nearest);
} rename_kind;

// In the library, or in any world.
static bool check_old_name(const cw_service *service, const char *brain, rename_kind kind,
                           const char *name, cw_error *error) {
    const cw_library_entry *entry = cw_service_brain(service, brain, NULL);
    cw_nearest nearest = {.wanted = name};
    bool found = entry && kind.has(entry->brain, name, &nearest);
    cw_library_entries others = cw_library_others(service->snapshot, brain);
    for (size_t index = 0; !found && index < others.count; index++) {
        found = kind.has(others.items[index].brain, name, &nearest);
    }
    CW_VECTOR(const cw_brain *) versions = {0};
    cw_summaries worlds = cw_summaries_open(service);
    for (const cw_world_summary *world = NULL; !found && (world = cw_summaries_next(&worlds));) {
        const cw_brain *held = cw_summary_brain(world, brain);
        if (held) {
            CW_PUSH(versions, cw_brain_retain(held)); // the nearest name points into it
            found = kind.has(held, name, &nearest);
        }
    }
    cw_summaries_close(&worlds);
    if (!found) {
        cw_fail_unknown(error, CW_INVALID, kind.noun, name, nearest.best);
        cw_fail(error, CW_INVALID, "in the old version: %s", error->message);
    }
    for (size_t index = 0; index < versions.count; index++) {
        cw_brain_release(versions.items[index]);
    }
    CW_FREE_VECTOR(versions);
    return found;
}

static bool check_rename(const cw_call *call, const cw_brain *brain, rename_kind kind,
                         const cJSON *member, cw_error *error) {
    cw_nearest new_name = {0};
    if (!cw_json_as_text(member, &new_name.wanted, error)) {
        return false;
    }
    if (!check_old_name(call->service, brain->name, kind, member->string, error)) {
        return false;
    }
    if (!kind.has(brain, new_name.wanted, &new_name)) {
        cw_fail_unknown(error, CW_INVALID, kind.noun, new_name.wanted, new_name.best);
        return cw_fail(error, CW_INVALID, "in the new version: %s", error->message);
    }
    return true;
}

static bool read_renames(const cw_call *call, const cw_brain *brain, rename_kind kind,
                         cw_rename_list *list, cw_error *error) {
    const cJSON *json = cw_optional_member(cw_param_of(call, "renames"), kind.key);
    if (json && !cw_json_expect_object(json, error)) {
        return cw_fail_within(error, "%s", kind.key);
    }
    list->new_names = CW_NEW(call->arena, const char *, cw_json_count(json));
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, json) {
        if (!check_rename(call, brain, kind, member, error)) {
            return cw_fail_within(error, "%s.%s", kind.key, member->string);
        }
        list->new_names[cw_names_add(&list->old_names, member->string)] = member->valuestring;
    }
    return true;
}

// Several states may become one, but a fact can keep only one value.
static bool check_distinct(const cw_rename_list *facts, cw_error *error) {
    cw_names seen = {0};
    size_t index = 0;
    while (index < facts->old_names.count &&
           cw_names_add(&seen, facts->new_names[index]) == index) {
        index++;
    }
    cw_names_free(&seen);
    if (index == facts->old_names.count) {
        return true;
    }
    cw_fail(error, CW_INVALID, "two facts cannot both become '%s'", facts->new_names[index]);
    return cw_fail_within(error, "facts.%s", facts->old_names.items[index]);
}

bool cw_check_upgrades(const cw_call *call, cw_upgrades *upgrades, cw_error *error) {
    const cw_brain *brain = upgrades->brain;
    cw_renames *renames = &upgrades->renames;
    static const rename_kind facts = {"facts", "fact", cw_has_named_fact};
    static const rename_kind states = {"states", "state", cw_has_named_state};
    const cJSON *json = cw_param_of(call, "renames");
    if (json && !(cw_check_declared_keys(json, cw_renames_fields, error) &&
                  read_renames(call, brain, facts, &renames->facts, error) &&
                  check_distinct(&renames->facts, error) &&
                  read_renames(call, brain, states, &renames->states, error))) {
        return cw_fail_within(error, "renames");
    }
    return choose_worlds(call, upgrades, error) && reserve_memory(call, upgrades, error);
}

static void write_dropped(cw_writer *writer, const char *world, const cw_dropped *loss) {
    cw_write_begin_object(writer);
    cw_put_text(writer, "world", world);
    cw_put_text(writer, "kind", dropped_kinds[loss->kind]);
    cw_put_text(writer, "name", loss->name);
    if (loss->machine) {
        cw_put_text(writer, "machine", loss->machine);
    }
    if (loss->agents) {
        cw_put_integer(writer, "agents", (int64_t)loss->agents);
    }
    cw_write_end_object(writer);
}

static void log_dropped(const cw_service *service, const char *world, const char *brain,
                        const cw_dropped *loss) {
    cw_writer what = {0};
    cw_write_format(&what, "%s '%s'", dropped_kinds[loss->kind], loss->name);
    if (loss->machine) {
        cw_write_format(&what, " of machine '%s'", loss->machine);
    }
    if (loss->agents) {
        cw_write_format(&what, " from %zu agent%s", loss->agents, loss->agents == 1 ? "" : "s");
    }
    cw_service_log(service, CW_LOG_WARN, "world '%s': the upgrade of brain '%s' dropped the %s",
                   world, brain, cw_writer_text(&what));
    cw_writer_free(&what);
}

void cw_apply_upgrades(cw_call *call, const cw_upgrades *upgrades) {
    const cw_brain *brain = upgrades->brain;
    if (!cw_param_of(call, "worlds")) {
        return;
    }
    cw_put_array(call->result, "dropped");
    for (size_t number = 0; number < upgrades->worlds.count; number++) {
        cw_hosted *world = upgrades->worlds.items[number];
        cw_command_context context = {call->service, world->world, call->arena};
        const cJSON *references = cw_world_references_for(context, brain);
        cw_dropped_list dropped = {0};
        cw_service_upgrade_world(call->service, world, brain, &upgrades->renames, &dropped);
        cw_world_references_resolve(context, references);
        for (size_t index = 0; index < dropped.count; index++) {
            write_dropped(call->result, world->name, &dropped.items[index]);
            log_dropped(call->service, world->name, brain->name, &dropped.items[index]);
        }
        CW_FREE_VECTOR(dropped);
    }
    cw_write_end_array(call->result);
    const cw_fleet *fleet = call->service->options.fleet;
    if (fleet && cJSON_IsString(cw_param_of(call, "worlds"))) {
        cw_put_array(call->result, "other_nodes");
        fleet->write_other_nodes(fleet->user, call->result);
        cw_write_end_array(call->result);
    }
}

void cw_upgrades_free(cw_upgrades *upgrades) {
    cw_names_free(&upgrades->renames.facts.old_names);
    cw_names_free(&upgrades->renames.states.old_names);
    CW_FREE_VECTOR(upgrades->worlds);
}
