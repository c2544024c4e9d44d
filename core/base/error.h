// Errors are values that carry a cause and a place. A function that can fail takes a cw_error last,
// fills it in and returns false or NULL; callers add the place on the way out.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    CW_INVALID,
    CW_NOT_FOUND,
    CW_EXISTS,
    CW_FORBIDDEN,
    CW_OVER_LIMIT,
    CW_FENCED,
    CW_WRONG_STATE,
    CW_ELSEWHERE,
    CW_INTERNAL,
} cw_error_code;

typedef struct {
    cw_error_code code;
    char message[512];
    char path[256];        // such as "actions.bake.effects[0]"; may be empty
    uint32_t line, column; // from 1; 0 when unknown
} cw_error;

// Sets the cause, clears the place and returns false. A long message is cut between characters.
__attribute__((format(printf, 3, 4))) bool cw_fail(cw_error *error, cw_error_code code,
                                                   const char *format, ...);
// Puts a step, such as "facts" or "[3]", in front of the path and returns false.
__attribute__((format(printf, 2, 3))) bool cw_fail_within(cw_error *error, const char *format, ...);
// "unknown WHAT 'NAME'", offering `nearest` unless that is NULL. Returns false.
bool cw_fail_unknown(cw_error *error, cw_error_code code, const char *what, const char *name,
                     const char *nearest);
