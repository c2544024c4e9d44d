// Runs one scenario as a test, in simulated time, until its expectations are decided.
#pragma once

#include "server/config/source_files.h"
#include "server/testing/results.h"

// Adds a case for each expectation, and for each other entry that could not play. The world has
// just been started from `file`, and has passed the check below.
void cw_run_test(cw_service *service, cw_hosted *world, const cw_source_file *file,
                 cw_test_result *result);

// Fails if the world's timeline expects nothing, or nothing would end the test.
bool cw_check_testable(const cw_hosted *world, cw_error *error);
