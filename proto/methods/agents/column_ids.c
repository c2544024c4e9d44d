#include "methods/agents/column_ids.h"

#include "wire/packed.h"
#include "wire/values.h"
#include "world/api/id_lists.h"

#include <math.h>

enum { LONGEST_NAME = 64 };

static bool read_packed_ids(cw_arena *arena, const cJSON *json, cw_id_list *list, cw_error *error) {
    cw_packed packed;
    if (!cw_read_packed(arena, json, &packed, error)) {
        return false;
    }
    if (packed.packing != CW_PACKED_I32 && packed.packing != CW_PACKED_F64) {
        return cw_fail(error, CW_INVALID, "ids are packed as 'i32' or 'f64'");
    }
    cw_id *ids = cw_arena_take(arena, packed.count * sizeof *ids);
    for (size_t row = 0; row < packed.count; row++) {
        double number = cw_packed_number(&packed, row);
        if (!(fabs(number) < (double)CW_ID_BOUND) || (double)(int64_t)number != number) {
            cw_fail(error, CW_INVALID, "expected an integer of at most 15 digits, found %g",
                    number);
            return cw_fail_within(error, "[%zu]", row);
        }
        ids[row] = (cw_id){.number = (int64_t)number};
    }
    *list = (cw_id_list){.ids = ids, .count = packed.count};
    return true;
}

// For a list that is to be stored, in which no id may be malformed.
static bool read_listed_ids(cw_arena *arena, const cJSON *json, cw_id_list *list, cw_error *error) {
    cw_id *ids = cw_arena_take(arena, cw_json_count(json) * sizeof *ids);
    *list = (cw_id_list){.ids = ids};
    for (const cJSON *item = json->child; item; item = item->next, list->count++) {
        if (!cw_read_id(item, &ids[list->count], error)) {
            return cw_fail_within(error, "[%zu]", list->count);
        }
    }
    return true;
}

static bool check_storable(const cw_call *call, const char *name, size_t count, cw_error *error) {
    if (strlen(name) > LONGEST_NAME) {
        return cw_fail(error, CW_OVER_LIMIT, "the name is longer than %d bytes", LONGEST_NAME);
    }
    if (count && !cw_world_id_list_fits(call->world->world, name)) {
        return cw_fail(error, CW_OVER_LIMIT, "a world keeps at most %d lists of ids",
                       CW_MOST_ID_LISTS);
    }
    return CW_WITHIN_LIMIT(&call->service->options.limits, agents, count, "ids in a list", error);
}

static bool read_ids(cw_call *call, cw_id_list *list, cw_error *error) {
    const cJSON *json = cw_param_of(call, "ids");
    const char *name = cw_text_param(call, "id_list");
    if (!json) {
        if (cw_world_find_id_list(call->world->world, name, list)) {
            return true;
        }
        cw_fail(error, CW_INVALID, "the world has no list '%s': send its 'ids' again", name);
        return cw_fail_within(error, "id_list");
    }
    if (!(cJSON_IsObject(json) ? read_packed_ids : read_listed_ids)(call->arena, json, list,
                                                                    error)) {
        return cw_fail_within(error, "ids");
    }
    return !name || check_storable(call, name, list->count, error) ||
           cw_fail_within(error, "id_list");
}

bool cw_read_column_ids(cw_call *call, cw_command_context context, cw_crowd *crowd,
                        const cw_id **ids, cw_error *error) {
    *ids = NULL;
    if (cJSON_IsArray(cw_param_of(call, "ids")) && !cw_param_of(call, "id_list")) {
        return cw_read_crowd_within(call, context, crowd, error);
    }
    cw_id_list list = {0};
    if (!read_ids(call, &list, error)) {
        return false;
    }
    *ids = list.ids;
    *crowd = cw_empty_crowd(call, list.count);
    for (size_t row = 0; row < list.count; row++) {
        cw_id id = list.ids[row];
        cw_handle agent = list.agents ? list.agents[row] : cw_agent_find(context.world, id);
        if (!agent) {
            cw_missing_add_subject(context.missing, call->arena, cw_id_json(call->arena, id));
        }
        cw_add_to_crowd(crowd, context.world, agent);
    }
    return true;
}

void cw_keep_column_ids(const cw_call *call, const cw_id *ids, size_t count) {
    const char *name = cw_text_param(call, "id_list");
    if (name && cw_param_of(call, "ids")) {
        cw_world_put_id_list(call->world->world, name, ids, count);
    }
}
