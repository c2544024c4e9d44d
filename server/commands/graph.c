#include "commands.h"

#include "reader/analysis/graph.h"
#include "json/read.h"

static int graph(cw_invocation *invocation, void *format) {
    const cw_brain *brain =
        cw_sources_load_brain(&invocation->sources, invocation->operands.items[0]);
    if (!brain) {
        return CW_EXIT_USAGE;
    }
    char *drawing = cw_brain_graph(brain, *(const uint32_t *)format);
    (void)fputs(drawing, stdout);
    free(drawing);
    cw_brain_release(brain);
    return CW_EXIT_SUCCESS;
}

int cw_command_graph(char **arguments) {
    cw_invocation invocation;
    uint32_t format = CW_GRAPH_DOT;
    const cw_cli_flag flags[] = {
        {"format", "FORMAT", "dot (default) or mermaid", .choice = &format,
         .choices = CW_KEYS("dot", "mermaid")},
        cw_config_flag(&invocation),
    };
    const cw_cli_usage usage = {"graph",
                                "BRAIN",
                                "Draw a brain's machines, and which actions serve which goals.",
                                .min_operands = 1,
                                .max_operands = 1,
                                .flags = flags,
                                .flag_count = CW_COUNT_OF(flags)};
    return cw_invoke(&invocation, &usage, arguments, graph, &format);
}
