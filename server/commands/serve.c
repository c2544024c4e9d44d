#include "commands.h"

#include "server/config/examples.h"
#include "server/daemon/daemon.h"
#include "server/sim/engine.h"

typedef struct {
    bool demo;
    cw_texts http_hosts;
    cw_world_options world;
} serve_options;

// The command line's list, if it has any items, replaces the config's.
static void override(cw_texts *setting, const cw_texts *given) {
    if (given->count) {
        setting->count = 0;
    }
    for (size_t i = 0; i < given->count; i++) {
        CW_PUSH(*setting, given->items[i]);
    }
}

static int serve(cw_invocation *invocation, void *argument) {
    const serve_options *options = argument;
    cw_config *config = &invocation->config;
    override(&config->scenarios, &invocation->operands);
    override(&config->http_hosts, &options->http_hosts);
    if (options->demo) {
        CW_PUSH(config->scenarios, CW_DEMO_SCENARIO);
    }
    cw_log_set_format(config->log_format);
    cw_engine engine = cw_engine_create(config, options->world);
    int status = cw_serve(engine.service, config);
    cw_engine_destroy(&engine);
    return status;
}

int cw_command_serve(char **arguments) {
    cw_invocation invocation;
    cw_config *config = &invocation.config;
    serve_options options = {0};
    const cw_cli_flag flags[] = {
        {"demo", NULL, "Also start the built-in village of 10,000 agents", .on = &options.demo},
        {"listen", "HOST:PORT", "Default 127.0.0.1:7700; port 0 takes a free one",
         .text = &config->listen},
        {"http", "HOST:PORT", "Serve the inspector, /metrics and /healthz there (default: off)",
         .text = &config->http},
        {"http-host", "NAME", "A name by which browsers reach --http; may be repeated",
         .texts = &options.http_hosts},
        {"tls-cert", "FILE", "Speak only TLS, with this PEM certificate; SIGHUP reloads it",
         .text = &config->tls_cert},
        {"tls-key", "FILE", "The certificate's PEM key", .text = &config->tls_key},
        {"token-file", "FILE", "A JSON list of {name, token, access, worlds}; SIGHUP reloads it",
         .text = &config->tokens.file},
        cw_workers_flag(&invocation),
        cw_config_flag(&invocation),
        {"data", "DIR", "Keep brains, worlds and saves in DIR, and recover them from it",
         .text = &config->data},
        {"fsync", NULL, "Answer only once the journal is on the disk", .on = &config->fsync},
        {"store", "URL", "Be a node of the fleet in this PostgreSQL database",
         .text = &config->store},
        {"advertise", "HOST[:PORT]", "Where games reach this node (default: --listen)",
         .text = &config->advertise},
        {"advertise-http", "URL", "Where browsers reach this node (default: at its host)",
         .text = &config->advertise_http},
        {"node-timeout", "SECONDS", "Silence after which this node is taken for dead (default 3)",
         .number = &config->node_timeout, .min = CW_LEAST_NODE_TIMEOUT, .max = CW_MOST_SECONDS},
        {"no-rebalance", NULL, "Give no worlds to nodes with less to do",
         .on = &config->no_rebalance},
        {"record", "FILE", "Record the run for 'clockwork replay'", .text = &config->record},
        {"record-every", "N", "Ticks between the recording's hashes (default 100)",
         .integer = &config->record_every, .min = 1, .max = CW_MOST_TICKS},
        {"watch", NULL, "Upgrade live agents when a scenario's brain file is saved",
         .on = &config->watch},
        {"status", "SECONDS", "Log a status line this often (default 0: never)",
         .number = &config->status_seconds, .max = CW_MOST_SECONDS},
        cw_log_level_flag(&invocation),
        {"log-format", "FORMAT", "text (default), or json for an object on each line",
         .choice = &config->log_format, .choices = cw_log_format_names},
        {"portable", NULL, "Use no vector instructions", .on = &options.world.portable},
        {"scalar", NULL, "Evaluate one agent at a time", .on = &options.world.scalar},
        {"no-plan-cache", NULL, "Keep no plans for reuse", .on = &options.world.no_plan_cache},
        {"validate", NULL, "Check each world after every tick, and abort if it is inconsistent",
         .on = &options.world.validate},
    };
    const cw_cli_usage usage = {
        "serve",
        "[SCENARIO]...",
        "Run the daemon, with a world for each scenario, until SIGINT or SIGTERM.\n"
        "With CLOCKWORK_TOKEN set, a connection must give that token first, or\n"
        "CLOCKWORK_READ_TOKEN to read only. An address off loopback needs a token.",
        .max_operands = SIZE_MAX,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    int status = cw_invoke(&invocation, &usage, arguments, serve, &options);
    CW_FREE_VECTOR(options.http_hosts);
    return status;
}
