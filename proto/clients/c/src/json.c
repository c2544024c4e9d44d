#include "json.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 512, MOST_DIGITS = 40 };

// A list's items follow it in memory.
struct clockwork_json {
    const char *key, *text;
    const clockwork_json *next;
    uint32_t count; // of items; 1 for true
    clockwork_json_kind kind;
};

typedef struct {
    const char *at;
    clockwork_json *free_node;
    char *free_text;
} parser;

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static void skip_space(parser *reading) {
    while (*reading->at == ' ' || *reading->at == '\t' || *reading->at == '\r' ||
           *reading->at == '\n') {
        reading->at++;
    }
}

static bool take(parser *reading, char wanted) {
    bool found = *reading->at == wanted;
    reading->at += found;
    return found;
}

static bool take_word(parser *reading, const char *word) {
    bool found = strncmp(reading->at, word, strlen(word)) == 0;
    reading->at += found ? strlen(word) : 0;
    return found;
}

static bool take_digits(parser *reading) {
    const char *start = reading->at;
    while (is_digit(*reading->at)) {
        reading->at++;
    }
    return reading->at > start;
}

// 0 if they are not four hexadecimal digits.
static uint32_t read_hex(parser *reading) {
    char digits[5] = {0};
    for (int index = 0; index < 4; index++) {
        if (!*reading->at || !strchr("0123456789abcdefABCDEF", *reading->at)) {
            return 0;
        }
        digits[index] = *reading->at++;
    }
    return (uint32_t)strtoul(digits, NULL, 16);
}

static bool read_code_point(parser *reading) {
    uint32_t code = read_hex(reading);
    if (code >= 0xD800 && code < 0xE000) {
        uint32_t low = code < 0xDC00 && take_word(reading, "\\u") ? read_hex(reading) : 0;
        code = low >= 0xDC00 && low < 0xE000 ? 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF)) : 0;
    }
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *reading->free_text++ = (char)(leads[more] | code >> 6 * more);
    while (more--) {
        *reading->free_text++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    }
    return code != 0;
}

static bool read_escape(parser *reading) {
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = *reading->at ? strchr(letters, *reading->at) : NULL;
    if (!letter) {
        return take(reading, 'u') && read_code_point(reading);
    }
    reading->at++;
    *reading->free_text++ = "\"\\/\b\f\n\r\t"[letter - letters];
    return true;
}

static bool read_string(parser *reading, const char **text) {
    *text = reading->free_text;
    if (!take(reading, '"')) {
        return false;
    }
    while (!take(reading, '"')) {
        if ((unsigned char)*reading->at < ' ') {
            return false;
        }
        if (!take(reading, '\\')) {
            *reading->free_text++ = *reading->at++;
        } else if (!read_escape(reading)) {
            return false;
        }
    }
    *reading->free_text++ = '\0';
    return true;
}

static bool read_number(parser *reading, const char **text) {
    const char *start = reading->at;
    take(reading, '-');
    if (!(take(reading, '0') || take_digits(reading)) ||
        (take(reading, '.') && !take_digits(reading))) {
        return false;
    }
    if (take(reading, 'e') || take(reading, 'E')) {
        reading->at += *reading->at == '+' || *reading->at == '-';
        if (!take_digits(reading)) {
            return false;
        }
    }
    size_t length = (size_t)(reading->at - start);
    *text = memcpy(reading->free_text, start, length);
    reading->free_text += length;
    *reading->free_text++ = '\0';
    return true;
}

static bool read_value(parser *reading, const char *key, int depth);

static bool read_items(parser *reading, clockwork_json *list, char closing, int depth) {
    skip_space(reading);
    if (take(reading, closing)) {
        return true;
    }
    clockwork_json *last = NULL;
    do {
        const char *key = "";
        skip_space(reading);
        if (list->kind == CLOCKWORK_JSON_OBJECT) {
            bool named = read_string(reading, &key);
            skip_space(reading);
            if (!named || !take(reading, ':')) {
                return false;
            }
        }
        if (last) {
            last->next = reading->free_node;
        }
        last = reading->free_node;
        list->count++;
        if (depth == DEEPEST || !read_value(reading, key, depth + 1)) {
            return false;
        }
    } while (take(reading, ','));
    return take(reading, closing);
}

static bool read_value(parser *reading, const char *key, int depth) {
    clockwork_json *value = reading->free_node++;
    *value = (clockwork_json){.key = key, .text = ""};
    bool valid = true;
    skip_space(reading);
    if (*reading->at == '"') {
        value->kind = CLOCKWORK_JSON_TEXT;
        valid = read_string(reading, &value->text);
    } else if (*reading->at == '-' || is_digit(*reading->at)) {
        value->kind = CLOCKWORK_JSON_NUMBER;
        valid = read_number(reading, &value->text);
    } else if (take(reading, '[')) {
        value->kind = CLOCKWORK_JSON_ARRAY;
        valid = read_items(reading, value, ']', depth);
    } else if (take(reading, '{')) {
        value->kind = CLOCKWORK_JSON_OBJECT;
        valid = read_items(reading, value, '}', depth);
    } else if (!take_word(reading, "null")) {
        value->kind = CLOCKWORK_JSON_BOOL;
        value->count = take_word(reading, "true");
        valid = value->count || take_word(reading, "false");
    }
    skip_space(reading);
    return valid;
}

