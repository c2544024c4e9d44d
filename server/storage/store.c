#include "server/storage/store.h"

#include <string.h>

enum { LONGEST_SAVE_NAME = 128 };

bool cw_check_save_name(const char *name, cw_error *error) {
    size_t length =
        strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.");
    return (length && length <= LONGEST_SAVE_NAME && !name[length] && name[0] != '.') ||
           cw_fail(error, CW_INVALID,
                   "a save's name is 1 to %d ASCII letters, digits, '_', '-' and '.', and does not "
                   "start with '.'",
                   LONGEST_SAVE_NAME);
}
