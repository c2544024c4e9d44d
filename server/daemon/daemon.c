#include "server/daemon/daemon.h"

#include "server/config/tokens.h"
#include "server/daemon/expiry.h"
#include "server/daemon/hooks.h"
#include "server/daemon/periodic.h"
#include "server/http/http.h"
#include "server/os/files.h"
#include "server/os/log.h"
#include "server/os/memory_use.h"
#include "server/os/system.h"
#include "server/storage/file_store.h"
#include "server/storage/recovery.h"

#include <signal.h>
#include <sys/stat.h>

// So that one long search does not keep a short one or a save waiting, even with one worker.
enum { FEWEST_SEARCH_THREADS = 4 };

static bool fail(const cw_error *error) {
    cw_complain("%s", error->message);
    return false;
}

static uint64_t do_periodic_work(void *user, uint64_t now) {
    cw_daemon *daemon = user;
    uint64_t next = now + CW_SECOND;
    if (daemon->logs) {
        cw_logs_sweep(daemon->logs);
    }
    cw_expire_worlds(daemon->simulation, daemon->service);
    uint64_t interval = (uint64_t)(daemon->config->status_seconds * (double)CW_SECOND);
    if (interval && now >= daemon->status.time + interval) {
        cw_status_log(&daemon->status, daemon->service);
    }
    return interval && daemon->status.time + interval < next ? daemon->status.time + interval
                                                             : next;
}

static bool check_config(const cw_config *config, cw_error *error) {
    if (!config->tls_cert != !config->tls_key) {
        return cw_fail(error, CW_INVALID, "--tls-cert and --tls-key go together");
    }
    if (config->store && (config->data || config->record || config->watch)) {
        return cw_fail(error, CW_INVALID, "--store does not go with --data, --record or --watch");
    }
    if (!config->store && (config->advertise || config->advertise_http)) {
        return cw_fail(error, CW_INVALID, "--advertise and --advertise-http need --store");
    }
    return !config->fsync || config->data || cw_fail(error, CW_INVALID, "--fsync needs --data");
}

static bool load_tokens(const cw_daemon *daemon, cw_error *error) {
    if (!cw_needs_token(daemon->config)) {
        return true;
    }
    daemon->service->options.keyring = cw_keyring_create();
    return cw_tokens_load(daemon->config, daemon->service->options.keyring, error);
}

static void limit_memory(cw_service_options *options) {
    if (!options->limits.memory_bytes) {
        options->limits.memory_bytes = cw_default_memory_limit();
    }
    options->memory =
        cw_memory_budget_create(options->limits.memory_bytes, cw_measure_memory, cw_now);
}

static void retire(void *user) {
    cw_node_retire(((cw_daemon *)user)->node);
}

static void retired(void *user) {
    cw_network_stop(((cw_daemon *)user)->network);
}

static bool open_ports(cw_daemon *daemon, cw_http **http, cw_error *error) {
    const cw_config *config = daemon->config;
    cw_network_options options = {.simulation = daemon->simulation,
                                  .service = &daemon->service->options,
                                  .config = config,
                                  .other_sockets = (config->http ? CW_HTTP_SOCKETS : 0) +
                                                   (config->data ? config->limits.worlds : 0),
                                  .tls_cert = config->tls_cert,
                                  .tls_key = config->tls_key,
                                  .retire = config->store ? retire : NULL,
                                  .user = daemon};
    daemon->network = cw_network_listen(config->listen, &options, error);
    if (!daemon->network || !config->http) {
        return daemon->network != NULL;
    }
    cw_http_options http_options = {.network = daemon->network,
                                    .config = config,
                                    .take_metrics = cw_hooks_take_metrics,
                                    .unready = cw_hooks_unready,
                                    .user = daemon};
    *http = cw_http_open(&http_options, error);
    return *http != NULL;
}

static void committed(void *simulation, uint64_t ticket) {
    cw_simulation_committed(simulation, ticket);
}

static bool join_fleet(cw_daemon *daemon, const cw_http *http, cw_error *error) {
    cw_node_options options = {.config = daemon->config,
                               .listening = cw_network_address(daemon->network),
                               .http = http ? cw_http_address(http) : NULL,
                               .simulation = daemon->simulation,
                               .service = daemon->service,
                               .digests = &daemon->digests,
                               .retired = retired,
                               .user = daemon};
    daemon->node = cw_node_join(&options, &daemon->logs, error);
    if (!daemon->node ||
        !cw_recover(daemon->logs, daemon->service, &daemon->digests, &daemon->recovered, error)) {
        return false;
    }
    cw_node_note_library(daemon->node);
    return true;
}

