// The versions that the library keeps of a brain, and the worlds that run them.
#pragma once

#include "service/method.h"

// Puts the names of the worlds that hold a brain of that name, unless it has the text of `except`.
void cw_put_holders(const cw_call *call, const char *key, const char *name, const cw_brain *except);
// Puts "versions", the latest first.
void cw_put_versions(const cw_call *call, const char *name);
extern const cw_rpc_param cw_version_fields[];

// The one that the parameters `name` and `version` give; without the second, the default.
const cw_library_entry *cw_named_version(const cw_call *call, cw_error *error);
// Fails unless the default version is the parameter `expect_version`, if that is given.
bool cw_check_expected_version(cw_call *call, const char *name, cw_error *error);
// The room that a log needs for a change to that brain.
size_t cw_bytes_to_log(const cw_service *service, const cw_brain *brain, size_t definition_length);
// Drops those before the latest limits.brain_versions, but not the default or one that a world
// runs.
void cw_trim_versions(cw_service *service, const char *name);
