#include "world/store/world_state.h"

cw_table *cw_world_table(const cw_world *world, const char *name) {
    uint32_t index = cw_names_find(&world->names.brains, name);
    return index == CW_NONE ? NULL : world->tables.items[index];
}