static bool recover(cw_daemon *daemon, const cw_http *http, cw_error *error) {
    const cw_config *config = daemon->config;
    if (config->store) {
        return join_fleet(daemon, http, error);
    }
    if (!config->data) {
        return true;
    }
    cw_store_listener listener = {.user = daemon->simulation, .committed = committed};
    cw_store *store = cw_file_store_open(config->data, config->fsync, listener, error);
    daemon->logs = store ? cw_logs_create(store, config, &daemon->digests) : NULL;
    return store &&
           cw_recover(daemon->logs, daemon->service, &daemon->digests, &daemon->recovered, error);
}

// `recovered` is the last serial that a recovered world can have.
static bool start_scenario(cw_daemon *daemon, cw_sources *sources, const cw_source_file *scenario,
                           uint64_t recovered) {
    const char *path = scenario->path;
    const char *name = cJSON_GetStringValue(cw_json_member(scenario->json, "world"));
    name = name ? name : "default";
    const cw_hosted *world = cw_service_world(daemon->service, name, NULL);
    bool exists = world && world->serial <= recovered;
    cw_error error;
    if (daemon->node && !cw_node_has_world(daemon->node, name, &exists, &error)) {
        return fail(&error);
    }
    if (exists) {
        cw_log_line(CW_LOG_INFO, "%s: its world '%s' %s, and goes on from there", path, name,
                    daemon->node ? "is in the fleet" : "was recovered");
        return true;
    }
    world = cw_sources_start_scenario(sources, scenario, daemon->service, NULL);
    if (world) {
        size_t agents = cw_world_agent_count(world->world);
        cw_log_line(CW_LOG_INFO, "%s: started the world '%s' with %zu agent%s", path, world->name,
                    agents, agents == 1 ? "" : "s");
    }
    return world != NULL;
}

static bool start_scenarios(cw_daemon *daemon) {
    const cw_config *config = daemon->config;
    cw_brain_files *files = &daemon->brain_files;
    *files =
        (cw_brain_files){daemon->service, &daemon->digests, cw_hooks_store_digests, .user = daemon};
    uint64_t recovered = daemon->service->last_serial;
    cw_sources sources = {
        .limits = &config->limits, .choose_brain = cw_brain_files_latest, .user = files};
    size_t count = config->scenarios.count;
    const cw_source_file **scenarios = CW_NEW(&sources.arena, const cw_source_file *, count);
    bool started = true;
    for (size_t i = 0; started && i < count; i++) {
        scenarios[i] = cw_sources_read(&sources, config->scenarios.items[i]);
        started = scenarios[i] != NULL;
        if (started && (daemon->logs || config->watch)) {
            cw_brain_files_add_scenario(files, scenarios[i]);
        }
    }
    if (started) {
        cw_brain_files_load(files, daemon->recovered);
    }
    for (size_t i = 0; started && i < count; i++) {
        started = start_scenario(daemon, &sources, scenarios[i], recovered);
    }
    cw_brain_files_note_library(files);
    cw_sources_print(&sources, stderr);
    cw_sources_free(&sources);
    return started;
}

