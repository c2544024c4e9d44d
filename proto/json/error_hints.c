#include "json/error_hints.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_WORD = 40 };

static const char *character_hint(uint32_t code) {
    if ((code >= 0x2018 && code <= 0x201F) || code == 0xAB || code == 0xBB) {
        return "a curly quote; JSON needs straight double quotes (\")";
    }
    if (code == 0xA0 || (code >= 0x2000 && code <= 0x200D) || code == 0x202F || code == 0x3000) {
        return "a no-break or other special space; use a plain space";
    }
    if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212) {
        return "a typographic dash; use a plain minus sign (-)";
    }
    if (code >= 0xFF01 && code <= 0xFF5E) {
        return "a full-width character; use its ASCII form";
    }
    switch (code) {
    case 0:
        return "a zero byte; the text is binary, or not UTF-8";
    case 0xFEFF:
        return "a byte-order mark";
    case '\'':
        return "a single quote; JSON needs double quotes (\")";
    case '#':
        return "'#'; in a file, a comment starts with //";
    case '/':
        return "'/'; comments (// and /* */) are allowed only in files";
    case '"':
        return "a string; is a comma, a colon or a quote missing before it?";
    default:
        return NULL;
    }
}

static const char *word_hint(const char *word, size_t length) {
    static const struct {
        const char *word, *hint;
    } hints[] = {
        {"true", "write true, in lower case"},
        {"false", "write false, in lower case"},
        {"null", "write null, in lower case"},
        {"none", "write null"},
        {"nil", "write null"},
        {"nan", "numbers must be finite"},
        {"inf", "numbers must be finite"},
        {"infinity", "numbers must be finite"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(hints); i++) {
        if (strlen(hints[i].word) == length && !strncasecmp(word, hints[i].word, length)) {
            return strncmp(word, hints[i].word, length) != 0 || i > 2
                       ? hints[i].hint
                       : "is a comma or a colon missing?";
        }
    }
    return "keys and strings need double quotes";
}

bool cw_fail_unexpected(cw_text_span text, size_t offset, const char *wanted, cw_error *error) {
    const char *at = text.bytes + offset;
    size_t left = text.length - offset;
    uint32_t code = 0;
    if (!left) {
        return cw_fail(error, CW_INVALID, "expected %s, found the end of the text", wanted);
    }
    size_t size = cw_utf8_decode(at, left, &code);
    if (!size) {
        return cw_fail(error, CW_INVALID, "byte 0x%02X is not valid UTF-8; save the text as UTF-8",
                       (unsigned char)*at);
    }
    const char *hint = character_hint(code);
    if (hint) {
        return cw_fail(error, CW_INVALID, "expected %s, found %s", wanted, hint);
    }
    if (code < 0x80 && isalpha((int)code)) {
        while (size < left && size < LONGEST_WORD &&
               (isalnum((unsigned char)at[size]) || at[size] == '_')) {
            size++;
        }
        return cw_fail(error, CW_INVALID, "expected %s, found '%.*s'; %s", wanted, (int)size, at,
                       word_hint(at, size));
    }
    if (code > ' ' && code < 0x7F) {
        return cw_fail(error, CW_INVALID, "expected %s, found '%c'", wanted, *at);
    }
    return cw_fail(error, CW_INVALID, "expected %s, found the character U+%04X", wanted, code);
}
