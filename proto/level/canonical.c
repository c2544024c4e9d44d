#include "level/canonical.h"

#include "level/keys.h"
#include "reader/document/document.h"
#include "json/read.h"

enum { MOST_KEYS = 16 };

static bool write_value(cw_writer *writer, const cJSON *value, const cw_shape *shape,
                        cw_error *error);

bool cw_is_level_note(const cJSON *member) {
    return cJSON_IsString(member) && member->string && strcmp(member->string, "description") == 0;
}

bool cw_check_level_name(const char *name, cw_error *error) {
    if (!*name) {
        return cw_fail(error, CW_INVALID, "a name cannot be empty");
    }
    if (strlen(name) > CW_LONGEST_NAME) {
        return cw_fail(error, CW_OVER_LIMIT, "a name may have at most %d bytes", CW_LONGEST_NAME);
    }
    for (; *name; name++) {
        if ((unsigned char)*name < ' ' || *name == 0x7F) {
            return cw_fail(error, CW_INVALID, "a name cannot hold a control character");
        }
    }
    return true;
}

static bool has_type(const cJSON *value, const cw_shape *shape) {
    static const int types[CW_SHAPE_EITHER + 1] = {
        [CW_SHAPE_BOOL] = cJSON_True | cJSON_False,
        [CW_SHAPE_NUMBER] = cJSON_Number,
        [CW_SHAPE_INTEGER] = cJSON_Number,
        [CW_SHAPE_TEXT] = cJSON_String,
        [CW_SHAPE_LIST] = cJSON_Array,
        [CW_SHAPE_RECORD] = cJSON_Object,
        [CW_SHAPE_MAP] = cJSON_Object,
    };
    return value && (value->type & types[shape->kind]);
}

static bool write_number(cw_writer *writer, const cJSON *value, const cw_shape *shape,
                         cw_error *error) {
    int64_t integer = 0;
    if (shape->kind == CW_SHAPE_INTEGER &&
        !cw_json_as_integer(value, (int64_t)shape->min, (int64_t)shape->max, &integer, error)) {
        return false;
    }
    if (!(value->valuedouble >= shape->min && value->valuedouble <= shape->max)) {
        return cw_fail(error, CW_INVALID, "must be from %.10g to %.10g, not %.10g", shape->min,
                       shape->max, value->valuedouble);
    }
    cw_write_number(writer, value->valuedouble + 0.0);
    return true;
}

static bool write_list(cw_writer *writer, const cJSON *list, const cw_shape *item_shape,
                       cw_error *error) {
    size_t number = 0;
    cw_write_begin_array(writer);
    for (const cJSON *item = list->child; item; item = item->next, number++) {
        if (!write_value(writer, item, item_shape, error)) {
            return cw_fail_within(error, "[%zu]", number);
        }
    }
    cw_write_end_array(writer);
    return true;
}

static bool write_map(cw_writer *writer, const cJSON *map, const cw_shape *item_shape,
                      cw_error *error) {
    cw_write_begin_object(writer);
    for (const cJSON *item = map->child; item; item = item->next) {
        if (cw_is_level_note(item)) {
            continue;
        }
        cw_write_key(writer, item->string);
        if (!cw_check_level_name(item->string, error) ||
            !write_value(writer, item, item_shape, error)) {
            return cw_fail_within(error, "%s", item->string);
        }
    }
    cw_write_end_object(writer);
    return true;
}

static bool write_record(cw_writer *writer, const cJSON *record, const cw_key *keys,
                         cw_error *error) {
    const char *known[MOST_KEYS] = {"description"};
    for (size_t i = 0; keys[i].name; i++) {
        known[i + 1] = keys[i].name;
    }
    const char *note = NULL;
    if (!cw_json_check_keys(record, known, error) ||
        !cw_json_get_text(record, "description", &note, error)) {
        return false;
    }
    cw_write_begin_object(writer);
    if (keys == cw_level_keys) {
        cw_put_integer(writer, "format", CW_LEVEL_FORMAT);
    }
    for (const cw_key *key = keys; key->name; key++) {
        const cJSON *member = cw_json_member(record, key->name);
        if (key->required && !cw_json_require(record, key->name, error)) {
            return false;
        }
        size_t before = writer->length;
        cw_write_key(writer, key->name);
        if (member && !write_value(writer, member, key->shape, error)) {
            return cw_fail_within(error, "%s", key->name);
        }
        if (!member || strcmp(key->name, "$schema") == 0 || strcmp(key->name, "format") == 0) {
            writer->length = before;
        }
    }
    cw_write_end_object(writer);
    return true;
}

static bool write_value(cw_writer *writer, const cJSON *value, const cw_shape *shape,
                        cw_error *error) {
    for (const cw_shape *const *other = shape->alternatives; other && *other; other++) {
        shape = has_type(value, *other) ? *other : shape;
    }
    if (!has_type(value, shape)) {
        return cw_json_fail_type(value, shape->what, error);
    }
    if (cJSON_IsNumber(value)) {
        return write_number(writer, value, shape, error);
    }
    if (shape->kind == CW_SHAPE_LIST) {
        return write_list(writer, value, shape->item, error);
    }
    if (shape->kind == CW_SHAPE_MAP) {
        return write_map(writer, value, shape->item, error);
    }
    if (shape->kind == CW_SHAPE_RECORD) {
        return write_record(writer, value, shape->keys, error);
    }
    cw_write_tree(writer, value);
    return true;
}

bool cw_write_canonical_level(cw_writer *writer, const cJSON *document, cw_error *error) {
    const cJSON *format = cw_json_member(document, "format");
    if (cJSON_IsNumber(format) && format->valuedouble > CW_LEVEL_FORMAT) {
        cw_fail(error, CW_INVALID, "the level has format %.10g, and this release reads up to %d",
                format->valuedouble, CW_LEVEL_FORMAT);
        return cw_fail_within(error, "format");
    }
    return write_value(writer, document, &cw_level_shape, error);
}
