// Ends a switch that has handled every value that can occur.
#pragma once

#include <assert.h>

// A switch over an enum names each value and has no `default:`, so that a forgotten one does not
// compile. This follows such a switch. Where only a few values can occur, it is the `default:`.
#define CW_UNREACHABLE() (assert(!"unreachable"), __builtin_unreachable())
