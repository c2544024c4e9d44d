// level.path, level.trace, level.nearest and level.view: on a level of the library, or on a
// world's.
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "methods/levels/drawing.h"
#include "service/levels.h"

#include <inttypes.h>
#include <stdio.h>

enum { DEFAULT_SIGHT = 30 };

typedef struct {
    const cw_level *level;
    cw_door_set doors;
    const cw_door_set *closed;
    double radius;
} question;

static void hold_unless_level(const cJSON *params, cw_hold_set *holds) {
    if (!cJSON_IsString(cw_json_member(params, "level"))) {
        cw_hold_named_world(params, holds);
    }
}

static bool find_level(const cw_call *call, question *asked, cw_error *error) {
    const char *name = cw_text_param(call, "level");
    if (name && cw_param_of(call, "world")) {
        cw_fail(error, CW_INVALID, "give either 'level' or 'world'");
        return cw_fail_within(error, "level");
    }
    if (name) {
        const cw_level_entry *entry = cw_service_level(call->service, name, error);
        asked->level = entry ? entry->level : NULL;
        return entry || cw_fail_within(error, "level");
    }
    const cw_hosted *hosted = cw_service_world(call->service, cw_world_param(call), error);
    asked->level = hosted ? cw_world_level(hosted->world) : NULL;
    if (asked->level) {
        asked->closed = cw_world_closed_doors(hosted->world);
    } else if (hosted) {
        cw_fail(error, CW_WRONG_STATE, "world '%s' has no level", hosted->name);
    }
    return asked->level || cw_fail_within(error, "world");
}

static bool read_closed(const cJSON *names, question *asked, cw_error *error) {
    const cw_names *doors = &asked->level->door_names;
    const cJSON *name = NULL;
    size_t index = 0;
    cJSON_ArrayForEach (name, names) {
        uint32_t door = cw_names_find(doors, name->valuestring);
        if (door == CW_NONE) {
            cw_fail_unknown(error, CW_NOT_FOUND, "door", name->valuestring,
                            cw_names_nearest(doors, name->valuestring));
            return cw_fail_within(error, "closed[%zu]", index);
        }
        cw_door_set_put(&asked->doors, door, true);
        index++;
    }
    asked->closed = index ? &asked->doors : NULL;
    return true;
}

static bool read_question(const cw_call *call, question *asked, cw_error *error) {
    const cJSON *closed = cw_param_of(call, "closed");
    *asked = (question){0};
    return find_level(call, asked, error) && (!closed || read_closed(closed, asked, error)) &&
           cw_json_get_number(call->params, "radius", 0, CW_NAV_MAX_RADIUS, &asked->radius, error);
}

// Without a y, a point is on the lowest floor there.
static bool read_point(const cw_call *call, const question *asked, const char *key,
                       cw_nav_point *point, cw_error *error) {
    const cJSON *list = cw_param_of(call, key);
    size_t count = cw_json_count(list);
    if (count != 2 && count != 3) {
        cw_fail(error, CW_INVALID, "expected [x, y, z] or [x, z], found %zu numbers", count);
        return cw_fail_within(error, "%s", key);
    }
    const cJSON *second = list->child->next;
    *point = (cw_nav_point){list->child->valuedouble, asked->level->low.y, second->valuedouble};
    if (count == 3) {
        point->y = second->valuedouble;
        point->z = second->next->valuedouble;
    }
    if (fmax(fabs(point->x), fmax(fabs(point->y), fabs(point->z))) > CW_LEVEL_MAX_COORDINATE) {
        cw_fail(error, CW_INVALID, "a point may be at most %d m from the origin",
                CW_LEVEL_MAX_COORDINATE);
        return cw_fail_within(error, "%s", key);
    }
    return true;
}

static bool read_ends(const cw_call *call, question *asked, cw_nav_point ends[2], cw_error *error) {
    return read_question(call, asked, error) && read_point(call, asked, "from", &ends[0], error) &&
           read_point(call, asked, "to", &ends[1], error);
}

static void write_point(cw_writer *writer, cw_nav_point point) {
    cw_write_begin_array(writer);
    cw_write_number(writer, point.x);
    cw_write_number(writer, point.y);
    cw_write_number(writer, point.z);
    cw_write_end_array(writer);
}

static void put_point(cw_writer *writer, const char *key, cw_nav_point point) {
    cw_write_key(writer, key);
    write_point(writer, point);
}

