// The schema of a shape. Alternatives differ in their JSON type, and a keyword binds only values of
// its own type, so they share one object: editors explain that better than an `anyOf`.
#include "describe/schema.h"

#include <float.h>
#include <stdio.h>

static void put_shape(cw_writer *writer, const char *home, const cw_shape *shape);

static uint32_t types_of(const cw_shape *shape) {
    static const uint32_t by_kind[] = {
        [CW_SHAPE_NULL] = CW_IS_NULL,
        [CW_SHAPE_BOOL] = CW_IS_BOOL,
        [CW_SHAPE_NUMBER] = CW_IS_NUMBER,
        [CW_SHAPE_INTEGER] = CW_IS_INTEGER,
        [CW_SHAPE_TEXT] = CW_IS_TEXT,
        [CW_SHAPE_CHOICE] = CW_IS_TEXT,
        [CW_SHAPE_VEC3] = CW_IS_ARRAY,
        [CW_SHAPE_LIST] = CW_IS_ARRAY,
        [CW_SHAPE_RECORD] = CW_IS_OBJECT,
        [CW_SHAPE_MAP] = CW_IS_OBJECT,
        [CW_SHAPE_EITHER] = 0,
    };
    uint32_t types = by_kind[shape->kind];
    for (const cw_shape *const *other = shape->alternatives; other && *other; other++) {
        types |= types_of(*other);
    }
    return types;
}

static void put_nested(cw_writer *writer, const char *home, const char *key,
                       const cw_shape *shape) {
    cw_put_object(writer, key);
    put_shape(writer, home, shape);
    cw_write_end_object(writer);
}

static void put_range(cw_writer *writer, const cw_shape *shape) {
    if (shape->min > -FLT_MAX) {
        cw_put_number(writer, "minimum", shape->min);
    }
    if (shape->max < FLT_MAX) {
        cw_put_number(writer, "maximum", shape->max);
    }
}

static void put_vec3(cw_writer *writer) {
    cw_put_object(writer, "items");
    cw_put_schema_types(writer, CW_IS_NUMBER);
    cw_write_end_object(writer);
    cw_put_integer(writer, "minItems", 3);
    cw_put_integer(writer, "maxItems", 3);
}

static void put_required(cw_writer *writer, const cw_key *keys) {
    size_t start = writer->length;
    bool any = false;
    cw_put_array(writer, "required");
    for (const cw_key *key = keys; key->name; key++) {
        if (key->required) {
            cw_write_text(writer, key->name);
            any = true;
        }
    }
    cw_write_end_array(writer);
    writer->length = any ? writer->length : start;
}

static void put_record(cw_writer *writer, const char *home, const cw_shape *shape) {
    cw_put_object(writer, "properties");
    for (const cw_key *key = shape->keys; key->name; key++) {
        cw_put_object(writer, key->name);
        cw_put_text(writer, "description", key->description);
        put_shape(writer, home, key->shape);
        cw_write_end_object(writer);
    }
    cw_put_description_property(writer);
    cw_write_end_object(writer);
    if (!shape->merges) {
        put_required(writer, shape->keys);
    }
    cw_put_bool(writer, "additionalProperties", false);
}

// A member called `description` is a note if it is a string, and otherwise one more entry. A second
// copy of the entry's schema for that rare name would double the size at every level.
static void put_map(cw_writer *writer, const char *home, const cw_shape *item) {
    cw_put_object(writer, "properties");
    cw_put_bool(writer, "description", true);
    cw_write_end_object(writer);
    put_nested(writer, home, "additionalProperties", item);
}

static void put_constraints(cw_writer *writer, const char *home, const cw_shape *shape,
                            uint32_t types) {
    switch (shape->kind) {
    case CW_SHAPE_NUMBER:
    case CW_SHAPE_INTEGER:
        put_range(writer, shape);
        break;
    case CW_SHAPE_CHOICE:
        cw_put_schema_choices(writer, shape->choices, types);
        break;
    case CW_SHAPE_VEC3:
        put_vec3(writer);
        break;
    case CW_SHAPE_LIST:
        put_nested(writer, home, "items", shape->item);
        break;
    case CW_SHAPE_RECORD:
        put_record(writer, home, shape);
        break;
    case CW_SHAPE_MAP:
        put_map(writer, home, shape->item);
        break;
    case CW_SHAPE_EITHER:
        for (const cw_shape *const *other = shape->alternatives; *other; other++) {
            put_constraints(writer, home, *other, types);
        }
        break;
    default:
        break;
    }
}

static void put_in_full(cw_writer *writer, const char *home, const cw_shape *shape) {
    uint32_t types = types_of(shape);
    cw_put_text(writer, "title", shape->what);
    cw_put_schema_types(writer, types);
    put_constraints(writer, home, shape, types);
}

static void put_shape(cw_writer *writer, const char *home, const cw_shape *shape) {
    if (!shape->definition) {
        put_in_full(writer, home, shape);
        return;
    }
    char pointer[96];
    (void)snprintf(pointer, sizeof pointer, "%s/definitions/%s", home, shape->definition);
    cw_put_text(writer, "$ref", pointer);
}

void cw_put_shape_schema(cw_writer *writer, const cw_shape *shape) {
    put_in_full(writer, "#", shape);
}

void cw_put_brain_schema(cw_writer *writer, const char *home) {
    put_in_full(writer, home, &cw_brain_shape);
    cw_put_object(writer, "definitions");
    cw_put_object(writer, cw_node_shape.definition);
    put_in_full(writer, home, &cw_node_shape);
    cw_write_end_object(writer);
    cw_write_end_object(writer);
}
