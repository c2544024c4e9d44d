#include "commands.h"

static bool prepare(cw_invocation *invocation, const cw_cli_usage *usage, char **arguments,
                    int *status) {
    if (!cw_read_flags(usage, arguments, &invocation->operands, status)) {
        return false;
    }
    if (!cw_config_load(&invocation->config, &invocation->sources, invocation->config_path)) {
        *status = CW_EXIT_USAGE;
        return false;
    }
    cw_config_read_environment(&invocation->config);
    // The first reading found the config; this one overrides it.
    invocation->operands.count = 0;
    return cw_read_flags(usage, arguments, &invocation->operands, status);
}

int cw_invoke(cw_invocation *invocation, const cw_cli_usage *usage, char **arguments,
              int (*perform)(cw_invocation *invocation, void *options), void *options) {
    *invocation = (cw_invocation){.config = cw_default_config()};
    invocation->sources.limits = &invocation->config.limits;
    int status = CW_EXIT_USAGE;
    if (prepare(invocation, usage, arguments, &status)) {
        status = perform(invocation, options);
    }
    cw_sources_print(&invocation->sources, stderr);
    cw_sources_free(&invocation->sources);
    cw_config_free(&invocation->config);
    CW_FREE_VECTOR(invocation->operands);
    return status;
}

cw_cli_flag cw_config_flag(cw_invocation *invocation) {
    return (cw_cli_flag){"config", "FILE", "Read settings and limits from FILE; flags override it",
                         .text = &invocation->config_path};
}

cw_cli_flag cw_workers_flag(cw_invocation *invocation) {
    return (cw_cli_flag){"workers",
                         "N",
                         "Threads that simulate (default: the CPUs it may use)",
                         .integer = &invocation->config.workers,
                         .min = 1,
                         .max = CW_MAX_WORKERS};
}

cw_cli_flag cw_log_level_flag(cw_invocation *invocation) {
    return (cw_cli_flag){"log-level", "LEVEL",
                         "error, warn, info (default), debug, or trace, which logs each search",
                         .choice = &invocation->config.log_level, .choices = cw_log_level_names};
}

cw_cli_flag cw_tls_ca_flag(const char **path) {
    return (cw_cli_flag){"tls-ca", "FILE", "Trust only the PEM certificates in FILE, for tls://",
                         .text = path};
}

cw_cli_flag cw_tls_no_verify_flag(bool *on) {
    return (cw_cli_flag){"tls-no-verify", NULL, "Accept any certificate, which is unsafe",
                         .on = on};
}

void cw_print_line(cw_writer *writer) {
    (void)puts(cw_writer_text(writer));
    cw_writer_free(writer);
}
