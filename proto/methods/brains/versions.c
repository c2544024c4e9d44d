#include "methods/brains/versions.h"

#include "methods/common/lookup.h"
#include "service/library.h"
#include "service/summary.h"

#include <inttypes.h>

const cw_rpc_param cw_version_fields[] = {
    {"version", CW_IS_INTEGER, "Its number.", .required = true},
    {"worlds", CW_IS_ARRAY, "Those that run it.", .required = true, .items = CW_IS_TEXT},
    {0},
};

typedef struct {
    char *world;
    const cw_brain *brain;
    uint64_t version; // 0 if the library does not have it
} holder;

typedef CW_VECTOR(holder) holder_list;

// Texts are compared once the summaries are closed. Neighbours mostly share a brain.
static holder_list list_holders(const cw_service *service, const char *name,
                                const cw_grant *grant) {
    holder_list holders = {0};
    cw_summaries worlds = cw_summaries_open(service);
    worlds.grant = grant;
    for (const cw_world_summary *world = NULL; (world = cw_summaries_next(&worlds));) {
        const cw_brain *held = cw_summary_brain(world, name);
        if (held) {
            CW_PUSH(holders, (holder){cw_copy_text(world->name), cw_brain_retain(held)});
        }
    }
    cw_summaries_close(&worlds);
    for (size_t index = 0; index < holders.count; index++) {
        holder *next = &holders.items[index];
        if (index && next[-1].brain == next->brain) {
            next->version = next[-1].version;
            continue;
        }
        const cw_library_entry *entry = cw_library_identify(service->snapshot, next->brain);
        next->version = entry ? entry->version : 0;
    }
    return holders;
}

static void free_holders(holder_list *holders) {
    for (size_t index = 0; index < holders->count; index++) {
        free(holders->items[index].world);
        cw_brain_release(holders->items[index].brain);
    }
    CW_FREE_VECTOR(*holders);
}

void cw_put_holders(const cw_call *call, const char *key, const char *name,
                    const cw_brain *except) {
    holder_list holders = list_holders(call->service, name, cw_service_grant(call->service));
    cw_put_array(call->result, key);
    for (size_t index = 0; index < holders.count; index++) {
        if (!cw_brains_equal(holders.items[index].brain, except)) {
            cw_write_text(call->result, holders.items[index].world);
        }
    }
    cw_write_end_array(call->result);
    free_holders(&holders);
}

static void write_version(cw_writer *result, uint64_t version, const holder_list *holders) {
    cw_write_begin_object(result);
    cw_put_integer(result, "version", (int64_t)version);
    cw_put_array(result, "worlds");
    for (size_t index = 0; index < holders->count; index++) {
        if (holders->items[index].version == version) {
            cw_write_text(result, holders->items[index].world);
        }
    }
    cw_write_end_array(result);
    cw_write_end_object(result);
}

void cw_put_versions(const cw_call *call, const char *name) {
    const cw_service *service = call->service;
    holder_list holders = list_holders(service, name, cw_service_grant(service));
    const cw_library_entry *unlisted = cw_service_brain(service, name, NULL);
    cw_library_entries others = cw_library_others(service->snapshot, name);
    cw_put_array(call->result, "versions");
    for (size_t left = others.count; left || unlisted;) {
        if (unlisted && (!left || others.items[left - 1].version < unlisted->version)) {
            write_version(call->result, unlisted->version, &holders);
            unlisted = NULL;
        } else {
            write_version(call->result, others.items[--left].version, &holders);
        }
    }
    cw_write_end_array(call->result);
    free_holders(&holders);
}

const cw_library_entry *cw_named_version(const cw_call *call, cw_error *error) {
    const char *name = cw_text_param(call, "name");
    const cw_library_entry *entry = cw_service_brain(call->service, name, error);
    if (!entry) {
        cw_fail_within(error, "name");
        return NULL;
    }
    int64_t version = (int64_t)entry->version;
    if (!cw_json_get_integer(call->params, "version", 1, CW_JSON_MAX_INTEGER, &version, error)) {
        return NULL;
    }
    entry = cw_library_version(call->service->snapshot, name, (uint64_t)version);
    if (!entry) {
        cw_fail(error, CW_NOT_FOUND,
                "the library does not keep a version %" PRId64 " of the brain '%s'", version, name);
        cw_fail_within(error, "version");
    }
    return entry;
}

bool cw_check_expected_version(cw_call *call, const char *name, cw_error *error) {
    const cw_library_entry *entry = cw_service_brain(call->service, name, NULL);
    int64_t version = entry ? (int64_t)entry->version : 0;
    int64_t expected = version;
    if (!cw_json_get_integer(call->params, "expect_version", 0, CW_JSON_MAX_INTEGER, &expected,
                             error)) {
        return false;
    }
    if (expected == version) {
        return true;
    }
    cw_put_integer(call->error_data, "version", version);
    if (entry) {
        cw_fail(error, CW_WRONG_STATE, "the brain '%s' is at version %" PRId64 ", not %" PRId64,
                name, version, expected);
    } else {
        cw_fail(error, CW_WRONG_STATE, "the library has no brain '%s'", name);
    }
    return cw_fail_within(error, "expect_version");
}

size_t cw_bytes_to_log(const cw_service *service, const cw_brain *brain, size_t definition_length) {
    enum { RECORD_BYTES = 64 };
    size_t droppable = cw_library_others(service->snapshot, brain->name).count + 1;
    return strlen(brain->source) + definition_length +
           droppable * (strlen(brain->name) + RECORD_BYTES);
}

static bool is_run(const holder_list *holders, uint64_t version) {
    size_t index = 0;
    while (index < holders->count && holders->items[index].version != version) {
        index++;
    }
    return index < holders->count;
}

void cw_trim_versions(cw_service *service, const char *name) {
    uint64_t latest = cw_library_latest(service->snapshot, name)->version;
    holder_list holders = list_holders(service, name, NULL);
    for (size_t index = cw_library_others(service->snapshot, name).count; index-- > 0;) {
        uint64_t version = cw_library_others(service->snapshot, name).items[index].version;
        if (version + service->options.limits.brain_versions <= latest &&
            !is_run(&holders, version)) {
            cw_service_drop_version(service, name, version);
        }
    }
    free_holders(&holders);
}
