#include "json/writer.h"

#include "base/c_locale.h"
#include "json/decimal.h"
#include "json/unicode.h"

#include <stdarg.h>
#include <stdio.h>

enum { SMALLEST_BUFFER = 256, INDENT = 2 };

static const char hex_digits[] = "0123456789abcdef";

void cw_writer_free(cw_writer *writer) {
    free(writer->bytes);
    *writer = (cw_writer){0};
}

const char *cw_writer_text(cw_writer *writer) {
    *cw_writer_reserve(writer, 0) = '\0';
    return writer->bytes;
}

void cw_writer_grow(cw_writer *writer, size_t extra) {
    size_t wanted = writer->length + extra + 1;
    size_t doubled = writer->capacity ? writer->capacity * 2 : SMALLEST_BUFFER;
    writer->capacity = wanted > doubled ? wanted : doubled;
    writer->bytes = cw_reallocate(writer->bytes, writer->capacity, 1);
}

void cw_write_format(cw_writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = cw_vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length > 0) {
        va_start(arguments, format);
        cw_vsnprintf(cw_writer_reserve(writer, (size_t)length), (size_t)length + 1, format,
                     arguments);
        va_end(arguments);
        writer->length += (size_t)length;
    }
}

// Writes a comma if one is due, and returns room for `size` bytes.
static inline char *begin_value(cw_writer *writer, size_t size) {
    static const bool opens[256] = {['{'] = 1, ['['] = 1, [':'] = 1, ['\n'] = 1, [' '] = 1};
    char *out = cw_writer_reserve(writer, size + 1);
    *out = ',';
    return out + (writer->length && !opens[(unsigned char)out[-1]]);
}

static inline void end_at(cw_writer *writer, const char *end) {
    writer->length = (size_t)(end - writer->bytes);
}

void cw_write_raw(cw_writer *writer, const char *json, size_t length) {
    end_at(writer, (char *)memcpy(begin_value(writer, length), json, length) + length);
}

void cw_write_begin_object(cw_writer *writer) {
    cw_write_raw(writer, "{", 1);
}

void cw_write_end_object(cw_writer *writer) {
    CW_WRITE_LITERAL(writer, "}");
}

void cw_write_begin_array(cw_writer *writer) {
    cw_write_raw(writer, "[", 1);
}

void cw_write_end_array(cw_writer *writer) {
    CW_WRITE_LITERAL(writer, "]");
}

void cw_write_key(cw_writer *writer, const char *key) {
    cw_write_text_span(writer, key, strlen(key));
    CW_WRITE_LITERAL(writer, ":");
}

void cw_write_null(cw_writer *writer) {
    cw_write_raw(writer, "null", 4);
}

void cw_write_bool(cw_writer *writer, bool value) {
    cw_write_raw(writer, value ? "true" : "false", value ? 4 : 5);
}

void cw_write_integer(cw_writer *writer, int64_t value) {
    end_at(writer, cw_print_integer(begin_value(writer, CW_DECIMAL_ROOM), value));
}

void cw_write_number(cw_writer *writer, double value) {
    if (isfinite(value)) {
        end_at(writer, cw_print_double(begin_value(writer, CW_DECIMAL_ROOM), value));
    } else {
        cw_write_null(writer);
    }
}

void cw_write_float(cw_writer *writer, float value) {
    if (isfinite(value)) {
        end_at(writer, cw_print_float(begin_value(writer, CW_DECIMAL_ROOM), value));
    } else {
        cw_write_null(writer);
    }
}

void cw_write_vec3(cw_writer *writer, cw_vec3 value) {
    const float parts[] = {value.x, value.y, value.z};
    char *out = begin_value(writer, 3 * (CW_DECIMAL_ROOM + 1) + 1);
    for (size_t i = 0; i < 3; i++) {
        *out++ = i ? ',' : '[';
        out = isfinite(parts[i]) ? cw_print_float(out, parts[i]) : mempcpy(out, "null", 4);
    }
    *out++ = ']';
    end_at(writer, out);
}

// Writes one character that is not plain ASCII, and returns how many bytes it took.
static size_t write_special(cw_writer *writer, const char *text, size_t length) {
    static const char letters[] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    uint32_t code = 0;
    size_t size = cw_utf8_decode(text, length, &code);
    if (!size) {
        CW_WRITE_LITERAL(writer, "\xEF\xBF\xBD");
        return 1;
    }
    if (code < sizeof letters && letters[code]) {
        cw_write_bytes(writer, (const char[]){'\\', letters[code]}, 2);
    } else if (code < ' ' || code == 0x85 || code == 0x2028 || code == 0x2029) {
        cw_write_format(writer, "\\u%04x", code); // some readers split lines at the last three
    } else {
        cw_write_bytes(writer, text, size);
    }
    return size;
}