static bool is_same_file(const char *left, const char *right) {
    struct stat one;
    struct stat other;
    return stat(left, &one) == 0 && stat(right, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

static bool is_a_journal(const cw_logs *logs, const char *path) {
    const cw_log *log = logs ? LIST_FIRST(&logs->all) : NULL;
    while (log && !(log->stored && is_same_file(logs->store->call->place(log->stored), path))) {
        log = LIST_NEXT(log, entry);
    }
    return log != NULL;
}

// On a full disk a recovered daemon starts all the same, so that worlds can be read and deleted.
static bool begin_logs(cw_daemon *daemon, cw_error *error) {
    if (cw_logs_begin(daemon->logs, daemon->service, error)) {
        return true;
    }
    if (daemon->node) {
        return false;
    }
    if (daemon->logs->library_has_worlds) {
        return cw_fail(error, error->code, "%s; the folder is still of format 1", error->message);
    }
    if (daemon->recovered) {
        cw_log_line(CW_LOG_ERROR,
                    "%s; changes other than world.delete are refused until there is room",
                    error->message);
    }
    return daemon->recovered;
}

static bool open_files(cw_daemon *daemon, cw_error *error) {
    const cw_config *config = daemon->config;
    if (daemon->logs && !begin_logs(daemon, error)) {
        return false;
    }
    if (!config->record) {
        return true;
    }
    if (is_a_journal(daemon->logs, config->record)) {
        return cw_fail(error, CW_INVALID, "--record names the journal of --data");
    }
    daemon->recording =
        cw_recording_open(config->record, config->record_every, daemon->service, error);
    return daemon->recording != NULL;
}

static void post_turn(void *simulation, const cw_hold_set *holds,
                      void (*turn)(void *argument, cw_service *view), void *argument) {
    cw_simulation_post_turn(simulation, holds, turn, argument);
}

static bool start(cw_daemon *daemon, cw_http **http) {
    cw_error error;
    if (!check_config(daemon->config, &error) || !load_tokens(daemon, &error) ||
        !open_ports(daemon, http, &error) || !recover(daemon, *http, &error)) {
        return fail(&error);
    }
    bool started = start_scenarios(daemon);
    if (daemon->node) {
        cw_node_log_library(daemon->node, started && daemon->recovered);
        daemon->service->options.fleet = cw_node_fleet(daemon->node);
    }
    if (!started) {
        return false;
    }
    limit_memory(&daemon->service->options);
    cw_hooks_install(daemon);
    return open_files(daemon, &error) || fail(&error);
}

static void run(cw_daemon *daemon, const cw_http *http) {
    daemon->status = cw_status_take(daemon->service);
    uint32_t workers = daemon->service->options.host.parallel->workers;
    cw_log_line(CW_LOG_INFO, "clockwork %s is serving with %u worker%s", CLOCKWORK_VERSION, workers,
                workers == 1 ? "" : "s");
    daemon->started = true;
    if (daemon->logs) {
        daemon->logs->post = post_turn;
        daemon->logs->post_user = daemon->simulation;
    }
    daemon->snapshots = cw_background_pool_create("cw-snapshot", workers);
    cw_simulation_start(daemon->simulation, daemon->service, cw_hooks_views(daemon),
                        cw_network_notify, daemon->network);
    if (daemon->node) {
        cw_node_start(daemon->node);
    }
    cw_periodic *periodic = cw_periodic_start(do_periodic_work, daemon);
    if (daemon->config->watch) {
        daemon->reloader =
            cw_reloader_start(daemon->simulation, &daemon->brain_files, daemon->service);
    }
    cw_log_flush();
    printf("listening on %s\n", cw_network_address(daemon->network));
    if (http) {
        printf("http on %s://%s/\n", daemon->config->tls_cert ? "https" : "http",
               cw_http_address(http));
    }
    (void)fflush(stdout);
    clearerr(stdout); // a daemon whose output nobody reads has not failed
    cw_network_run(daemon->network);
    if (daemon->reloader) {
        cw_reloader_stop(daemon->reloader);
    }
    cw_periodic_stop(periodic);
    if (daemon->node) {
        cw_node_stop_work(daemon->node);
    }
    cw_simulation_stop(daemon->simulation);
    cw_background_pool_destroy(daemon->snapshots);
}

// False when the last checkpoint could not be made.
static bool close_files(cw_daemon *daemon) {
    if (daemon->recording) {
        cw_recording_close(daemon->recording, daemon->service);
    }
    cw_error error;
    bool saved = !daemon->logs ||
                 cw_logs_close(daemon->logs, daemon->started ? daemon->service : NULL, &error);
    if (!saved) {
        cw_log_line(CW_LOG_ERROR,
                    "no checkpoint was made, so the next start replays the journal: %s",
                    error.message);
    }
    return saved;
}

int cw_serve(cw_service *service, const cw_config *config) {
    // Both come back as errors from the call that caused them.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGHUP, SIG_IGN); // its terminal may close
    cw_log_start_thread();
    cw_service_host own_host = service->options.host;
    cw_daemon daemon = {.config = config, .service = service};
    uint32_t threads = cw_config_workers(config);
    daemon.simulation =
        cw_simulation_create(threads > FEWEST_SEARCH_THREADS ? threads : FEWEST_SEARCH_THREADS);
    cw_http *http = NULL;
    bool started = start(&daemon, &http);
    if (started) {
        run(&daemon, http);
    }
    bool saved = close_files(&daemon);
    if (http) {
        cw_http_destroy(http);
    }
    if (daemon.network) {
        cw_network_destroy(daemon.network);
    }
    cw_simulation_destroy(daemon.simulation);
    cw_brain_files_free(&daemon.brain_files);
    cw_file_digests_free(&daemon.digests);
    cw_keyring_destroy(service->options.keyring);
    cw_memory_budget_destroy(service->options.memory);
    service->options.keyring = NULL;
    service->options.memory = NULL;
    service->options.fleet = NULL;
    service->options.host = own_host;
    cw_log_stop_thread();
    if (!started) {
        return CW_EXIT_USAGE;
    }
    return saved ? CW_EXIT_SUCCESS : CW_EXIT_NEGATIVE;
}
