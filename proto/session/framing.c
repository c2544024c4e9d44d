#include "session/message.h"
#include "json/read.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

enum { KEPT_BUFFER = 1 << 18, HTTP_PREFIX = 16 };
// Longer lines are not parsed on the thread that every connection shares.
enum { SHORT_LINE = 2048 };
// A line that needs less is never refused for lack of memory, so worlds can always be deleted.
enum { ALWAYS_GRANTED = 1 << 20 };

struct cw_framer {
    const cw_service_options *options;
    cw_writer partial; // a line that has not ended yet
    size_t untrusted_bytes;
    bool trusted, skipping, ended;
};

static cw_message *new_message(void) {
    cw_arena arena = {0};
    cw_message *message = CW_NEW(&arena, cw_message, 1);
    message->arena = arena;
    message->size = cw_arena_size(&arena);
    return message;
}

static cw_message *failed_message(const cw_error *error) {
    cw_message *message = new_message();
    message->error = cw_arena_copy(&message->arena, error, sizeof *error);
    return message;
}

// A node for each value, a quarter more for what a handler makes of it, and a copy of the text.
static uint64_t bytes_to_parse(const cw_message *message) {
    uint64_t values = 1;
    for (const char *at = message->text; at < message->text + message->length; at++) {
        values += (*at == ',') | (*at == '[') | (*at == '{');
    }
    return values * sizeof(cJSON) * 5 / 4 + message->length;
}

void cw_message_parse(cw_message *message, const cw_service_options *options) {
    cw_error error;
    uint64_t bytes = message->length * sizeof(cJSON) < ALWAYS_GRANTED ? 0 : bytes_to_parse(message);
    cw_memory_budget *memory = bytes < ALWAYS_GRANTED ? NULL : options->memory;
    if (cw_memory_reserve(memory, CW_MEMORY_BRIEF, bytes, "parsing this line", &error)) {
        cw_json_options rules = {.max_depth = (uint32_t)options->limits.json_depth};
        message->json =
            cw_json_parse(&message->arena, message->text, message->length, rules, &error);
        cw_memory_release(memory, bytes);
    }
    message->error = message->json ? NULL : cw_arena_copy(&message->arena, &error, sizeof error);
    message->unparsed = false;
}

// `line` is without its line feed, and is copied.
static cw_message *read_line(const cw_framer *framer, const char *line, size_t length) {
    cw_message *message = new_message();
    message->text = cw_arena_text(&message->arena, line, length);
    message->length = length;
    message->unparsed = true;
    if (length <= SHORT_LINE || !framer->trusted) {
        cw_message_parse(message, framer->options);
    }
    message->size = cw_arena_size(&message->arena);
    return message;
}

size_t cw_message_size(const cw_message *message) {
    return message->size;
}

void cw_message_free(cw_message *message) {
    if (message) {
        cw_arena arena = message->arena;
        cw_arena_free(&arena);
    }
}

static bool gives_token(const cJSON *request, cw_keyring *keyring) {
    const char *method = cJSON_GetStringValue(cw_json_member(request, "method"));
    const cJSON *params = cw_json_member(request, "params");
    const char *token = cJSON_GetStringValue(cw_json_member(params, "token"));
    bool given = method && token && !strcmp(method, "server.auth");
    cw_grant *grant = given ? cw_keyring_find(keyring, token) : NULL;
    bool known = grant != NULL;
    cw_grant_release(grant);
    return known;
}

static bool authenticates(const cJSON *json, cw_keyring *keyring) {
    for (const cJSON *item = cJSON_IsArray(json) ? json->child : NULL; item; item = item->next) {
        if (gives_token(item, keyring)) {
            return true;
        }
    }
    return gives_token(json, keyring);
}

// A request line, or the header that every browser sends before a body.
static bool looks_like_http(const char *line, size_t length) {
    static const char *const openings[] = {"GET ",     "POST ",  "PUT ",     "HEAD ", "DELETE ",
                                           "OPTIONS ", "PATCH ", "CONNECT ", "TRACE "};
    if (!length || !isalpha((unsigned char)*line)) {
        return false;
    }
    for (size_t i = 0; i < CW_COUNT_OF(openings); i++) {
        if (length >= strlen(openings[i]) && !memcmp(line, openings[i], strlen(openings[i]))) {
            return true;
        }
    }
    return (length >= 5 && !strncasecmp(line, "host:", 5)) || memmem(line, length, " HTTP/", 6);
}

cw_framer *cw_framer_create(const cw_service_options *options) {
    cw_framer *framer = cw_allocate(1, sizeof *framer);
    framer->options = options;
    framer->trusted = !options->keyring;
    return framer;
}

void cw_framer_destroy(cw_framer *framer) {
    if (framer) {
        cw_writer_free(&framer->partial);
        free(framer);
    }
}

