#include "server/report/scaling.h"

#include "scenario/timeline.h"
#include "world/api/agents.h"
#include "json/read.h"
#include "json/tree.h"

// An axis on which the spawns cover less than this share of the widest, such as the height of a
// terrain, is left alone.
static const double THIN_SHARE = 0.05;

typedef struct {
    cw_arena *arena;
    double factor;
    cw_box bounds;     // of every spawn, before scaling
    double stretch[3]; // by axis
} scaler;

// The tree is the scaler's own copy.
static cJSON *member_of(const cJSON *object, const char *key) {
    return (cJSON *)cw_json_member(object, key);
}

static void include_spawn(cw_box *bounds, const cJSON *spawn) {
    const cJSON *area = member_of(spawn, "area");
    const cJSON *points[] = {member_of(area, "min"), member_of(area, "max"),
                             area ? NULL : member_of(member_of(spawn, "facts"), "position")};
    for (size_t index = 0; index < CW_COUNT_OF(points); index++) {
        cw_vec3 point;
        cw_error absent;
        if (points[index] && cw_json_as_vec3(points[index], &point, &absent)) {
            cw_box_include(bounds, point);
        }
    }
}

// A level does not stretch, so on one the crowd gets denser instead.
static void choose_stretch(scaler *scale, bool on_level) {
    double widest = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        widest = fmax(widest, cw_box_extent(&scale->bounds, axis));
    }
    bool covered[3];
    double dimensions = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        covered[axis] = cw_box_extent(&scale->bounds, axis) > widest * THIN_SHARE;
        dimensions += covered[axis];
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        scale->stretch[axis] = covered[axis] && !on_level ? pow(scale->factor, 1 / dimensions) : 1;
    }
}

// Every list among these members is a vec3, and every one but `facing` is taken for a place.
static void stretch_places(const scaler *scale, const cJSON *object) {
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        cJSON *number =
            cJSON_IsArray(member) && strcmp(member->string, "facing") != 0 ? member->child : NULL;
        for (uint32_t axis = 0; number && axis < 3; axis++, number = number->next) {
            number->valuedouble =
                fmax(-FLT_MAX, fmin(number->valuedouble * scale->stretch[axis], FLT_MAX));
        }
    }
}

// No group dies out. The slack keeps 3 * (1 / 3.0) and its like from rounding down.
static double scaled_count(const scaler *scale, double count) {
    return count ? fmax(1, fmin(floor(count * scale->factor + 1e-6), CW_MAX_AGENTS)) : 0;
}

// A spawn, or what a timeline's entry does.
static void scale_group(const scaler *scale, const cJSON *group) {
    cJSON *count = member_of(group, "count");
    if (count) {
        count->valuedouble = scaled_count(scale, count->valuedouble);
    }
    stretch_places(scale, member_of(group, "area"));
    stretch_places(scale, member_of(group, "facts"));
    stretch_places(scale, member_of(group, "data"));
}

static cJSON *new_point(const scaler *scale, cw_vec3 point) {
    cJSON *list = cw_json_new(scale->arena, cJSON_Array);
    for (uint32_t axis = 0; axis < 3; axis++) {
        cw_json_insert(list, NULL, NULL, cw_json_new_number(scale->arena, cw_along(point, axis)));
    }
    return list;
}

static bool is_scattered(const cJSON *spawn) {
    return member_of(spawn, "area") || member_of(spawn, "zone");
}

// The agents of a spawn that cannot multiply where they are: named ones, and those on one spot.
static double unscaled_agents(const cJSON *spawn) {
    const cJSON *count = member_of(spawn, "count");
    if (count) {
        return is_scattered(spawn) ? 0 : count->valuedouble;
    }
    return (double)cw_json_count(member_of(spawn, "ids"));
}

// The numbered agents that keep the share of those, or NULL. Without an area they would all stand
// on one spot, so they are scattered over the whole scene.
static cJSON *companions_of(const scaler *scale, const cJSON *spawn) {
    double count = scaled_count(scale, unscaled_agents(spawn)) - unscaled_agents(spawn);
    if (count <= 0) {
        return NULL;
    }
    cJSON *copy = cw_json_copy(scale->arena, spawn);
    cw_json_detach(copy, member_of(copy, member_of(copy, "ids") ? "ids" : "count"));
    if (!is_scattered(copy) && cw_box_extent(&scale->bounds, 0) >= 0) {
        cJSON *area = cw_json_new(scale->arena, cJSON_Object);
        cw_json_insert(area, NULL, "min", new_point(scale, scale->bounds.low));
        cw_json_insert(area, NULL, "max", new_point(scale, scale->bounds.high));
        cw_json_insert(copy, NULL, "area", area);
    }
    scale_group(scale, copy);
    cw_json_insert(copy, NULL, "count", cw_json_new_number(scale->arena, count));
    return copy;
}

// Companions go last, so that their numbers cannot take an id that a later group names.
static void scale_spawns(const scaler *scale, cJSON *spawns) {
    cJSON *spawn = spawns ? spawns->child : NULL;
    for (size_t left = cw_json_count(spawns); spawn && left > 0; left--, spawn = spawn->next) {
        cJSON *companions = companions_of(scale, spawn);
        cJSON *count = member_of(spawn, "count");
        scale_group(scale, spawn);
        if (companions && count) {
            count->valuedouble -= member_of(companions, "count")->valuedouble;
        }
        if (companions) {
            cw_json_insert(spawns, NULL, NULL, companions);
        }
    }
}

static void scale_entry(const scaler *scale, const cJSON *entry) {
    cJSON *rate = member_of(entry, "rate");
    if (rate) {
        rate->valuedouble = fmin(rate->valuedouble * scale->factor, CW_FASTEST_RATE);
    }
    scale_group(scale, member_of(entry, "spawn"));
    scale_group(scale, member_of(entry, "remove"));
    scale_group(scale, member_of(entry, "send"));
}

cJSON *cw_scale_scenario(cw_arena *arena, const cJSON *scenario, double factor) {
    cJSON *copy = cw_json_copy(arena, scenario);
    cJSON *spawns = member_of(copy, "spawn");
    const cJSON *timeline = member_of(copy, "timeline");
    scaler scale = {.arena = arena, .factor = factor, .bounds = cw_box_empty()};
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, spawns) {
        include_spawn(&scale.bounds, item);
    }
    cJSON_ArrayForEach (item, timeline) {
        include_spawn(&scale.bounds, member_of(item, "spawn"));
    }
    choose_stretch(&scale, member_of(copy, "level"));
    stretch_places(&scale, member_of(copy, "facts"));
    scale_spawns(&scale, spawns);
    cJSON_ArrayForEach (item, timeline) {
        scale_entry(&scale, item);
    }
    return copy;
}
