#include "server/os/log.h"

#include "server/os/files.h"
#include "server/os/system.h"
#include "json/parse.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_MESSAGE = 2048, BUFFERED_BYTES = 4 << 20 };

const char *const cw_log_level_names[] = {"error", "warn", "info", "debug", "trace", NULL};
const char *const cw_log_format_names[] = {"text", "json", NULL};

// A process has one standard error, so this is its one global.
static struct {
    cw_log_level level;
    cw_log_format format;
    bool threaded;
    pthread_t thread;
    cw_monitor monitor; // guards the rest
    cw_writer lines;
    size_t dropped;
    bool writing, stopping;
} logger = {.level = CW_LOG_INFO};

void cw_log_set_level(cw_log_level level) {
    logger.level = level;
}

void cw_log_set_format(cw_log_format format) {
    logger.format = format;
}

static bool is_enabled(cw_log_level level) {
    return level <= logger.level;
}

// The length of the character at `text` if it is safe to show, else 0.
static size_t printable_length(const char *text) {
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        return bytes[0] >= ' ' && bytes[0] != 0x7F;
    }
    size_t length = 2 + (size_t)(bytes[0] >= 0xE0) + (size_t)(bytes[0] >= 0xF0);
    if (strnlen(text, length) < length || !cw_is_utf8(text, length)) {
        return 0;
    }
    bool control = bytes[0] == 0xC2 && bytes[1] < 0xA0;
    // U+2028 to U+202E and U+2066 to U+2069 break lines or reorder them.
    bool layout = bytes[0] == 0xE2 && ((bytes[1] == 0x80 && bytes[2] >= 0xA8 && bytes[2] <= 0xAE) ||
                                       (bytes[1] == 0x81 && bytes[2] >= 0xA6 && bytes[2] <= 0xA9));
    return control || layout ? 0 : length;
}

void cw_write_printable(cw_writer *writer, const char *text) {
    while (*text) {
        size_t length = printable_length(text);
        if (length) {
            cw_write_bytes(writer, text, length);
            text += length;
        } else {
            cw_write_format(writer, "\\x%02x", (unsigned char)*text++);
        }
    }
}

// Escaped as in a line of text, since a reader of the log may well print the value as it is.
static void put_printable(cw_writer *writer, const char *key, const char *text) {
    cw_writer printable = {0};
    cw_write_printable(&printable, text);
    cw_put_text(writer, key, cw_writer_text(&printable));
    cw_writer_free(&printable);
}

static void write_json_line(cw_writer *writer, const char *time, cw_log_level level,
                            const char *message, const char *const *fields) {
    cw_writer line = {0};
    cw_write_begin_object(&line);
    cw_put_text(&line, "time", time);
    cw_put_text(&line, "level", cw_log_level_names[level]);
    put_printable(&line, "message", message);
    for (; fields && fields[0]; fields += 2) {
        if (fields[1]) {
            put_printable(&line, fields[0], fields[1]);
        }
    }
    CW_WRITE_LITERAL(&line, "}\n");
    cw_write_bytes(writer, line.bytes, line.length);
    cw_writer_free(&line);
}

static void write_line(cw_writer *writer, cw_log_level level, const char *message,
                       const char *const *fields) {
    int64_t milliseconds = cw_date();
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm calendar;
    char date[32];
    size_t length = strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &calendar));
    (void)snprintf(date + length, sizeof date - length, ".%03dZ", (int)(milliseconds % 1000));
    if (logger.format == CW_LOG_JSON) {
        write_json_line(writer, date, level, message, fields);
        return;
    }
    cw_write_format(writer, "%s %-5s ", date, cw_log_level_names[level]);
    cw_write_printable(writer, message);
    CW_WRITE_LITERAL(writer, "\n");
}

void cw_log_line(cw_log_level level, const char *format, ...) {
    if (!is_enabled(level)) {
        return;
    }
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cw_log_fields(level, message, NULL);
}

void cw_log_fields(cw_log_level level, const char *message, const char *const *fields) {
    if (!is_enabled(level)) {
        return;
    }
    if (!logger.threaded) {
        cw_writer line = {0};
        write_line(&line, level, message, fields);
        cw_write_all(STDERR_FILENO, line.bytes, line.length);
        cw_writer_free(&line);
        return;
    }
    cw_monitor_enter(&logger.monitor);
    if (logger.lines.length < BUFFERED_BYTES) {
        write_line(&logger.lines, level, message, fields);
    } else {
        logger.dropped++;
    }
    cw_monitor_leave(&logger.monitor);
    cw_monitor_wake(&logger.monitor);
}

static void *drain(void *unused) {
    (void)unused;
    cw_writer taken = {0};
    cw_monitor_enter(&logger.monitor);
    while (logger.lines.length || !logger.stopping) {
        if (!logger.lines.length) {
            cw_monitor_wait(&logger.monitor, CW_NEVER);
            continue;
        }
        if (logger.dropped) {
            char message[64];
            (void)snprintf(message, sizeof message, "%zu log lines were dropped", logger.dropped);
            write_line(&logger.lines, CW_LOG_WARN, message, NULL);
            logger.dropped = 0;
        }
        cw_writer emptied = taken;
        taken = logger.lines;
        logger.lines = emptied;
        logger.writing = true;
        cw_monitor_leave(&logger.monitor);
        cw_write_all(STDERR_FILENO, taken.bytes, taken.length);
        taken.length = 0;
        cw_monitor_enter(&logger.monitor);
        logger.writing = false;
        cw_monitor_wake(&logger.monitor);
    }
    cw_writer_free(&taken);
    cw_writer_free(&logger.lines);
    cw_monitor_leave(&logger.monitor);
    return NULL;
}

void cw_log_start_thread(void) {
    cw_monitor_init(&logger.monitor);
    logger.threaded = true;
    logger.thread = cw_thread_start("cw-log", drain, NULL);
}

bool cw_log_flush(void) {
    if (!logger.threaded) {
        return true;
    }
    uint64_t deadline = cw_now() + CW_SECOND;
    cw_monitor_enter(&logger.monitor);
    while ((logger.lines.length || logger.writing) && cw_monitor_wait(&logger.monitor, deadline)) {
    }
    bool written = !logger.lines.length && !logger.writing;
    cw_monitor_leave(&logger.monitor);
    return written;
}

void cw_log_stop_thread(void) {
    if (!cw_log_flush()) {
        pthread_detach(logger.thread); // nobody reads the log, which must not prevent the exit
        return;
    }
    cw_monitor_enter(&logger.monitor);
    logger.stopping = true;
    cw_monitor_leave(&logger.monitor);
    cw_monitor_wake(&logger.monitor);
    pthread_join(logger.thread, NULL);
    logger.threaded = false;
}
