// Bringing the library and worlds back from a store, and letting a world go to another daemon. A
// world keeps its lease, its run tokens and its event cursors.
#pragma once

#include "server/storage/logs.h"
#include "server/storage/replay.h"

// Plays the library and then every world, several at a time, into an empty service, and logs what
// came of it. A library that is refused is left untouched; a world is set aside, and the others go
// on. `found` says whether the store had anything.
bool cw_recover(cw_logs *logs, cw_service *service, cw_file_digests *digests, bool *found,
                cw_error *error);

// An empty service with the same options, but for hooks that reach nothing.
cw_service *cw_create_private_service(const cw_service *like);

// A world that has been replayed, in a service of its own.
typedef struct {
    cw_service *service; // it has no world if the log ends before its world was made
    cw_store_log *stored;
    cw_replay_report report;
} cw_recovered_world;

// On any thread, holding nothing. Of `service`, it reads only the options.
bool cw_recover_world(cw_logs *logs, const cw_service *service, cw_source_cache *cache,
                      const char *id, cw_recovered_world *recovered, cw_error *error);
// In a turn that holds its name, which is free: takes over `recovered`. The world has a new epoch,
// and refuses changes until cw_log_checkpoint of its log has succeeded.
cw_hosted *cw_adopt_world(cw_logs *logs, cw_service *service, cw_recovered_world *recovered);
// In a turn that holds it: closes its log, and tells its subscribers where to ask for it. To
// hand it over without a replay, call cw_log_checkpoint first.
void cw_release_world(cw_service *service, cw_hosted *world, const char *address);
