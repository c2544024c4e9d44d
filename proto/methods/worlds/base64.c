#include "methods/worlds/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

size_t cw_base64_length(size_t size) {
    return (size + 2) / 3 * 4;
}

void cw_base64_encode(const void *bytes, size_t size, cw_writer *output) {
    const unsigned char *input = bytes;
    char *text = cw_writer_reserve(output, cw_base64_length(size));
    for (size_t at = 0; at < size; at += 3) {
        size_t count = size - at < 3 ? size - at : 3;
        uint32_t group = 0;
        for (size_t byte = 0; byte < count; byte++) {
            group |= (uint32_t)input[at + byte] << (16 - 8 * byte);
        }
        for (size_t digit = 0; digit < 4; digit++) {
            *text++ = (char)(digit <= count ? alphabet[(group >> (18 - 6 * digit)) & 63] : '=');
        }
    }
    output->length += cw_base64_length(size);
}

bool cw_base64_decode(const char *text, size_t length, cw_writer *output) {
    if (length % 4) {
        return false;
    }
    for (int padding = 0; padding < 2 && length && text[length - 1] == '='; padding++) {
        length--;
    }
    unsigned char digits[256] = {0}; // a digit's value plus one
    for (size_t digit = 0; digit < 64; digit++) {
        digits[(unsigned char)alphabet[digit]] = (unsigned char)(digit + 1);
    }
    unsigned char *bytes = (unsigned char *)cw_writer_reserve(output, length);
    size_t size = 0;
    uint32_t pending = 0;
    uint32_t bits = 0;
    for (size_t at = 0; at < length; at++) {
        uint32_t digit = digits[(unsigned char)text[at]];
        if (!digit) {
            return false;
        }
        pending = pending << 6 | (digit - 1);
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            bytes[size++] = (unsigned char)(pending >> bits);
            pending &= (1U << bits) - 1;
        }
    }
    output->length += size;
    return pending == 0;
}
