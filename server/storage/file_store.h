// The store of --data, which is a folder: `lock`, which one daemon holds; `journal`, the library's
// log; `worlds/NAME.journal`; and `saves/NAME.save`.
#pragma once

#include "server/storage/store.h"

// Creates the folder if need be, and locks it. With `fsync` a write is committed once it is on the
// disk, and otherwise once it would survive the process. An error's message names the file.
cw_store *cw_file_store_open(const char *folder, bool fsync, cw_store_listener listener,
                             cw_error *error);
