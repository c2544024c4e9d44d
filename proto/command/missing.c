#include "command/missing.h"

#include "wire/values.h"
#include "json/tree.h"

#include <stdio.h>

void cw_missing_add(cw_missing *missing, cw_arena *arena, const cJSON *id) {
    if (!missing) {
        return;
    }
    cw_missing_id *added = CW_NEW(arena, cw_missing_id, 1);
    added->json = id;
    *(missing->last ? &missing->last->next : &missing->first) = added;
    missing->last = added;
}

void cw_missing_add_subject(cw_missing *missing, cw_arena *arena, const cJSON *id) {
    if (missing) {
        cw_missing_add(missing, arena, id);
        missing->last->is_subject = true;
    }
}

cw_handle cw_agent_named(const cw_world *world, const cJSON *id) {
    cw_id read;
    cw_error ignored;
    return cw_read_id(id, &read, &ignored) ? cw_agent_find(world, read) : 0;
}

cJSON *cw_id_json(cw_arena *arena, cw_id id) {
    return id.text ? cw_json_new_text(arena, id.text)
                   : cw_json_new_number(arena, (double)id.number);
}

static void write_unseen(cw_writer *writer, const cw_missing *missing, bool subjects,
                         cw_names *seen) {
    for (const cw_missing_id *id = missing->first; id; id = id->next) {
        char digits[32];
        const char *text = cJSON_GetStringValue(id->json);
        if (id->is_subject != subjects) {
            continue;
        }
        if (!text) {
            (void)snprintf(digits, sizeof digits, "%lld", (long long)id->json->valuedouble);
        }
        size_t known = seen->count;
        if (cw_names_add(seen, text ? text : digits) == known) {
            cw_write_tree(writer, id->json);
        }
    }
}

void cw_put_missing_ids(cw_writer *writer, const cw_missing *missing) {
    cw_names seen = {0};
    cw_put_array(writer, "missing");
    write_unseen(writer, missing, true, &seen);
    write_unseen(writer, missing, false, &seen);
    cw_write_end_array(writer);
    cw_names_free(&seen);
}
