#include "reader/brain.h"

#include <string.h>

const char *const cw_built_in_brain_names[] = {"marker", "character_states", NULL};

static const char *const texts[] = {
    "{\"name\":\"marker\",\"description\":\"A passive thing: a position and tags.\"}",

    "{\"name\":\"character_states\","
    "\"description\":\"Standard states, to be included and filled in.\","
    "\"machines\":{\"character\":{\"states\":{"
    "\"pre_init\":{\"next\":\"searching_for_target\"},"
    "\"searching_for_target\":{\"next\":\"init_attack\"},"
    "\"init_attack\":{\"next\":\"attacking\"},"
    "\"attacking\":{\"next\":\"attack_complete\"},"
    "\"attack_complete\":{\"next\":\"searching_for_target\"},"
    "\"init_move\":{\"next\":\"move_to\"},"
    "\"move_to\":{\"next\":\"move_complete\"},"
    "\"move_complete\":{\"next\":\"init_move\"}}}}}",
};

const char *cw_built_in_brain_text(const char *name) {
    for (size_t index = 0; index < CW_COUNT_OF(texts); index++) {
        if (strcmp(cw_built_in_brain_names[index], name) == 0) {
            return texts[index];
        }
    }
    return NULL;
}
