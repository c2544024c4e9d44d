#include "world/store/world_state.h"

#include <string.h>

cw_table *cw_world_table(const cw_world *world, const char *name) {
    for (size_t index = 0; index < world->tables.count; index++) {
        const char *held = world->tables.items[index]->brain->name;
        if (held == name || strcmp(held, name) == 0) {
            return world->tables.items[index];
        }
    }
    return NULL;
}
