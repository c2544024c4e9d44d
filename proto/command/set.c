#include "command/set.h"

#include "wire/values.h"

const cw_rpc_param cw_set_row_fields[] = {
    {"id", CW_IS_ID, "The agent.", .required = true},
    {"facts", CW_IS_OBJECT, "New values."},
    {"tags", CW_IS_ARRAY, "Replaces all of its tags.", .items = CW_IS_TEXT},
    {"add_tags", CW_IS_ARRAY, "Added after `tags`.", .items = CW_IS_TEXT},
    {"remove_tags", CW_IS_ARRAY, "Removed last.", .items = CW_IS_TEXT},
    {0},
};

bool cw_read_subject(const cw_world *world, const cJSON *item, const char *key, cw_handle *agent,
                     cw_error *error) {
    const cJSON *member = cw_json_require(item, key, error);
    if (!member) {
        return false;
    }
    cw_id id;
    if (!cw_read_id(member, &id, error)) {
        return cw_fail_within(error, "%s", key);
    }
    *agent = cw_agent_find(world, id);
    return true;
}

static bool read_row(cw_command_context context, const cJSON *json, cw_set_row *row,
                     cw_error *error) {
    static const char *const keys[] = {"id", "facts", "tags", "add_tags", "remove_tags", NULL};
    context.place = &row->place;
    if (!cw_json_check_keys(json, keys, error) ||
        !cw_read_subject(context.world, json, "id", &row->agent, error)) {
        return cw_reject(context.rejections, context.place, NULL, error);
    }
    if (!row->agent) {
        cw_missing_add_subject(context.missing, context.arena, row->place.id);
    } else if (!cw_read_fact_changes(context, cw_agent_brain(context.world, row->agent), json,
                                     &row->facts, error)) {
        return false;
    }
    return cw_read_tags(context, json, "tags", &row->tags, error) &&
           cw_read_tags(context, json, "add_tags", &row->added, error) &&
           cw_read_tags(context, json, "remove_tags", &row->removed, error);
}

bool cw_set_read(cw_command_context context, const cJSON *holder, const char *key,
                 cw_set_command *command, cw_error *error) {
    const cJSON *list = cw_optional_member(holder, key);
    *command = (cw_set_command){0};
    if (!list) {
        return true;
    }
    if (!cw_json_expect_array(list, error)) {
        cw_fail_within(error, "%s", key);
        return cw_reject(context.rejections, context.place, NULL, error);
    }
    command->rows = CW_NEW(context.arena, cw_set_row, cw_json_count(list));
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        cw_set_row *row = &command->rows[command->count];
        row->place = (cw_item_place){key, command->count, cw_json_member(item, "id")};
        if (!read_row(context, item, row, error)) {
            return cw_fail_within(error, "%s[%zu]", key, command->count);
        }
        command->count++;
    }
    return true;
}

typedef CW_VECTOR(const char *) tag_names;

static void collect_tags(tag_names *names, cw_tag_list tags) {
    for (size_t index = 0; index < tags.count; index++) {
        CW_PUSH(*names, tags.items[index]);
    }
}

static bool check_list(const cw_world *world, const cw_set_row *row, const char *key,
                       cw_tag_list tags, cw_error *error) {
    if (cw_world_check_tags(world, tags.items, tags.count, error)) {
        return true;
    }
    return cw_fail_within(error, "%s[%zu].%s", row->place.list, row->place.index, key);
}

// Gives the error the place of a row that is at fault by itself, or else that of the whole list.
static bool fail_at_row(const cw_world *world, cw_set_command command, cw_error *error) {
    for (size_t index = 0; index < command.count; index++) {
        const cw_set_row *row = &command.rows[index];
        if (!check_list(world, row, "tags", row->tags, error) ||
            !check_list(world, row, "add_tags", row->added, error)) {
            return false;
        }
    }
    error->path[0] = '\0';
    return cw_fail_within(error, "%s", command.rows[0].place.list);
}

bool cw_set_check_tags(cw_command_context context, cw_set_command command, cw_error *error) {
    if (context.rejections) {
        return true;
    }
    tag_names tags = {0};
    for (size_t index = 0; index < command.count; index++) {
        collect_tags(&tags, command.rows[index].tags);
        collect_tags(&tags, command.rows[index].added);
    }
    bool valid =
        tags.count == 0 || cw_world_check_tags(context.world, tags.items, tags.count, error);
    CW_FREE_VECTOR(tags);
    return valid || fail_at_row(context.world, command, error);
}

static void add_tags(const cw_command_context *context, const cw_set_row *row, const char *key,
                     cw_tag_list tags) {
    for (size_t index = 0; index < tags.count; index++) {
        cw_error error;
        if (!tags.items[index]) {
            continue;
        }
        if (!context->rejections ||
            cw_world_check_tags(context->world, &tags.items[index], 1, &error)) {
            cw_agent_set_tag(context->world, row->agent, tags.items[index], true);
            continue;
        }
        error.path[0] = '\0';
        cw_fail_within(&error, "%s[%zu]", key, index);
        cw_reject(context->rejections, &row->place, NULL, &error);
    }
}

void cw_set_apply(cw_command_context context, cw_set_command command) {
    for (size_t index = 0; index < command.count; index++) {
        const cw_set_row *row = &command.rows[index];
        if (!row->agent) {
            continue;
        }
        cw_apply_fact_changes(context.world, row->agent, row->facts);
        if (row->tags.given) {
            cw_agent_clear_tags(context.world, row->agent);
        }
        add_tags(&context, row, "tags", row->tags);
        add_tags(&context, row, "add_tags", row->added);
        cw_apply_tags(context.world, row->agent, row->removed, false);
    }
}
