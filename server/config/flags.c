#include "server/config/flags.h"

#include "base/names.h"
#include "server/os/log.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { HELP_COLUMN = 24, LONGEST_COMPLAINT = 2048 };

int cw_complain(const char *format, ...) {
    char message[LONGEST_COMPLAINT];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cw_writer line = {0};
    cw_write_printable(&line, message);
    (void)fprintf(stderr, "clockwork: %s\n", cw_writer_text(&line));
    cw_writer_free(&line);
    return CW_EXIT_USAGE;
}

static void print_help(const cw_cli_usage *usage) {
    printf("Usage: clockwork %s %s [OPTION]...\n\n%s\n\nOptions:\n", usage->command,
           usage->operands, usage->summary);
    for (size_t i = 0; i < usage->flag_count; i++) {
        const cw_cli_flag *flag = &usage->flags[i];
        int width = printf("  --%s %s", flag->name, flag->value ? flag->value : "");
        printf("%*s %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", flag->help);
    }
    printf("%-*s Show this help\n", HELP_COLUMN, "  --help");
}

static const cw_cli_flag *find_flag(const cw_cli_usage *usage, const char *argument,
                                    cw_error *error) {
    char name[64];
    const char *start = argument + (argument[1] == '-' ? 2 : 1);
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    cw_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < usage->flag_count; i++) {
        if (argument[1] == '-' && strcmp(usage->flags[i].name, name) == 0) {
            return &usage->flags[i];
        }
        cw_nearest_offer(&nearest, usage->flags[i].name);
    }
    if (nearest.best) {
        cw_fail(error, CW_INVALID, "unknown option '%s'; did you mean '--%s'?", argument,
                nearest.best);
    } else {
        cw_fail(error, CW_INVALID, "unknown option '%s'", argument);
    }
    return NULL;
}

static bool set_numeric(const cw_cli_flag *flag, const char *value, cw_error *error) {
    char *end = NULL;
    double number = strtod(value, &end);
    bool decimal = end != value && !*end && value[strspn(value, "0123456789+-.eE")] == '\0';
    if (!decimal || number < flag->min || number > flag->max ||
        (flag->integer && number != floor(number))) {
        return cw_fail(error, CW_INVALID, "--%s takes %s from %.15g to %.15g, not '%s'", flag->name,
                       flag->integer ? "an integer" : "a number", flag->min, flag->max, value);
    }
    if (flag->integer) {
        *flag->integer = (int64_t)number;
    } else {
        *flag->number = number;
    }
    return true;
}

static bool set_choice(const cw_cli_flag *flag, const char *value, cw_error *error) {
    for (uint32_t i = 0; flag->choices[i]; i++) {
        if (strcmp(flag->choices[i], value) == 0) {
            *flag->choice = i;
            return true;
        }
    }
    cw_writer choices = {0};
    for (uint32_t i = 0; flag->choices[i]; i++) {
        cw_write_format(&choices, "%s%s", i ? ", " : "", flag->choices[i]);
    }
    cw_fail(error, CW_INVALID, "--%s takes one of %s, not '%s'", flag->name,
            cw_writer_text(&choices), value);
    cw_writer_free(&choices);
    return false;
}

static bool set_value(const cw_cli_flag *flag, const char *value, cw_error *error) {
    if (flag->text) {
        *flag->text = value;
        return true;
    }
    if (flag->texts) {
        CW_PUSH(*flag->texts, value);
        return true;
    }
    return flag->choice ? set_choice(flag, value, error) : set_numeric(flag, value, error);
}

// Moves `*cursor` on to the flag's value when that is the next argument.
static bool read_flag(const cw_cli_usage *usage, char ***cursor, cw_error *error) {
    const cw_cli_flag *flag = find_flag(usage, **cursor, error);
    if (!flag) {
        return false;
    }
    const char *equals = strchr(**cursor, '=');
    if (flag->on) {
        *flag->on = true;
        return !equals || cw_fail(error, CW_INVALID, "--%s takes no value", flag->name);
    }
    const char *value = equals ? equals + 1 : *++*cursor;
    if (!value || !*value || (!equals && strncmp(value, "--", 2) == 0)) {
        return cw_fail(error, CW_INVALID, "--%s needs a value: %s", flag->name, flag->value);
    }
    return set_value(flag, value, error);
}

static bool read_arguments(const cw_cli_usage *usage, char **cursor, cw_texts *operands,
                           cw_error *error) {
    bool only_operands = false;
    for (; *cursor; cursor++) {
        if (only_operands || (*cursor)[0] != '-' || !(*cursor)[1]) {
            CW_PUSH(*operands, *cursor);
        } else if (strcmp(*cursor, "--") == 0) {
            only_operands = true;
        } else if (!read_flag(usage, &cursor, error)) {
            return false;
        }
    }
    if (operands->count < usage->min_operands) {
        return cw_fail(error, CW_INVALID, "%s needs %s", usage->command, usage->operands);
    }
    if (operands->count > usage->max_operands) {
        return cw_fail(error, CW_INVALID, "unexpected argument '%s'",
                       operands->items[usage->max_operands]);
    }
    return true;
}

bool cw_read_flags(const cw_cli_usage *usage, char **arguments, cw_texts *operands, int *status) {
    for (char **cursor = arguments; *cursor && strcmp(*cursor, "--") != 0; cursor++) {
        if (strcmp(*cursor, "--help") == 0 || strcmp(*cursor, "-h") == 0) {
            print_help(usage);
            *status = CW_EXIT_SUCCESS;
            return false;
        }
    }
    for (size_t i = 0; i < usage->flag_count; i++) {
        if (usage->flags[i].texts) {
            usage->flags[i].texts->count = 0;
        }
    }
    cw_error error;
    if (!read_arguments(usage, arguments, operands, &error)) {
        *status = cw_complain("%s (see 'clockwork %s --help')", error.message, usage->command);
        return false;
    }
    return true;
}