bool cw_framer_is_trusted(const cw_framer *framer) {
    return framer->trusted;
}

static cw_message *end_with(cw_framer *framer, cw_message *message, const char *reason) {
    framer->ended = true;
    message->closes = reason;
    return message;
}

static cw_message *refuse_http(cw_framer *framer) {
    return end_with(framer, new_message(), "it sent HTTP to the JSON-RPC port");
}

static cw_message *refuse_stranger(cw_framer *framer) {
    cw_error error;
    cw_fail_limit(&error, "bytes sent before server.auth", framer->untrusted_bytes,
                  "unauthenticated_bytes", framer->options->limits.unauthenticated_bytes);
    return end_with(framer, failed_message(&error), "it sent too much without a token");
}

static void forget_partial(cw_framer *framer) {
    framer->partial.length = 0;
    if (framer->partial.capacity > KEPT_BUFFER) {
        cw_writer_free(&framer->partial);
    }
}

static cw_message *refuse_long_line(cw_framer *framer, const char *piece, size_t length) {
    cw_write_bytes(&framer->partial, piece, length < HTTP_PREFIX ? length : HTTP_PREFIX);
    bool http = looks_like_http(framer->partial.bytes, framer->partial.length);
    forget_partial(framer);
    cw_error error;
    cw_fail(&error, CW_OVER_LIMIT,
            "the line is longer than the limit of %" PRIu64 " bytes (limits.line_bytes)",
            framer->options->limits.line_bytes);
    return http ? refuse_http(framer) : failed_message(&error);
}

// Each time that the buffer doubles, there must be room for that and for the message's copy.
static cw_message *refuse_if_too_long(cw_framer *framer, const char *piece, size_t length) {
    const cw_service_options *options = framer->options;
    size_t total = framer->partial.length + length;
    if (total > options->limits.line_bytes) {
        return refuse_long_line(framer, piece, length);
    }
    if (total <= framer->partial.capacity || 4 * total < ALWAYS_GRANTED) {
        return NULL;
    }
    cw_error error;
    if (cw_memory_reserve(options->memory, CW_MEMORY_BRIEF, 4 * total, "this line", &error)) {
        cw_memory_release(options->memory, 4 * total);
        return NULL;
    }
    forget_partial(framer);
    return failed_message(&error);
}

static cw_message *take_line(cw_framer *framer, const char *line, size_t length) {
    if (length >= 3 && !memcmp(line, "\xEF\xBB\xBF", 3)) { // .NET's stream writers start with one
        line += 3;
        length -= 3;
    }
    size_t blank = 0;
    while (blank < length && (line[blank] == ' ' || line[blank] == '\t' || line[blank] == '\r')) {
        blank++;
    }
    if (blank == length) {
        return NULL;
    }
    if (looks_like_http(line, length)) {
        return refuse_http(framer);
    }
    cw_message *message = read_line(framer, line, length);
    framer->trusted = framer->trusted || authenticates(message->json, framer->options->keyring);
    return message;
}

static cw_message *take_partial(cw_framer *framer) {
    cw_message *message = take_line(framer, framer->partial.bytes, framer->partial.length);
    forget_partial(framer);
    return message;
}

static cw_message *take_piece(cw_framer *framer, const char *piece, size_t length, bool ends_line) {
    const cw_limits *limits = &framer->options->limits;
    if (!framer->trusted) {
        framer->untrusted_bytes += length + ends_line;
        if (framer->untrusted_bytes > limits->unauthenticated_bytes) {
            return refuse_stranger(framer);
        }
    }
    cw_message *message = framer->skipping ? NULL : refuse_if_too_long(framer, piece, length);
    if (framer->skipping || message) {
        framer->skipping = !ends_line;
        return message;
    }
    if (ends_line && !framer->partial.length) {
        return take_line(framer, piece, length);
    }
    cw_write_bytes(&framer->partial, piece, length);
    return ends_line ? take_partial(framer) : NULL;
}

cw_message *cw_framer_take(cw_framer *framer, const char *piece, size_t length, bool last) {
    return framer->ended ? NULL : take_piece(framer, piece, length, last);
}

cw_message *cw_framer_next(cw_framer *framer, const char **bytes, size_t *length) {
    cw_message *message = NULL;
    while (*length && !message) {
        const char *piece = *bytes;
        const char *feed = framer->ended ? NULL : memchr(piece, '\n', *length);
        size_t size = feed ? (size_t)(feed - piece) : *length;
        *bytes += size + (feed != NULL);
        *length -= size + (feed != NULL);
        message = cw_framer_take(framer, piece, size, feed != NULL);
    }
    return message;
}

cw_message *cw_framer_finish(cw_framer *framer) {
    return framer->ended ? NULL : take_partial(framer);
}
