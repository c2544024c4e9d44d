#include "server/http/head.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

size_t cw_http_head_size(const char *bytes, size_t size, size_t known) {
    for (size_t at = known > 2 ? known : 2; at < size; at++) {
        size_t before = bytes[at - 1] == '\r' ? at - 2 : at - 1;
        if (bytes[at] == '\n' && bytes[before] == '\n') {
            return at + 1;
        }
    }
    return 0;
}

// Moves `*text` past the word, in any letter case, and past the white space after it.
static bool skip_word(const char **text, const char *end, const char *word) {
    size_t length = strlen(word);
    if ((size_t)(end - *text) < length || strncasecmp(*text, word, length) != 0) {
        return false;
    }
    *text += length;
    while (*text < end && isspace((unsigned char)**text)) {
        ++*text;
    }
    return true;
}

static bool is_hidden(const char *line, const char *end) {
    if (skip_word(&line, end, "upgrade:")) {
        return !skip_word(&line, end, "websocket") || line != end;
    }
    return skip_word(&line, end, "content-length:") || skip_word(&line, end, "transfer-encoding:");
}

void cw_http_head_rewrite(cw_writer *head) {
    cw_writer rewritten = {0};
    const char *line = head->bytes;
    const char *end = NULL;
    while ((end = memchr(line, '\n', head->length - (size_t)(line - head->bytes)))) {
        if (!is_hidden(line, end)) {
            cw_write_bytes(&rewritten, line, (size_t)(end + 1 - line));
        }
        if (line == head->bytes) {
            CW_WRITE_LITERAL(&rewritten, "Content-Length: 0\r\n");
        }
        line = end + 1;
    }
    cw_writer_free(head);
    *head = rewritten;
}
