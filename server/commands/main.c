#include "commands.h"

#include "server/os/system.h"

static const struct {
    const char *name, *summary;
    int (*run)(char **arguments);
} commands[] = {
    {"init", "Write a starter brain, scenario and test", cw_command_init},
    {"serve", "Run the daemon", cw_command_serve},
    {"run", "Simulate a scenario flat out, and time it", cw_command_run},
    {"test", "Run scenarios as tests of their brains", cw_command_test},
    {"plan", "Search for one plan", cw_command_plan},
    {"check", "Report every error and warning in brains, scenarios, levels and configs",
     cw_command_check},
    {"graph", "Draw a brain, as Graphviz DOT or Mermaid", cw_command_graph},
    {"level", "Convert a level to JSON, or draw it as SVG", cw_command_level},
    {"path", "Find shortest paths on a level, and time them", cw_command_path},
    {"call", "Send one request to a daemon", cw_command_call},
    {"load", "Play game servers against a daemon, and time their frames", cw_command_load},
    {"replay", "Play a recording back, and compare its hashes", cw_command_replay},
    {"schema", "Print a JSON Schema, or the protocol's OpenRPC document", cw_command_schema},
};

static void print_help(FILE *stream) {
    (void)fputs("Usage: clockwork COMMAND [ARGUMENT]...\n\n"
                "Clockwork thinks for a game's characters.\n\nCommands:\n",
                stream);
    for (size_t i = 0; i < CW_COUNT_OF(commands); i++) {
        (void)fprintf(stream, "  %-8s %s\n", commands[i].name, commands[i].summary);
    }
    (void)fputs("\n'clockwork COMMAND --help' describes one; 'clockwork --version' gives the "
                "version.\nExit status: 0 success, 1 a negative answer, 2 bad usage or unreadable "
                "input.\n",
                stream);
}

static int run_command(const char *name, char **arguments) {
    cw_nearest nearest = {.wanted = name};
    for (size_t i = 0; i < CW_COUNT_OF(commands); i++) {
        if (strcmp(commands[i].name, name) == 0) {
            return commands[i].run(arguments);
        }
        cw_nearest_offer(&nearest, commands[i].name);
    }
    cw_error error;
    cw_fail_unknown(&error, CW_INVALID, name[0] == '-' ? "option" : "command", name, nearest.best);
    return cw_complain("%s (see 'clockwork --help')", error.message);
}

static int dispatch(const char *name, char **arguments) {
    if (strcmp(name, "--version") == 0) {
        (void)puts("clockwork " CLOCKWORK_VERSION);
        return CW_EXIT_SUCCESS;
    }
    if (strcmp(name, "help") == 0 && arguments[0]) {
        return run_command(arguments[0], (char *[]){"--help", NULL});
    }
    if (strcmp(name, "help") == 0 || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_help(stdout);
        return CW_EXIT_SUCCESS;
    }
    return run_command(name, arguments);
}

int main(int argc, char **argv) {
    cw_reserve_standard_descriptors();
    if (argc < 2) {
        print_help(stderr);
        return CW_EXIT_USAGE;
    }
    int status = dispatch(argv[1], argv + 2);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return cw_complain("cannot write to standard output");
    }
    return status;
}
