#include "world/save/sections.h"
#include "world/store/navigation.h"

void cw_code_navigation(cw_codec *codec) {
    cw_navigation *navigation = codec->world->navigation;
    for (uint32_t door = 0; door < navigation->level->door_count; door++) {
        bool closed = cw_code_bool(codec, cw_door_set_has(&navigation->heeded, door));
        if (codec->reading) {
            cw_door_set_put(&navigation->heeded, door, closed);
        }
    }
    for (uint32_t line = 0; line < navigation->level->line_count; line++) {
        for (size_t way = 0; way < 2; way++) {
            atomic_uint_fast64_t *count = &navigation->crossings[line][way];
            uint64_t value = cw_code_number(codec, atomic_load(count), (uint64_t)1 << 53);
            if (codec->reading) {
                atomic_store(count, value);
            }
        }
    }
}
