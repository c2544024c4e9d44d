// The tokens of JSON, private to this layer. A scanner works on its own terminated copy of the
// text: the zero stops every loop, and strings are unescaped in place.
#pragma once

#include "json/unicode.h"

typedef struct {
    cw_text_span source;
    char *start, *at; // in the copy
    bool file;
    cw_error *error;
} cw_scanner;

// Each of these fails at the scanner's position.
bool cw_scan_fail(cw_scanner *scanner, const char *message);
bool cw_scan_unexpected(cw_scanner *scanner, const char *wanted);

bool cw_scan_gap(cw_scanner *scanner);

// Skips white space, and comments in a file.
static inline bool cw_scan_space(cw_scanner *scanner) {
    scanner->at += *scanner->at == ' ';
    return ((unsigned char)*scanner->at > ' ' && *scanner->at != '/') || cw_scan_gap(scanner);
}

// From the opening quote.
bool cw_scan_string(cw_scanner *scanner, char **text);
bool cw_scan_number(cw_scanner *scanner, double *number);
