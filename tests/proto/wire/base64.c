#include "wire/base64.h"

#include "base/random.h"

#include <criterion/criterion.h>

Test(base64, gives_the_vectors_of_the_standard) {
    const char *const encoded[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    for (size_t size = 0; size < CW_COUNT_OF(encoded); size++) {
        cw_writer text = {0};
        cw_base64_encode("foobar", size, &text);
        cr_expect_str_eq(cw_writer_text(&text), encoded[size]);
        cw_writer_free(&text);
    }
}

Test(base64, round_trips_any_bytes) {
    unsigned char bytes[200];
    for (size_t size = 1; size <= sizeof bytes; size++) {
        for (size_t index = 0; index < size; index++) {
            bytes[index] = (unsigned char)cw_hash_combine(size, index);
        }
        cw_writer text = {0};
        cw_writer decoded = {0};
        cw_base64_encode(bytes, size, &text);
        cr_assert(cw_base64_decode(text.bytes, text.length, &decoded));
        cr_assert(decoded.length == size && memcmp(decoded.bytes, bytes, size) == 0);
        cw_writer_free(&text);
        cw_writer_free(&decoded);
    }
}

Test(base64, refuses_what_it_would_not_write) {
    const char *const wrong[] = {"Zg", "Zg=", "Z===", "====", "Zh==", "Z=g=", "Zm 8", "Zm8\xff"};
    for (size_t index = 0; index < CW_COUNT_OF(wrong); index++) {
        cw_writer decoded = {0};
        cr_expect_not(cw_base64_decode(wrong[index], strlen(wrong[index]), &decoded), "%s",
                      wrong[index]);
        cw_writer_free(&decoded);
    }
}
