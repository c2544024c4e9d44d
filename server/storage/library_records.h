// The records of the library's entries, and of what a change to the library does to worlds. They
// hold results and not requests, so a log needs no earlier state of any other to replay.
#pragma once

#include "server/storage/record.h"
#include "server/storage/source_cache.h"

// Appends the records that lead from one snapshot to the other. `before` may be NULL, for none.
void cw_write_library_difference(cw_writer *records, const cw_library *before,
                                 const cw_library *after);
void cw_write_upgrade(cw_writer *records, const char *world, const cw_brain *brain,
                      const cw_renames *renames);
void cw_write_new_level(cw_writer *records, const char *world, const cw_level *level);

// Plays one of those records. The service holds the library, or the record's world.
bool cw_play_library_record(cw_record_kind kind, cw_cursor *fields, cw_service *service,
                            cw_source_cache *cache, cw_error *error);
// Plays those of a CHANGE record.
bool cw_play_change(cw_cursor *fields, cw_service *service, cw_source_cache *cache,
                    cw_error *error);
