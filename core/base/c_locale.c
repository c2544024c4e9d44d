#include "base/c_locale.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t shared_locale;

static void create_locale(void) {
    shared_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!shared_locale) { // out of memory
        abort();
    }
}

static locale_t c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_locale);
    return shared_locale;
}

double cw_strtod(const char *text, char **end) {
    return strtod_l(text, end, c_locale());
}

int cw_vsnprintf(char *out, size_t size, const char *format, va_list arguments) {
    locale_t previous = uselocale(c_locale());
    int length = vsnprintf(out, size, format, arguments);
    uselocale(previous);
    return length;
}

int cw_snprintf(char *out, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = cw_vsnprintf(out, size, format, arguments);
    va_end(arguments);
    return length;
}
