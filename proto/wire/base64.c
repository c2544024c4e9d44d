#include "wire/base64.h"

#include <assert.h>
#include <limits.h>
#include <openssl/evp.h>

size_t cw_base64_length(size_t size) {
    return (size + 2) / 3 * 4;
}

void cw_base64_encode(const void *bytes, size_t size, cw_writer *output) {
    assert(cw_base64_length(size) < INT_MAX);
    char *text = cw_writer_reserve(output, cw_base64_length(size) + 1);
    output->length += (size_t)EVP_EncodeBlock((unsigned char *)text, bytes, (int)size);
}

bool cw_base64_decode(const char *text, size_t length, cw_writer *output) {
    if (!length || length % 4 || length > INT_MAX) {
        return !length;
    }
    unsigned char *bytes = (unsigned char *)cw_writer_reserve(output, length / 4 * 3);
    // OpenSSL reads '=' anywhere as a zero, and counts the padding as bytes.
    if (memchr(text, '=', length - 2) ||
        EVP_DecodeBlock(bytes, (const unsigned char *)text, (int)length) != (int)(length / 4 * 3)) {
        return false;
    }
    size_t padding = (size_t)(text[length - 1] == '=') + (size_t)(text[length - 2] == '=');
    size_t size = length / 4 * 3 - padding;
    unsigned char last[5];
    EVP_EncodeBlock(last, bytes + size - (3 - padding), (int)(3 - padding));
    output->length += size;
    return memcmp(last, text + length - 4, 4) == 0;
}
