// Brains for unit tests.
#pragma once

#include "brain/brain.h"

// Compiles the text or fails the test. Single quotes are left alone, and `name` may be left out.
// The caller releases the brain.
const cw_brain *test_brain(const char *json);

// Spells JSON without escapes: TEST_JSON({"facts": {"hp": 0}}).
#define TEST_JSON(...) #__VA_ARGS__
