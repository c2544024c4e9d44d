// Where the lists of api/id_lists.h are kept.
#pragma once

#include "world/store/codec.h"

void cw_id_lists_free(cw_world *world);
void cw_code_id_lists(cw_codec *codec);