clockwork_json *cwc_parse(const char *text, size_t length) {
    size_t nodes = 1;
    for (size_t index = 0; index < length; index++) {
        nodes += text[index] == ',' || text[index] == '[' || text[index] == '{';
    }
    if (length >= UINT32_MAX || nodes > SIZE_MAX / 2 / (sizeof(clockwork_json) + 1)) {
        return NULL;
    }
    // No text grows when it is read, but for the NUL after a number.
    clockwork_json *root = malloc(nodes * sizeof *root + length + nodes);
    if (!root) {
        return NULL;
    }
    parser reading = {text, root, (char *)(root + nodes)};
    if (!read_value(&reading, "", 0) || reading.at != text + length) {
        free(root);
        return NULL;
    }
    return root;
}

clockwork_json_kind clockwork_json_kind_of(const clockwork_json *value) {
    return value ? value->kind : CLOCKWORK_JSON_NULL;
}

size_t clockwork_json_count(const clockwork_json *list) {
    return list && list->kind >= CLOCKWORK_JSON_ARRAY ? list->count : 0;
}

const clockwork_json *clockwork_json_next(const clockwork_json *item) {
    return item ? item->next : NULL;
}

const clockwork_json *clockwork_json_at(const clockwork_json *list, size_t index) {
    const clockwork_json *item = index < clockwork_json_count(list) ? list + 1 : NULL;
    while (item && index--) {
        item = item->next;
    }
    return item;
}

const clockwork_json *clockwork_json_get(const clockwork_json *object, const char *key) {
    bool is_object = clockwork_json_kind_of(object) == CLOCKWORK_JSON_OBJECT;
    const clockwork_json *member = is_object ? clockwork_json_at(object, 0) : NULL;
    while (member && strcmp(member->key, key) != 0) {
        member = member->next;
    }
    return member;
}

const char *clockwork_json_key(const clockwork_json *member) {
    return member ? member->key : "";
}

const char *clockwork_json_text(const clockwork_json *value) {
    return value ? value->text : "";
}

bool clockwork_json_bool(const clockwork_json *value) {
    return value && value->kind == CLOCKWORK_JSON_BOOL && value->count;
}

// strtod wants the locale's decimal point, so it is given none: 1.25 becomes 125e-2.
double clockwork_json_number(const clockwork_json *value) {
    if (clockwork_json_kind_of(value) != CLOCKWORK_JSON_NUMBER) {
        return 0;
    }
    char digits[MOST_DIGITS + 32] = "0";
    size_t count = 1;
    long long exponent = 0;
    bool fraction = false;
    const char *at = value->text + (*value->text == '-');
    for (; is_digit(*at) || *at == '.'; at++) {
        if (*at == '.') {
            fraction = true;
        } else if (count > MOST_DIGITS) {
            exponent += !fraction;
        } else {
            digits[count] = *at;
            count += count > 1 || *at != '0';
            exponent -= fraction;
        }
    }
    long long given = *at ? strtoll(at + 1, NULL, 10) : 0;
    exponent += given > INT32_MAX ? INT32_MAX : given < INT32_MIN ? INT32_MIN : given;
    snprintf(digits + count, sizeof digits - count, "e%lld", exponent);
    double size = strtod(digits, NULL);
    return *value->text == '-' ? -size : size;
}

const char *cwc_text_of(const clockwork_json *object, const char *key) {
    return clockwork_json_text(clockwork_json_get(object, key));
}

long long cwc_integer_of(const clockwork_json *object, const char *key) {
    return strtoll(cwc_text_of(object, key), NULL, 10);
}

bool cwc_fail(clockwork_error *error, int code, const char *format, ...) {
    if (error) {
        *error = (clockwork_error){.code = code};
        va_list list;
        va_start(list, format);
        vsnprintf(error->message, sizeof error->message, format, list);
        va_end(list);
    }
    return false;
}

const clockwork_json *cwc_result(const clockwork_json *reply, size_t index,
                                 clockwork_error *error) {
    if (clockwork_json_kind_of(reply) == CLOCKWORK_JSON_ARRAY) {
        reply = clockwork_json_at(reply, index);
    }
    const clockwork_json *result = clockwork_json_get(reply, "result");
    const clockwork_json *refusal = clockwork_json_get(reply, "error");
    if (!result) {
        int code = (int)cwc_integer_of(refusal, "code");
        cwc_fail(error, code ? code : CLOCKWORK_INTERNAL, "%s",
                 refusal ? cwc_text_of(refusal, "message") : "a reply has no result");
        snprintf(error->path, sizeof error->path, "%s",
                 cwc_text_of(clockwork_json_get(refusal, "data"), "path"));
    }
    return result;
}

const char *cwc_redirect_in(const clockwork_json *reply) {
    bool batch = clockwork_json_kind_of(reply) == CLOCKWORK_JSON_ARRAY;
    const clockwork_json *error =
        clockwork_json_get(batch ? clockwork_json_at(reply, 0) : reply, "error");
    return cwc_integer_of(error, "code") == CLOCKWORK_MOVED
               ? cwc_text_of(clockwork_json_get(error, "data"), "address")
               : NULL;
}
