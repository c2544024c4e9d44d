// A cursor over text, for the formats that are not JSON. Lines may end in LF, CRLF or CR.
#pragma once

#include "json/unicode.h"

typedef struct {
    cw_text_span text;
    size_t at;
    cw_error *error;
} cw_text_cursor;

// Sets the error, with the line and column of `offset`, and returns false.
__attribute__((format(printf, 3, 4))) bool cw_text_fail(const cw_text_cursor *cursor, size_t offset,
                                                        const char *format, ...);
// Fails with "expected WANTED, found ...", for what is at the cursor.
bool cw_text_expected(const cw_text_cursor *cursor, const char *wanted);

// The byte at the cursor, or 0 at the end.
char cw_text_peek(const cw_text_cursor *cursor);
// Passes spaces and tabs, and says whether the line has more.
bool cw_text_has_more(cw_text_cursor *cursor);
// Passes line ends as well, and says whether the text has more.
bool cw_text_skip_blank(cw_text_cursor *cursor);
// The rest of the line, less spaces at its end. The cursor moves to the next line.
cw_text_span cw_text_line(cw_text_cursor *cursor);
// Passes the next word of the line if it is this one, in either case.
bool cw_text_take_word(cw_text_cursor *cursor, const char *word);
// The next word of the line as a decimal number of at most this magnitude. It ends at a space or at
// one of `ends`.
bool cw_text_number(cw_text_cursor *cursor, const char *ends, double most, double *number);
