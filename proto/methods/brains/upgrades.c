#include "methods/brains/upgrades.h"

#include "command/changes.h"
#include "methods/common/lookup.h"
#include "service/summary.h"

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

static bool check_worlds(const cw_call *call, const cw_brain *brain, cw_error *error) {
    const cJSON *worlds = cw_param_of(call, "worlds");
    if (!CW_WITHIN_LIMIT(&call->service->options.limits, worlds, cw_json_count(worlds), "worlds",
                         error)) {
        return cw_fail_within(error, "worlds");
    }
    size_t index = 0;
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, worlds) {
        const cw_hosted *hosted = cw_service_world(call->service, name->valuestring, error);
        if (!hosted || !cw_world_check_brain(hosted->world, brain, error)) {
            error->path[0] = '\0';
            return cw_fail_within(error, "worlds[%zu]", index);
        }
        index++;
    }
    return true;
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

bool cw_check_upgrades(const cw_call *call, const cw_brain *brain, cw_renames *renames,
                       cw_error *error) {
    static const rename_kind facts = {"facts", "fact", cw_has_named_fact};
    static const rename_kind states = {"states", "state", cw_has_named_state};
    const cJSON *json = cw_param_of(call, "renames");
    if (json && !(cw_check_declared_keys(json, cw_renames_fields, error) &&
                  read_renames(call, brain, facts, &renames->facts, error) &&
                  check_distinct(&renames->facts, error) &&
                  read_renames(call, brain, states, &renames->states, error))) {
        return cw_fail_within(error, "renames");
    }
    return check_worlds(call, brain, error);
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

void cw_apply_upgrades(const cw_call *call, const cw_brain *brain, const cw_renames *renames) {
    const cJSON *worlds = cw_param_of(call, "worlds");
    if (!worlds) {
        return;
    }
    cw_put_array(call->result, "dropped");
    const cJSON *name = NULL;
    cJSON_ArrayForEach (name, worlds) {
        cw_hosted *world = cw_service_world(call->service, name->valuestring, NULL);
        cw_dropped_list dropped = {0};
        if (cw_world_brain(world->world, brain->name)) {
            cw_service_upgrade_world(call->service, world, brain, renames, &dropped);
        }
        for (size_t index = 0; index < dropped.count; index++) {
            write_dropped(call->result, name->valuestring, &dropped.items[index]);
            log_dropped(call->service, name->valuestring, brain->name, &dropped.items[index]);
        }
        CW_FREE_VECTOR(dropped);
    }
    cw_write_end_array(call->result);
}

void cw_renames_free(cw_renames *renames) {
    cw_names_free(&renames->facts.old_names);
    cw_names_free(&renames->states.old_names);
}
