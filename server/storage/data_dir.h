// The data directory: `lock`, which one daemon holds; `journal`; and `saves/NAME.save`.
#pragma once

#include "server/storage/journal.h"

typedef struct cw_data_dir cw_data_dir;

// Creates the directory if need be, and locks it. An error's message names the file.
cw_data_dir *cw_data_dir_open(const char *directory, cw_error *error);
void cw_data_dir_close(cw_data_dir *data_dir);
const char *cw_data_dir_journal_path(const cw_data_dir *data_dir);
// Plays the journal, if there is one, into an empty service, and logs what came of it. A journal
// that is refused is left untouched. `end` is zero if there was none.
bool cw_data_dir_recover(const cw_data_dir *data_dir, cw_service *service, cw_file_digests *digests,
                         cw_journal_end *end, cw_error *error);

// From any thread. A name is 1 to 128 letters, digits, '_', '-' and '.', and starts with no '.'.
bool cw_data_dir_write_save(cw_data_dir *data_dir, const char *name, const void *bytes, size_t size,
                            cw_error *error);
bool cw_data_dir_read_save(const cw_data_dir *data_dir, const char *name, size_t most,
                           cw_writer *bytes, cw_error *error);
