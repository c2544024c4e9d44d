// One log's file. Room is reserved before a request runs and its record is written after it has
// succeeded, so a full disk refuses requests, and one that crashes the daemon is not played again.
// One thread may append while another flushes the file and a third replaces it.
#pragma once

#include "base/error.h"
#include "json/writer.h"

typedef struct cw_journal cw_journal;

// Opens nothing yet. Append only after cw_journal_create or cw_journal_replace has succeeded.
cw_journal *cw_journal_open(const char *path);
void cw_journal_close(cw_journal *journal);
// For a file that was deleted: gives its room back, although others may still flush the journal.
void cw_journal_close_file(cw_journal *journal);
const char *cw_journal_path(const cw_journal *journal);

// Makes the file, with that checkpoint, and does not wait for the disk.
bool cw_journal_create(cw_journal *journal, const cw_writer *checkpoint, cw_error *error);
// Replaces the first `offset` bytes with the checkpoint, durably. If that fails, the file stays.
bool cw_journal_replace(cw_journal *journal, const cw_writer *checkpoint, uint64_t offset,
                        cw_error *error);

// Makes sure of room for so many more bytes. It holds back enough of the disk for another
// checkpoint like the last, so that a full disk is never a dead end.
bool cw_journal_reserve(cw_journal *journal, size_t bytes, cw_error *error);
// From here the records survive the process. If the disk fails although room was reserved, the
// process exits, since it could only go on by acknowledging what it has not kept.
void cw_journal_append(cw_journal *journal, const cw_writer *records);
// Sends what was appended on its way to the disk, so that several files' syncs overlap.
void cw_journal_begin_sync(cw_journal *journal);
// What was appended then survives a power cut.
void cw_journal_sync(cw_journal *journal);
uint64_t cw_journal_length(cw_journal *journal);

_Noreturn void cw_exit_on_disk_failure(const char *path, const cw_error *error);
