#include "commands.h"

#include "server/config/schemas.h"

static int print_schema(cw_invocation *invocation, void *options) {
    (void)options;
    const char *name = invocation->operands.items[0];
    for (cw_schema_kind kind = 0; cw_schema_names[kind]; kind++) {
        if (strcmp(cw_schema_names[kind], name) == 0) {
            cw_writer writer = {0};
            cw_write_schema(&writer, kind);
            (void)fputs(cw_writer_text(&writer), stdout);
            cw_writer_free(&writer);
            return CW_EXIT_SUCCESS;
        }
    }
    return cw_complain("schema takes brain, scenario, config, level or openrpc, not '%s'", name);
}

int cw_command_schema(char **arguments) {
    cw_invocation invocation;
    const cw_cli_usage usage = {
        "schema", "KIND",
        "Print the JSON Schema of a brain, a scenario, a config or a level, or with\n"
        "openrpc the description of the protocol.",
        .min_operands = 1, .max_operands = 1};
    return cw_invoke(&invocation, &usage, arguments, print_schema, NULL);
}
