#include "commands.h"

#include "server/daemon/daemon.h"
#include "server/sim/engine.h"
#include "server/storage/replay.h"
#include "world/api/save.h"

#include <inttypes.h>

typedef struct {
    cw_replay_options play;
    const char *listen;
    bool json;
    cw_world_options world;
} replay_options;

static void print_json(const cw_service *service, const cw_replay_report *report) {
    cw_writer writer = {0};
    cw_write_begin_object(&writer);
    cw_put_integer(&writer, "requests", (int64_t)report->requests);
    cw_put_integer(&writer, "ticks", (int64_t)report->ticks);
    cw_put_integer(&writer, "hashes", (int64_t)report->hashes);
    cw_put_text(&writer, "difference",
                report->differences ? report->first_difference.message : NULL);
    cw_put_array(&writer, "worlds");
    for (size_t i = 0; i < service->worlds.count; i++) {
        const cw_hosted *hosted = service->worlds.items[i];
        cw_write_begin_object(&writer);
        cw_put_text(&writer, "world", hosted->name);
        cw_put_integer(&writer, "tick", cw_world_tick(hosted->world));
        cw_write_key(&writer, "hash");
        cw_write_hex(&writer, cw_world_hash(hosted->world));
        cw_write_end_object(&writer);
    }
    cw_write_end_array(&writer);
    cw_write_end_object(&writer);
    cw_print_line(&writer);
}

static void print_text(const cw_service *service, const cw_replay_report *report) {
    cw_writer text = {0};
    cw_write_format(&text, "played %" PRIu64 " requests and %" PRIu64 " ticks; ", report->requests,
                    report->ticks);
    if (report->differences) {
        cw_write_printable(&text, report->first_difference.message);
    } else {
        cw_write_format(&text, "%" PRIu64 " hashes match", report->hashes);
    }
    for (size_t i = 0; i < service->worlds.count; i++) {
        const cw_hosted *hosted = service->worlds.items[i];
        CW_WRITE_LITERAL(&text, "\n");
        cw_write_printable(&text, hosted->name);
        cw_write_format(&text, ": tick %" PRId64 ", hash %016" PRIx64, cw_world_tick(hosted->world),
                        cw_world_hash(hosted->world));
    }
    cw_print_line(&text);
}

static int judge(const char *path, const cw_replay_options *options,
                 const cw_replay_report *report) {
    if (report->other_simulation) {
        cw_log_line(CW_LOG_WARN, "%s is from a build that simulates differently", path);
    }
    if (report->differences) {
        return CW_EXIT_NEGATIVE;
    }
    if (report->tail == CW_TAIL_DAMAGED) {
        return cw_complain("%s: damaged at byte %zu", path, report->tail_offset);
    }
    if (!report->stopped && !report->ended) {
        cw_log_line(CW_LOG_WARN, "%s has no end mark: it may have been cut short", path);
    }
    if (options->stop && !report->stopped) {
        cw_complain("%s: %s%s is never at tick %" PRId64, path, options->world ? "world " : "",
                    options->world ? options->world : "a world", options->tick);
        return CW_EXIT_NEGATIVE;
    }
    return CW_EXIT_SUCCESS;
}

// Of the config, only what concerns access applies: an inspection leaves no files behind.
static int inspect(cw_service *service, const cw_config *given, const char *address) {
    for (size_t i = 0; i < service->worlds.count; i++) {
        cw_hosted *hosted = service->worlds.items[i];
        hosted->paused |= !hosted->manual;
    }
    cw_config config = cw_default_config();
    config.listen = address;
    config.workers = given->workers;
    config.tokens = given->tokens;
    config.limits = given->limits;
    return cw_serve(service, &config);
}

static int play(cw_invocation *invocation, const replay_options *options, cw_service *service) {
    const char *path = invocation->operands.items[0];
    cw_replay_report report;
    cw_error error;
    if (!cw_replay_file(path, service, &options->play, &report, &error)) {
        return cw_complain("%s: %s", path, error.message);
    }
    int status = judge(path, &options->play, &report);
    if (!options->listen) {
        (options->json ? print_json : print_text)(service, &report);
        return status;
    }
    // The place where a run went astray is as worth inspecting as the one that was asked for.
    if (report.differences) {
        cw_log_line(CW_LOG_ERROR, "%s", report.first_difference.message);
    } else if (status) {
        return status;
    }
    int served = inspect(service, &invocation->config, options->listen);
    return served ? served : status;
}

static int replay(cw_invocation *invocation, void *argument) {
    replay_options *options = argument;
    options->play.stop = options->play.tick >= 0;
    if (options->play.world && !options->play.stop) {
        return cw_complain("--world needs --until (see 'clockwork replay --help')");
    }
    cw_engine engine = cw_engine_create(&invocation->config, options->world);
    int status = play(invocation, options, engine.service);
    cw_engine_destroy(&engine);
    return status;
}

int cw_command_replay(char **arguments) {
    cw_invocation invocation;
    replay_options options = {.play.tick = -1};
    const cw_cli_flag flags[] = {
        {"until", "TICK", "Stop as soon as a world is at this tick", .integer = &options.play.tick,
         .max = CW_MOST_TICKS},
        {"world", "NAME", "The world that --until means (default: any)",
         .text = &options.play.world},
        {"listen", "HOST:PORT", "Then serve the worlds, paused, for inspection",
         .text = &options.listen},
        {"json", NULL, "Report as JSON", .on = &options.json},
        cw_workers_flag(&invocation),
        {"portable", NULL, "Use no vector instructions", .on = &options.world.portable},
        cw_config_flag(&invocation),
        cw_log_level_flag(&invocation),
    };
    const cw_cli_usage usage = {
        "replay",
        "FILE",
        "Play back a file from 'clockwork serve --record'. Exits with 1, and "
        "names the\nworld and the tick, at the first hash that differs.",
        .min_operands = 1,
        .max_operands = 1,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    return cw_invoke(&invocation, &usage, arguments, replay, &options);
}
