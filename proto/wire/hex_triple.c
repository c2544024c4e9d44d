#include "wire/hex_triple.h"

enum { MOST_DIGITS = 16 };

void cw_write_triple(cw_writer *writer, cw_triple triple) {
    char text[3 * (MOST_DIGITS + 1) + 1];
    char *end = text + sizeof text;
    char *at = end;
    *--at = '"';
    for (int part = 2; part >= 0; part--) {
        uint64_t value = triple.parts[part];
        do {
            *--at = "0123456789abcdef"[value & 15];
            value >>= 4;
        } while (value);
        *--at = part ? '-' : '"';
    }
    cw_write_raw(writer, at, (size_t)(end - at));
}

static int digit_value(char digit) {
    if (digit >= '0' && digit <= '9') {
        return digit - '0';
    }
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

bool cw_parse_triple(const char *text, cw_triple *triple) {
    for (int part = 0; part < 3; part++) {
        uint64_t value = 0;
        size_t count = 0;
        for (; count < MOST_DIGITS && digit_value(text[count]) >= 0; count++) {
            value = value << 4 | (uint64_t)digit_value(text[count]);
        }
        if (!count || (count > 1 && *text == '0') || text[count] != (part < 2 ? '-' : '\0')) {
            return false;
        }
        triple->parts[part] = value;
        text += count + 1;
    }
    return true;
}
