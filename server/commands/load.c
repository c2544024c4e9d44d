#include "commands.h"

#include "server/load/child.h"
#include "server/load/runner.h"
#include "server/load/summary.h"
#include "server/os/files.h"
#include "server/report/output.h"

#include <sys/resource.h>

#define MOST_MILLISECONDS (CW_MOST_SECONDS * 1000)

// Its own daemon is not under test while it starts and stops.
static const double child_patience = 60;

typedef struct {
    cw_workload workload;
    cw_thresholds thresholds;
    cw_load_scenario scenario; // if the workload names one
    const char *connect, *report;
    cw_endpoint endpoint; // without its address and timeout
    int64_t workers;      // 0 unless the flag gives them
    bool json;
} load_options;

// Each game takes a descriptor, here and in a daemon of its own.
static void allow_many_sockets(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

// CW_EXIT_USAGE when the test could not begin; CW_EXIT_NEGATIVE when it could not clear up.
static int run_test(cw_invocation *invocation, const load_options *options, cw_tally *tally) {
    const cw_config *config = &invocation->config;
    cw_child child = {0};
    cw_endpoint endpoint = options->endpoint;
    endpoint.address = options->connect ? options->connect : child.address;
    endpoint.timeout = options->workload.timeout;
    endpoint.token = options->connect ? config->tokens.full : child.token;
    cw_load_setup setup = {.endpoint = &endpoint,
                           .scenario = options->workload.scenario ? &options->scenario : NULL,
                           .tally = tally};
    cw_error error;
    int status = CW_EXIT_SUCCESS;
    int signals = cw_hold_signals();
    uint32_t workers = options->workers ? (uint32_t)options->workers : cw_config_workers(config);
    if (!options->connect && !cw_child_start(&child, workers, child_patience, &error)) {
        status = cw_complain("%s", error.message);
    } else if (!cw_load_run(&setup, signals, &error)) {
        status = cw_complain("%s: %s%s", endpoint.address, error.message,
                             error.code == CW_FORBIDDEN ? " (set CLOCKWORK_TOKEN)" : "");
    }
    cw_release_signals(signals);
    if (!cw_setup_clear(&setup, &error) && options->connect) {
        cw_complain("%s: the brain '%s' and the worlds '%s_*' may be left: %s", endpoint.address,
                    setup.name, setup.name, error.message);
        status = status ? status : CW_EXIT_NEGATIVE;
    }
    cw_endpoint_free(&endpoint);
    if (!cw_child_stop(&child, child_patience, &error)) {
        cw_complain("%s", error.message);
        status = status ? status : CW_EXIT_NEGATIVE;
    }
    return status;
}

static void print_summary(const cw_load_summary *summary, bool json) {
    cw_writer text = {0};
    (json ? cw_write_load_json : cw_write_load_text)(&text, summary);
    cw_print_line(&text);
    (void)fflush(stdout);
    for (size_t i = 0; i < summary->verdict.count; i++) {
        cw_complain("%s", summary->verdict.failures[i]);
    }
    if (summary->tally->errors) {
        cw_complain("the first error: %s", summary->tally->first_error.message);
    }
}

// Settles what the flags left open, which they mark with 0, or -1 where 0 is a value.
static bool choose_game(cw_invocation *invocation, load_options *options) {
    cw_workload *workload = &options->workload;
    if (!invocation->operands.count) {
        workload->agents = workload->agents ? workload->agents : 1000;
        workload->tick_rate = workload->tick_rate ? workload->tick_rate : 30;
        workload->action_seconds = workload->action_seconds < 0 ? 2 : workload->action_seconds;
        workload->seed = workload->seed < 0 ? 0 : workload->seed;
        return true;
    }
    if (workload->agents || workload->action_seconds >= 0) {
        cw_complain("--%s does not go with a scenario, which has its own",
                    workload->agents ? "agents" : "action-seconds");
        return false;
    }
    workload->action_seconds = NAN;
    workload->scenario = invocation->operands.items[0];
    options->scenario =
        (cw_load_scenario){&invocation->config, &invocation->sources,
                           cw_sources_read(&invocation->sources, workload->scenario)};
    return options->scenario.file && cw_load_scenario_check(&options->scenario, workload);
}

static int load(cw_invocation *invocation, void *argument) {
    load_options *options = argument;
    cw_error error;
    if (options->connect &&
        !cw_endpoint_check(&(cw_endpoint){.address = options->connect}, &error)) {
        return cw_complain("--connect: %s", error.message);
    }
    if (options->connect && options->workers) {
        return cw_complain("--workers is for a daemon of its own, and does not go with --connect");
    }
    cw_output report = {.path = options->report};
    if (!choose_game(invocation, options) || !cw_output_open(&report, &invocation->sources.paths)) {
        return CW_EXIT_USAGE;
    }
    allow_many_sockets();
    cw_tally tally;
    cw_tally_init(&tally, &options->workload);
    int status = run_test(invocation, options, &tally);
    if (status == CW_EXIT_USAGE) {
        cw_output_abandon(&report);
    } else {
        cw_arena *arena = &invocation->sources.arena;
        cw_load_summary summary = {&tally, cw_judge_load(&tally, &options->thresholds, arena),
                                   &options->thresholds, options->connect, arena};
        print_summary(&summary, options->json);
        if (report.path) {
            cw_write_load_page(&report.pending, &summary);
        }
        status = summary.verdict.count ? CW_EXIT_NEGATIVE : status;
        status = cw_output_close(&report) ? status : CW_EXIT_USAGE;
    }
    cw_tally_free(&tally);
    return status;
}

static cw_cli_flag latency_flag(load_options *options, size_t percentile, const char *help) {
    return (cw_cli_flag){cw_percentiles[percentile].flag, "MS", help,
                         .number = &options->thresholds.milliseconds[percentile],
                         .max = MOST_MILLISECONDS};
}

int cw_command_load(char **arguments) {
    cw_invocation invocation;
    load_options options = {.workload = {.games = 16,
                                         .warmup = 1,
                                         .seconds = 10,
                                         .action_seconds = -1,
                                         .seed = -1,
                                         .timeout = 10},
                            .thresholds = {{-1, -1, -1, -1}, .overruns = -1}};
    cw_workload *workload = &options.workload;
    const cw_cli_flag flags[] = {
        {"connect", "[tls://]HOST:PORT",
         "The daemon, or nodes with commas between (default: its own)", .text = &options.connect},
        cw_tls_ca_flag(&options.endpoint.tls_ca),
        cw_tls_no_verify_flag(&options.endpoint.tls_no_verify),
        {"games", "N", "Game servers, each with a connection and a world (default 16)",
         .integer = &workload->games, .min = 1, .max = 10000},
        {"agents", "N", "Agents in each game (default 1000)", .integer = &workload->agents,
         .min = 1, .max = 1000000},
        {"tick-rate", "HZ", "Each game's frames a second (default: the scenario's, or 30)",
         .number = &workload->tick_rate, .min = 1, .max = 1000},
        {"realtime", NULL, "Play against real-time worlds, not in lock step",
         .on = &workload->realtime},
        {"plain", NULL, "Send ids and columns as JSON lists, not packed", .on = &workload->plain},
        {"ramp", "S", "First, let the games join over so long (default 0)",
         .number = &workload->ramp, .max = CW_MOST_SECONDS},
        {"warmup-seconds", "S", "Then play so long without measuring (default 1)",
         .number = &workload->warmup, .max = CW_MOST_SECONDS},
        {"seconds", "S", "Then measure for so long (default 10)", .number = &workload->seconds,
         .min = 0.001, .max = CW_MOST_SECONDS},
        {"action-seconds", "S", "The mean length of an action (default 2)",
         .number = &workload->action_seconds, .max = CW_MOST_SECONDS},
        {"seed", "N", "Of the games and their worlds (default: the scenario's, or 0)",
         .integer = &workload->seed, .max = CW_MOST_TICKS},
        {"timeout", "S", "Give up on an answer that is so late (default 10)",
         .number = &workload->timeout, .min = 0.001, .max = CW_MOST_SECONDS},
        latency_flag(&options, 0, "Fail if the median frame takes longer"),
        latency_flag(&options, 1, "Fail if the 99th-percentile frame does"),
        latency_flag(&options, 2, "Fail if the 99.9th-percentile frame does"),
        latency_flag(&options, 3, "Fail if any frame does"),
        {"max-overruns", "N", "Fail if more frames overrun",
         .integer = &options.thresholds.overruns, .max = CW_MOST_TICKS},
        {"max-errors", "N", "Fail if there are more errors (default 0)",
         .integer = &options.thresholds.errors, .max = CW_MOST_TICKS},
        {"json", NULL, "Report as JSON", .on = &options.json},
        {"report", "FILE", "Write a report with charts to FILE, as one HTML page",
         .text = &options.report},
        {"workers", "N", "Threads of its own daemon (default: the CPUs it may use)",
         .integer = &options.workers, .min = 1, .max = CW_MAX_WORKERS},
        {"config", "FILE", "Take the token, the workers and a scenario's limits from FILE",
         .text = &invocation.config_path},
    };
    const cw_cli_usage usage = {
        "load",
        "[SCENARIO]",
        "Play game servers against a daemon on a fixed schedule, and time their frames\n"
        "from when they were meant to be sent. Each plays a copy of SCENARIO, or else a\n"
        "built-in game. It removes its worlds afterwards. With --connect, the token is\n"
        "CLOCKWORK_TOKEN. Exits with 1 when a threshold is exceeded or the test is cut\n"
        "short.",
        .max_operands = 1,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    return cw_invoke(&invocation, &usage, arguments, load, &options);
}
