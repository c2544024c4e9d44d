#include "command/area.h"

#include "world/api/level.h"

const cw_rpc_param cw_area_keys[] = {
    {"min", CW_IS_ARRAY, "Its least corner, as [x, y, z].", .required = true,
     .items = CW_IS_NUMBER},
    {"max", CW_IS_ARRAY, "Its greatest corner.", .required = true, .items = CW_IS_NUMBER},
    CW_DESCRIPTION_KEY,
    {0},
};

bool cw_read_area(const cJSON *area, cw_box *box, cw_error *error) {
    if (!cw_check_declared_keys(area, cw_area_keys, error) ||
        !cw_json_require(area, "min", error) || !cw_json_require(area, "max", error) ||
        !cw_json_get_vec3(area, "min", &box->low, error) ||
        !cw_json_get_vec3(area, "max", &box->high, error)) {
        return false;
    }
    if (box->low.x > box->high.x || box->low.y > box->high.y || box->low.z > box->high.z) {
        return cw_fail(error, CW_INVALID, "'min' is above 'max' on some axis");
    }
    return true;
}

uint32_t cw_find_zone(const cw_world *world, const char *name, cw_error *error) {
    const cw_level *level = cw_world_level(world);
    uint32_t zone = level ? cw_names_find(&level->zone_names, name) : CW_NONE;
    if (!level) {
        cw_fail(error, CW_NOT_FOUND, "the world has no level, and so no zone '%s'", name);
    } else if (zone == CW_NONE) {
        cw_fail_unknown(error, CW_NOT_FOUND, "zone", name,
                        cw_names_nearest(&level->zone_names, name));
    }
    if (zone == CW_NONE) {
        cw_fail_within(error, "zone");
    }
    return zone;
}
