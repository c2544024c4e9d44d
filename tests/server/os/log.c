#include "server/os/log.h"

#include <criterion/criterion.h>

static void check_printable(const char *text, const char *expected) {
    cw_writer writer = {0};
    cw_write_printable(&writer, text);
    cr_expect_str_eq(cw_writer_text(&writer), expected);
    cw_writer_free(&writer);
}

Test(log, ordinary_text_is_unchanged) {
    check_printable("Zoë's 村 \xF0\x9F\x90\xBA 100%s", "Zoë's 村 \xF0\x9F\x90\xBA 100%s");
}

Test(log, text_cannot_forge_a_line_or_drive_a_terminal) {
    check_printable("a\nb\r\x1b[2J\x7f", "a\\x0ab\\x0d\\x1b[2J\\x7f");
    check_printable("\xC2\x9B", "\\xc2\\x9b");
    check_printable("\xE2\x80\xA8", "\\xe2\\x80\\xa8");
}

Test(log, broken_characters_are_escaped) {
    check_printable("\xFFx\xE2\x82", "\\xffx\\xe2\\x82");
}
