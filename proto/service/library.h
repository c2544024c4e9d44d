// Snapshots of the library. One that several hold never changes: an edit first makes a copy, which
// shares the brains, levels and texts. So a long request reads the library without a lock.
#pragma once

#include "service/service.h"

struct cw_library {
    _Atomic size_t references;
    cw_library_entries brains; // by name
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
// Whether no edit lies between two entries of one name. The store writes those that differ.
bool cw_library_entries_equal(const cw_library_entry *left, const cw_library_entry *right);

// Makes that snapshot, which may be NULL, the service's. It takes over the reference, and gives
// back that of the last one.
cw_library *cw_service_swap_library(cw_service *service, cw_library *library);
// An edit lies between these two. A view must hold the library.
cw_library *cw_service_begin_edit(cw_service *service);
void cw_service_end_edit(cw_service *service);
