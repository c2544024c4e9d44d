#include "world/store/world_state.h"

cw_table *cw_world_table(const cw_world *world, const char *name) {
    uint32_t index = cw_names_find(&world->names.brains, name);
    return index == CW_NONE ? NULL : world->tables.items[index];
}

void cw_table_retain(cw_table *table) {
    ++*table->copies;
}

void cw_table_release(cw_table *table) {
    if ((*table->copies)-- == 0) {
        cw_arena_free(&table->arena);
        cw_brain_release(table->brain);
        free(table);
    }
}
