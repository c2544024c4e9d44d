#include "server/net/connection.h"

#include "server/config/tokens.h"
#include "server/net/tcp.h"
#include "server/net/tls.h"
#include "server/net/tls_tunnel.h"
#include "server/os/log.h"

#include <sys/resource.h>

enum {
    GRACE_MILLISECONDS = 3000,
    REFUSAL_LOG_MILLISECONDS = 10000,
    SPARE_DESCRIPTORS = 64, // for everything that is not a connection
};

static const char plain_refusal[] =
    "{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":{\"code\":-32003,\"message\":"
    "\"this daemon needs TLS: connect to tls://HOST:PORT\"}}\n";

void cw_network_count_refusal(cw_network *network, const char *reason) {
    uint64_t now = uv_now(&network->loop);
    if (!network->refused++ || now - network->last_refusal_logged >= REFUSAL_LOG_MILLISECONDS) {
        network->last_refusal_logged = now;
        cw_log_line(CW_LOG_WARN, "refusing connections: %s", reason);
    }
}

static void on_output(uv_async_t *async) {
    (void)async; // it only ends the poll
}

// Runs once all sockets that were ready have been read, so their requests are served together.
static void after_poll(uv_check_t *check) {
    cw_network *network = check->data;
    cw_simulation *simulation = network->options.simulation;
    cw_simulation_flush_input(simulation, !network->streaming);
    network->streaming = false;
    // A busy mailbox has another update at once, and must not keep this thread from the sockets.
    size_t most = network->admitted + 1;
    cw_mailbox_update update;
    while (most && cw_simulation_next_update(simulation, &update)) {
        cw_connection_update(&update);
        most--;
    }
    if (!most) {
        cw_network_notify(network);
    }
    cw_simulation_flush_input(simulation, false);
    if (network->stopping && LIST_EMPTY(&network->connections) && LIST_EMPTY(&network->tunnels)) {
        uv_stop(&network->loop);
    }
}

// Timers and write callbacks may queue input just before the loop would sleep.
static void before_poll(uv_prepare_t *prepare) {
    cw_network *network = prepare->data;
    cw_simulation_flush_input(network->options.simulation, false);
}

static void on_grace_over(uv_timer_t *timer) {
    cw_connections_close(timer->data);
    cw_tls_tunnels_close(timer->data);
}

// Connections that are open keep the certificate that they began with.
static bool load_certificate(cw_network *network, cw_error *error) {
    SSL_CTX *tls =
        cw_tls_server_context(network->options.tls_cert, network->options.tls_key, error);
    if (tls) {
        SSL_CTX_free(network->tls);
        network->tls = tls;
    }
    return tls != NULL;
}

static void reload_tokens(cw_network *network) {
    const cw_config *config = network->options.config;
    cw_error error;
    if (cw_tokens_load(config, network->options.service->keyring, &error)) {
        cw_connections_wake(network);
        cw_log_line(CW_LOG_INFO, "%s: reloaded the tokens", config->tokens.file);
    } else {
        cw_log_line(CW_LOG_ERROR, "%s; the last tokens stay in use", error.message);
    }
}

static void on_hang_up(uv_signal_t *handle, int number) {
    (void)number;
    cw_network *network = handle->data;
    cw_error error;
    if (network->options.config->tokens.file) {
        reload_tokens(network);
    }
    if (network->tls && load_certificate(network, &error)) {
        cw_log_line(CW_LOG_INFO, "%s: reloaded the certificate", network->options.tls_cert);
    } else if (network->tls) {
        cw_log_line(CW_LOG_ERROR, "%s; the last certificate stays in use", error.message);
    }
}

static void begin_stopping(cw_network *network) {
    if (!network->stopping) {
        network->stopping = true;
        cw_listener_close(&network->rpc);
        cw_listener_close(&network->http);
        cw_connections_drain(network);
        uv_timer_start(&network->grace, on_grace_over, GRACE_MILLISECONDS, 0);
    }
}

static void on_stop(uv_async_t *async) {
    begin_stopping(async->data);
}

static void on_signal(uv_signal_t *handle, int number) {
    cw_network *network = handle->data;
    if (network->signalled) {
        begin_stopping(network);
        on_grace_over(&network->grace);
        return;
    }
    cw_log_line(CW_LOG_INFO, "stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    network->signalled = true;
    if (network->options.retire) {
        network->options.retire(network->options.user);
    } else {
        begin_stopping(network);
    }
}

static void raise_descriptor_limit(uint64_t sockets) {
    struct rlimit limit;
    rlim_t wanted = sockets + SPARE_DESCRIPTORS;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted) {
        return;
    }
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur < wanted) {
        cw_log_line(CW_LOG_WARN,
                    "the system allows %ju open files, but limits.connections needs %ju",
                    (uintmax_t)limit.rlim_cur, (uintmax_t)wanted);
    }
}