static void put_path(cw_writer *writer, const cw_nav_path *path) {
    cw_put_text(writer, "status", path->found ? "found" : "unreachable");
    cw_put_number(writer, "length", path->length);
    cw_put_number(writer, "cost", path->cost);
    cw_put_array(writer, "points");
    for (size_t index = 0; index < path->count; index++) {
        write_point(writer, path->points[index].place.at);
    }
    cw_write_end_array(writer);
    cw_put_array(writer, "links");
    for (size_t index = 0; index + 1 < path->count; index++) {
        if (path->points[index].link != CW_NONE) {
            cw_write_integer(writer, (int64_t)index);
        }
    }
    cw_write_end_array(writer);
}

static bool level_path(cw_call *call, cw_error *error) {
    question asked;
    cw_nav_point ends[2] = {0};
    if (!read_ends(call, &asked, ends, error)) {
        return false;
    }
    // No world should wait while a full index is built for one question.
    const cw_nav_index *index = cw_nav_index_find(asked.level, asked.radius);
    index = index ? index : cw_nav_index_acquire(asked.level, asked.radius, CW_NAV_LIGHT);
    cw_nav_query query = {index, cw_nav_scratch_create(), asked.closed};
    cw_nav_path path = cw_nav_find_path(&query, ends[0], ends[1]);
    if (!asked.level->flat) {
        cw_nav_follow_floor(&query, &path);
    }
    put_path(call->result, &path);
    cw_nav_scratch_destroy(query.scratch);
    cw_nav_index_release(index);
    return true;
}

static bool level_trace(cw_call *call, cw_error *error) {
    question asked;
    cw_nav_point ends[2] = {0};
    if (!read_ends(call, &asked, ends, error)) {
        return false;
    }
    const cw_level *level = asked.level;
    cw_writer *result = call->result;
    cw_nav_scratch *scratch = cw_nav_scratch_create();
    cw_nav_hit hit;
    bool clear = cw_nav_trace(level, scratch, asked.closed, asked.radius, ends[0], ends[1], &hit);
    cw_put_bool(result, "clear", clear);
    cw_put_bool(result, "visible",
                cw_nav_visible(level, scratch, asked.closed, ends[0], ends[1], NULL));
    put_point(result, "point", hit.at);
    cw_put_number(result, "fraction", hit.fraction);
    if (!clear) {
        put_point(result, "normal", (cw_nav_point){hit.normal_x, 0, hit.normal_z});
    }
    if (!clear && hit.door != CW_NONE) {
        cw_put_text(result, "door", level->doors[hit.door].name);
    }
    cw_nav_scratch_destroy(scratch);
    return true;
}

static bool level_nearest(cw_call *call, cw_error *error) {
    question asked;
    cw_nav_point point = {0};
    if (!read_question(call, &asked, error) || !read_point(call, &asked, "point", &point, error)) {
        return false;
    }
    cw_nav_scratch *scratch = cw_nav_scratch_create();
    cw_nav_place place;
    bool found = cw_nav_nearest(asked.level, scratch, asked.closed, asked.radius, point, &place);
    cw_nav_scratch_destroy(scratch);
    if (!found) {
        cw_fail(error, CW_NOT_FOUND, "a body of radius %g fits nowhere on level '%s'", asked.radius,
                asked.level->name);
        return cw_fail_within(error, "radius");
    }
    put_point(call->result, "point", place.at);
    cw_put_number(call->result, "distance", hypot(place.at.x - point.x, place.at.z - point.z));
    return true;
}

static bool level_view(cw_call *call, cw_error *error) {
    question asked;
    cw_nav_point eye = {0};
    double within = DEFAULT_SIGHT;
    bool looks = cw_param_of(call, "from") != NULL;
    if (!read_question(call, &asked, error) ||
        (looks && !read_point(call, &asked, "from", &eye, error)) ||
        !cw_json_get_number(call->params, "within", 0, CW_LEVEL_MAX_EXTENT, &within, error)) {
        return false;
    }
    const cw_level *level = asked.level;
    const char *known = cw_text_param(call, "known");
    char hash[20];
    (void)snprintf(hash, sizeof hash, "%016" PRIx64, level->hash);
    cw_put_text(call->result, "hash", hash);
    cw_put_array(call->result, "closed");
    for (uint32_t door = 0; door < level->door_count; door++) {
        if (cw_door_set_has(asked.closed, door)) {
            cw_write_text(call->result, level->doors[door].name);
        }
    }
    cw_write_end_array(call->result);
    if (!known || strcmp(known, hash) != 0) {
        cw_put_level_shapes(call->result, level);
    }
    if (looks) {
        cw_put_sight(call->result, level, asked.closed, eye, within);
    }
    return true;
}

#define POINT(name, text)                                                                          \
    { name, CW_IS_ARRAY, text, .required = true, .items = CW_IS_NUMBER }
