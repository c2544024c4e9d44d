#include "server/report/progress.h"

#include "server/os/files.h"
#include "server/os/system.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST_BAR = 20, NARROWEST_BAR = 8, TEXT_COLUMNS = 72 };
enum { USUAL_COLUMNS = 80, DRAW_MILLISECONDS = 100 };

#define ERASE_TO_END "\x1b[K"

cw_progress cw_progress_begin(void) {
    const char *kind = getenv("TERM");
    bool terminal = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
    return (cw_progress){.terminal = terminal, .start = cw_now()};
}

bool cw_progress_due(const cw_progress *progress) {
    return progress->terminal && cw_now() >= progress->next_draw;
}

static size_t terminal_columns(void) {
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

static void write_bar(cw_writer *line, double done, uint64_t elapsed, size_t columns) {
    // The figures matter more than the bar.
    int width = (int)fmin(fmax((double)columns - TEXT_COLUMNS, NARROWEST_BAR), WIDEST_BAR);
    CW_WRITE_LITERAL(line, "[");
    for (int place = 0; place < width; place++) {
        cw_write_bytes(line, place < (int)(done * width) ? "#" : ".", 1);
    }
    cw_write_format(line, "] %3d%%  ", (int)(done * 100));
    if (done > 0 && elapsed >= CW_SECOND) {
        double left = ceil((double)elapsed / (double)CW_SECOND * (1 - done) / done);
        cw_write_format(line, "%.0f:%02.0f left  ", floor(left / 60), fmod(left, 60));
    }
}

void cw_progress_draw(cw_progress *progress, double done, const char *format, ...) {
    if (!cw_progress_due(progress)) {
        return;
    }
    uint64_t now = cw_now();
    progress->next_draw = now + DRAW_MILLISECONDS * CW_MILLISECOND;
    progress->drawn = true;
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cw_writer line = {0};
    CW_WRITE_LITERAL(&line, "\r");
    size_t columns = terminal_columns();
    write_bar(&line, fmin(fmax(done, 0), 1), now - progress->start, columns);
    cw_write_bytes(&line, text, strlen(text));
    // With the carriage return this leaves the last column free, so the line never wraps.
    line.length = line.length < columns ? line.length : columns;
    CW_WRITE_LITERAL(&line, ERASE_TO_END);
    cw_write_all(STDERR_FILENO, line.bytes, line.length);
    cw_writer_free(&line);
}

void cw_progress_clear(cw_progress *progress) {
    static const char wipe[] = "\r" ERASE_TO_END;
    if (progress->drawn) {
        cw_write_all(STDERR_FILENO, wipe, sizeof wipe - 1);
        progress->drawn = false;
    }
}