static void start_handles(cw_network *network) {
    uv_loop_t *loop = &network->loop;
    uv_async_init(loop, &network->update, on_output);
    uv_async_init(loop, &network->stop, on_stop);
    network->stop.data = network;
    uv_prepare_init(loop, &network->before_poll);
    uv_check_init(loop, &network->after_poll);
    uv_signal_init(loop, &network->interrupt);
    uv_signal_init(loop, &network->terminate);
    uv_signal_init(loop, &network->hang_up);
    uv_timer_init(loop, &network->grace);
    network->before_poll.data = network->after_poll.data = network->hang_up.data = network;
    network->interrupt.data = network->terminate.data = network->grace.data = network;
    uv_prepare_start(&network->before_poll, before_poll);
    uv_check_start(&network->after_poll, after_poll);
    uv_signal_start(&network->interrupt, on_signal, SIGINT);
    uv_signal_start(&network->terminate, on_signal, SIGTERM);
    uv_signal_start(&network->hang_up, on_hang_up, SIGHUP);
}

static cw_network *create(const cw_network_options *options, cw_error *error) {
    cw_network *network = cw_allocate(1, sizeof *network);
    network->options = *options;
    int status = uv_loop_init(&network->loop);
    if (status < 0) {
        cw_fail(error, CW_INTERNAL, "cannot start the event loop: %s", uv_strerror(status));
        free(network);
        return NULL;
    }
    start_handles(network);
    return network;
}

cw_network *cw_network_listen(const char *address, const cw_network_options *options,
                              cw_error *error) {
    uint64_t sockets = options->service->limits.connections + options->other_sockets;
    raise_descriptor_limit(sockets * (1 + (options->tls_cert ? CW_TUNNEL_SOCKETS : 0)));
    cw_network *network = create(options, error);
    if (!network) {
        return NULL;
    }
    network->rpc =
        (cw_listener){.network = network, .accept = cw_tcp_accept, .plain_refusal = plain_refusal};
    if ((options->tls_cert && !load_certificate(network, error)) ||
        !cw_listener_open(&network->rpc, address, error)) {
        cw_network_destroy(network);
        return NULL;
    }
    return network;
}

const char *cw_network_address(const cw_network *network) {
    return network->rpc.address;
}

void cw_network_run(cw_network *network) {
    uv_run(&network->loop, UV_RUN_DEFAULT);
}

void cw_network_quiesce(cw_network *network) {
    cw_listener_close(&network->rpc);
    cw_listener_close(&network->http);
    uv_prepare_stop(&network->before_poll);
    uv_check_stop(&network->after_poll);
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

void cw_network_destroy(cw_network *network) {
    cw_tls_tunnels_close(network);
    uv_walk(&network->loop, close_handle, NULL);
    uv_run(&network->loop, UV_RUN_DEFAULT);
    uv_loop_close(&network->loop);
    (void)signal(SIGHUP, SIG_IGN); // libuv has restored the default, which kills
    SSL_CTX_free(network->tls);
    CW_FREE_VECTOR(network->parsed);
    free(network);
}

void cw_network_stop(cw_network *network) {
    uv_async_send(&network->stop);
}

void cw_network_notify(void *network) {
    uv_async_send(&((cw_network *)network)->update);
}

void cw_network_put_stats(const cw_network *network, cw_writer *writer) {
    cw_put_integer(writer, "bytes_read", (int64_t)network->bytes_read);
    cw_put_integer(writer, "bytes_written", (int64_t)network->bytes_written);
    cw_put_integer(writer, "connections_refused", (int64_t)network->refused);
    cw_put_integer(writer, "reads_paused", (int64_t)network->pauses);
}
