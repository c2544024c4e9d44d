// Snapshots of the library. One that several hold never changes: an edit first makes a copy, which
// shares the brains, levels and texts. So a long request reads the library without a lock.
#pragma once

#include "service/service.h"

struct cw_library {
    _Atomic size_t references;
    cw_library_entries brains; // the default version of each, by name
    cw_library_entries others; // the other versions that are kept, by name and then version
    cw_level_entries levels;   // by name
    uint64_t changes;          // puts and removals of brains
};

cw_library *cw_library_create(void);
cw_library *cw_library_retain(cw_library *library);
// It may be NULL.
void cw_library_release(cw_library *library);
// NULL when it has none of that name.
const cw_library_entry *cw_library_brain(const cw_library *library, const char *name);
const cw_level_entry *cw_library_level(const cw_library *library, const char *name);
// The default or another. NULL when it is not kept.
const cw_library_entry *cw_library_version(const cw_library *library, const char *name,
                                           uint64_t version);
// Its part of `others`, borrowed.
cw_library_entries cw_library_others(const cw_library *library, const char *name);
// The version with the highest number, or NULL.
const cw_library_entry *cw_library_latest(const cw_library *library, const char *name);
// The version that a world's brain is. Of several with its text that is the default, or else the
// latest. NULL when there is none.
const cw_library_entry *cw_library_identify(const cw_library *library, const cw_brain *brain);
// Whether no edit lies between two entries of one name. The store writes those that differ.
bool cw_library_entries_equal(const cw_library_entry *left, const cw_library_entry *right);

// Whether they have the same text. Either may be NULL, which is like no other.
bool cw_brains_equal(const cw_brain *left, const cw_brain *right);

// As cw_service_put_brain, but the default stays. The library must have a brain of that name.
const cw_library_entry *cw_service_keep_version(cw_service *service, const cw_brain *brain,
                                                const char *definition, uint64_t version);
// Unless it is the default.
void cw_service_drop_version(cw_service *service, const char *name, uint64_t version);

// Makes that snapshot, which may be NULL, the service's. It takes over the reference, and gives
// back that of the last one.
cw_library *cw_service_swap_library(cw_service *service, cw_library *library);
// An edit lies between these two. A view must hold the library.
cw_library *cw_service_begin_edit(cw_service *service);
void cw_service_end_edit(cw_service *service);