#define QUESTION_PARAMS                                                                            \
    {"level", CW_IS_TEXT, "A level of the library, with its doors open."},                         \
        {"world", CW_IS_TEXT, "Instead: a world, with its doors as they are.",                     \
         .fallback = "\"default\""},                                                               \
        {"radius", CW_IS_NUMBER, "Of the body.", .fallback = "0", .max = CW_NAV_MAX_RADIUS}, {     \
        "closed", CW_IS_ARRAY, "Takes these doors as closed, and the rest as open.",               \
            .items = CW_IS_TEXT                                                                    \
    }
#define END_PARAMS POINT("from", "The start, as [x, y, z] or [x, z]."), POINT("to", "The goal.")

static const char *const statuses[] = {"found", "unreachable", NULL};

const cw_rpc_method cw_method_level_path = {
    .name = "level.path",
    .description = "Finds the shortest path, or else the way to the closest point.",
    .handler = level_path,
    .access = CW_READS,
    .holds = hold_unless_level,
    .params = CW_PARAMS(END_PARAMS, QUESTION_PARAMS),
    .result =
        CW_PARAMS({"status", CW_IS_TEXT, "Whether it reaches the goal.", .required = true,
                   .choices = statuses},
                  {"length", CW_IS_NUMBER, "Seen from above.", .required = true},
                  {"cost", CW_IS_NUMBER, "The same, with each link at its cost.", .required = true},
                  {"points", CW_IS_ARRAY, "The start, the turns and the end.", .required = true,
                   .items = CW_IS_ARRAY},
                  {"links", CW_IS_ARRAY, "The indices of the points at which a link starts.",
                   .required = true, .items = CW_IS_INTEGER}),
};

const cw_rpc_method cw_method_level_trace = {
    .name = "level.trace",
    .description = "Follows a straight line, for a body and for sight.",
    .handler = level_trace,
    .access = CW_READS,
    .holds = hold_unless_level,
    .params = CW_PARAMS(END_PARAMS, QUESTION_PARAMS),
    .result =
        CW_PARAMS({"clear", CW_IS_BOOL, "Whether the body can walk it.", .required = true},
                  {"visible", CW_IS_BOOL, "Whether one end sees the other.", .required = true},
                  POINT("point", "How far the body gets."),
                  {"fraction", CW_IS_NUMBER, "The same, as a share of the way.", .required = true},
                  {"normal", CW_IS_ARRAY, "Away from what stopped it.", .items = CW_IS_NUMBER},
                  {"door", CW_IS_TEXT, "The door that stopped it, if one did."}),
};

const cw_rpc_method cw_method_level_nearest = {
    .name = "level.nearest",
    .description = "Finds the nearest place where a body fits.",
    .handler = level_nearest,
    .access = CW_READS,
    .holds = hold_unless_level,
    .params = CW_PARAMS(POINT("point", "As [x, y, z] or [x, z]."), QUESTION_PARAMS),
    .result = CW_PARAMS(POINT("point", "The place, on the floor."),
                        {"distance", CW_IS_NUMBER, "To it, seen from above.", .required = true}),
};

#define NUMBERS(name, text)                                                                        \
    { name, CW_IS_ARRAY, text, .items = CW_IS_NUMBER | CW_IS_NULL }

const cw_rpc_method cw_method_level_view = {
    .name = "level.view",
    .description = "Gives what it takes to draw a level. Points are flat lists of x, y and z; a y "
                   "of null means every floor.",
    .handler = level_view,
    .access = CW_READS,
    .holds = hold_unless_level,
    .params = CW_PARAMS(
        {"known", CW_IS_TEXT, "A `hash` from before. If it still holds, the shapes are left out."},
        {"from", CW_IS_ARRAY, "Also gives the `sight` from this point.", .items = CW_IS_NUMBER},
        {"within", CW_IS_NUMBER, "How far that reaches.", .fallback = "30"}, QUESTION_PARAMS),
    .result = CW_PARAMS(
        {"hash", CW_IS_TEXT, "A digest of the level.", .required = true},
        {"closed", CW_IS_ARRAY, "The doors that are.", .required = true, .items = CW_IS_TEXT},
        NUMBERS("floor", "Three points for each triangle."),
        NUMBERS("edges", "Two for each edge of the floor."),
        NUMBERS("walls", "Two for each wall that blocks sight."),
        {"truncated", CW_IS_BOOL, "Whether it has more than the 100,000 triangles given."},
        {"parts", CW_IS_ARRAY,
         "Its zones, lines, links and doors, each with `kind`, `name` and `points`.",
         .items = CW_IS_OBJECT},
        NUMBERS("sight", "The outline of what is in sight, with a point for each degree.")),
};