void cw_write_text_span(cw_writer *writer, const char *text, size_t length) {
    char *out = begin_value(writer, length + 2);
    *out++ = '"';
    for (size_t i = 0; i < length;) {
        char byte = text[i];
        if ((signed char)byte >= ' ' && byte != '"' && byte != '\\') {
            *out++ = byte;
            i++;
        } else {
            end_at(writer, out);
            i += write_special(writer, text + i, length - i);
            out = cw_writer_reserve(writer, length - i + 1);
        }
    }
    *out++ = '"';
    end_at(writer, out);
}

void cw_write_text(cw_writer *writer, const char *text) {
    if (text) {
        cw_write_text_span(writer, text, strlen(text));
    } else {
        cw_write_null(writer);
    }
}

void cw_write_hex(cw_writer *writer, uint64_t value) {
    char text[18] = {[0] = '"', [17] = '"'};
    for (int i = 16; i > 0; i--, value >>= 4) {
        text[i] = hex_digits[value & 15];
    }
    cw_write_raw(writer, text, sizeof text);
}

void cw_write_tree(cw_writer *writer, const cJSON *value) {
    int type = value ? value->type & 0xFF : cJSON_NULL;
    if (type == cJSON_Object || type == cJSON_Array) {
        cw_write_raw(writer, type == cJSON_Object ? "{" : "[", 1);
        for (const cJSON *child = value->child; child; child = child->next) {
            if (type == cJSON_Object) {
                cw_write_key(writer, child->string);
            }
            cw_write_tree(writer, child);
        }
        cw_write_bytes(writer, type == cJSON_Object ? "}" : "]", 1);
    } else if (type == cJSON_String) {
        cw_write_text(writer, value->valuestring);
    } else if (type == cJSON_Number) {
        cw_write_number(writer, value->valuedouble);
    } else if (type == cJSON_NULL) {
        cw_write_null(writer);
    } else {
        cw_write_bool(writer, type == cJSON_True);
    }
}

static void break_line(cw_writer *writer, int depth) {
    cw_write_format(writer, "\n%*s", depth * INDENT, "");
}

// A list of scalars stays on one line.
static void write_indented(cw_writer *writer, const cJSON *value, int depth) {
    if (!value || !value->child) {
        cw_write_tree(writer, value);
        return;
    }
    bool object = cJSON_IsObject(value);
    bool tall = object;
    for (const cJSON *child = value->child; child; child = child->next) {
        tall |= child->child != NULL;
    }
    cw_write_raw(writer, object ? "{" : "[", 1);
    for (const cJSON *child = value->child; child; child = child->next) {
        if (child != value->child) {
            cw_write_bytes(writer, ", ", tall ? 1 : 2);
        }
        if (tall) {
            break_line(writer, depth + 1);
        }
        if (object) {
            cw_write_key(writer, child->string);
            CW_WRITE_LITERAL(writer, " ");
        }
        write_indented(writer, child, depth + 1);
    }
    if (tall) {
        break_line(writer, depth);
    }
    cw_write_bytes(writer, object ? "}" : "]", 1);
}

void cw_write_indented(cw_writer *writer, const cJSON *value) {
    write_indented(writer, value, 0);
}

void cw_put_bool(cw_writer *writer, const char *key, bool value) {
    cw_write_key(writer, key);
    cw_write_bool(writer, value);
}

void cw_put_integer(cw_writer *writer, const char *key, int64_t value) {
    cw_write_key(writer, key);
    cw_write_integer(writer, value);
}

void cw_put_number(cw_writer *writer, const char *key, double value) {
    cw_write_key(writer, key);
    cw_write_number(writer, value);
}

void cw_put_text(cw_writer *writer, const char *key, const char *text) {
    cw_write_key(writer, key);
    cw_write_text(writer, text);
}

void cw_put_object(cw_writer *writer, const char *key) {
    cw_write_key(writer, key);
    cw_write_begin_object(writer);
}

void cw_put_array(cw_writer *writer, const char *key) {
    cw_write_key(writer, key);
    cw_write_begin_array(writer);
}
