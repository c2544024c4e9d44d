// Command-line flags: one table for each command gives both its parser and its help.
#pragma once

#include "base/error.h"
#include "base/memory.h"

enum { CW_EXIT_SUCCESS, CW_EXIT_NEGATIVE, CW_EXIT_USAGE };

typedef CW_VECTOR(const char *) cw_texts;

// Exactly one destination is set. It keeps its value when the flag is absent.
typedef struct {
    const char *name;  // without the dashes
    const char *value; // what help calls its value; NULL for a switch
    const char *help;
    bool *on;
    const char **text;
    cw_texts *texts; // emptied first; the flag may be repeated
    int64_t *integer;
    double *number;
    double min, max; // of an integer or a number
    uint32_t *choice;
    const char *const *choices; // ends with NULL
} cw_cli_flag;

typedef struct {
    const char *command, *operands, *summary;
    size_t min_operands, max_operands;
    const cw_cli_flag *flags;
    size_t flag_count;
} cw_cli_usage;

// Reads `--flag value` and `--flag=value` anywhere before `--`; the rest are operands, which borrow
// from `arguments`, a list that ends with NULL. False when the command should not go on: help or an
// error has been printed, and `status` is set.
bool cw_read_flags(const cw_cli_usage *usage, char **arguments, cw_texts *operands, int *status);

// Prints "clockwork: MESSAGE" on standard error, as plain text, and returns CW_EXIT_USAGE.
__attribute__((format(printf, 1, 2))) int cw_complain(const char *format, ...);
