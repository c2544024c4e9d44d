// What a domain on a level knows of its doors.
#include "planner/compile/stages.h"

#include <stdio.h>

static uint32_t variable_with_key(const cw_domain *domain, uint32_t key) {
    for (uint32_t i = 0; i < domain->variable_count; i++) {
        if (domain->variables[i].key == key) {
            return i;
        }
    }
    return CW_NONE;
}

static uint32_t add_world_name(cw_domain *domain, const char *fact) {
    size_t size = strlen(fact) + sizeof "world.";
    char *name = cw_arena_take(&domain->arena, size);
    (void)snprintf(name, size, "world.%s", fact);
    return cw_names_add(&domain->names, name);
}

void cw_compile_doors(cw_domain *domain) {
    const cw_terrain *terrain = domain->relevance.terrain;
    if (!terrain) {
        return;
    }
    const cw_level *level = terrain->level;
    CW_VECTOR(cw_door_variable) doors = {0};
    uint32_t *names = CW_NEW(&domain->arena, uint32_t, level->door_count + 1);
    for (uint32_t door = 0; door < level->door_count; door++) {
        uint32_t fact = terrain->door_facts[door];
        uint32_t variable = fact == CW_NONE
                                ? CW_NONE
                                : variable_with_key(domain, domain->brain->all_fact_count + fact);
        if (variable != CW_NONE) {
            CW_PUSH(doors, (cw_door_variable){door, variable});
        }
        names[door] = add_world_name(domain, level->doors[door].open_when);
    }
    names[level->door_count] = cw_names_add(&domain->names, "position");
    domain->door_names = names;
    domain->doors = CW_KEEP(&domain->arena, doors);
    domain->door_count = (uint32_t)doors.count;
    domain->input.doors = domain->input.words;
    domain->input.words += cw_words_for(level->door_count);
    CW_FREE_VECTOR(doors);
}
