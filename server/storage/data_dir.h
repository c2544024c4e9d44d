// The data directory: `lock`, which one daemon holds; `journal`; and `saves/NAME.save`.
#pragma once

#include "service/service.h"

typedef struct cw_store cw_store;

// Creates the directory if need be, and locks it. An error's message names the file.
cw_store *cw_store_open(const char *directory, cw_error *error);
void cw_store_close(cw_store *store);
const char *cw_store_journal_path(const cw_store *store);
// Plays the journal, if there is one, into an empty service, and logs what came of it. A journal
// that is refused is left untouched.
bool cw_store_recover(const cw_store *store, cw_service *service, cw_error *error);

// From any thread. A name is 1 to 128 letters, digits, '_', '-' and '.', and starts with no '.'.
bool cw_store_write_save(cw_store *store, const char *name, const void *bytes, size_t size,
                         cw_error *error);
bool cw_store_read_save(const cw_store *store, const char *name, size_t most, cw_writer *bytes,
                        cw_error *error);
