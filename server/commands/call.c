#include "commands.h"

#include "server/net/routed_client.h"
#include "server/os/files.h"
#include "json/read.h"
#include "json/tree.h"

// For a world whose node has died, unless --timeout is given.
static const double PATIENCE_SECONDS = 10;

typedef struct {
    cw_endpoint endpoint;
    bool compact, follow, every_node;
} call_options;

// PARAMS is JSON, @FILE or - for standard input.
static const cJSON *read_params(cw_invocation *invocation, const char *operand) {
    cw_sources *sources = &invocation->sources;
    if (operand[0] == '@' || strcmp(operand, "-") == 0) {
        const cw_source_file *document =
            cw_sources_read(sources, operand[0] == '@' ? operand + 1 : "/dev/stdin");
        return document ? document->json : NULL;
    }
    cw_error error;
    const cJSON *params = cw_json_parse(&sources->arena, operand, strlen(operand),
                                        (cw_json_options){.file = true}, &error);
    if (!params) {
        cw_sources_fail(sources, &(cw_source_file){.path = "PARAMS"}, &error);
    }
    return params;
}

static void print_tree(const cJSON *tree, bool compact) {
    cw_writer writer = {0};
    (compact ? cw_write_tree : cw_write_indented)(&writer, tree);
    cw_print_line(&writer);
    (void)fflush(stdout);
}

static int print_refusal(const cJSON *failure) {
    const char *message = cJSON_GetStringValue(cw_json_member(failure, "message"));
    const char *path =
        cJSON_GetStringValue(cw_json_member(cw_json_member(failure, "data"), "path"));
    bool placed = path && path[0];
    cw_complain("error %.0f: %s%s%s", cJSON_GetNumberValue(cw_json_member(failure, "code")),
                placed ? path : "", placed ? ": " : "", message ? message : "");
    return CW_EXIT_NEGATIVE;
}

// One request, on the connection that last answered it.
typedef struct {
    call_options *options;
    cw_client client;
    int status;
} caller;

// NULL after printing why.
static const cJSON *result_of(caller *self, const cJSON *reply, const cw_error *error) {
    const cJSON *result = cw_json_member(reply, "result");
    if (cw_json_member(reply, "error")) {
        self->status = print_refusal(cw_json_member(reply, "error"));
    } else if (!result) {
        self->status = cw_complain("%s: %s", self->options->endpoint.address,
                                   reply ? "not a JSON-RPC reply" : error->message);
    }
    return result;
}

// With NULL, at any of the addresses.
static const cJSON *ask(caller *self, const char *place, const char *method,
                        const cw_writer *params) {
    cw_endpoint *endpoint = &self->options->endpoint;
    cw_error error;
    const cJSON *reply = NULL;
    if (cw_client_open(&self->client, endpoint, place, &reply, &error)) {
        reply = cw_client_ask(&self->client, endpoint, method, params,
                              endpoint->timeout ? endpoint->timeout : PATIENCE_SECONDS, &error);
    }
    return result_of(self, reply, &error);
}

static void ask_every_node(caller *self, const char *method, const cw_writer *params) {
    const cJSON *nodes = cw_json_member(ask(self, NULL, "fleet.nodes", &(cw_writer){0}), "nodes");
    cw_names places = {0};
    for (const cJSON *node = nodes ? nodes->child : NULL; node; node = node->next) {
        const char *place = cJSON_GetStringValue(cw_json_member(node, "node"));
        cw_names_add(&places, place ? place : "");
    }
    for (size_t i = 0; i < places.count; i++) {
        const cJSON *result = ask(self, places.items[i], method, params);
        if (!result) {
            cw_complain("that was the node %s", places.items[i]);
            continue;
        }
        cw_writer line = {0};
        cw_write_begin_object(&line);
        cw_put_text(&line, "node", places.items[i]);
        cw_write_key(&line, "result");
        cw_write_tree(&line, result);
        cw_write_end_object(&line);
        cw_print_line(&line);
    }
    cw_names_free(&places);
}

static int follow(cw_client *client) {
    cw_error error;
    const cJSON *message = NULL;
    while ((message = cw_client_receive(client, &error))) {
        print_tree(cw_json_member(message, "params"), true);
    }
    return error.code == CW_WRONG_STATE ? CW_EXIT_SUCCESS
                                        : cw_complain("%s: %s", client->place, error.message);
}

// A config that has the daemon speak TLS says so to `call` too.
static const char *address_of(cw_invocation *invocation, const call_options *options) {
    const cw_config *config = &invocation->config;
    if (options->endpoint.address) {
        return options->endpoint.address;
    }
    return cw_arena_format(&invocation->sources.arena, "%s%s", config->tls_cert ? "tls://" : "",
                           config->listen);
}

static int send_request(call_options *options, const char *method, const cJSON *params) {
    caller self = {.options = options};
    cw_writer text = {0};
    const cJSON *result = NULL;
    if (params) {
        cw_write_tree(&text, params);
    }
    if (options->every_node) {
        ask_every_node(&self, method, &text);
    } else if ((result = ask(&self, NULL, method, &text))) {
        print_tree(result, options->compact || options->follow);
        self.status = options->follow ? follow(&self.client) : CW_EXIT_SUCCESS;
    }
    cw_writer_free(&text);
    cw_client_close(&self.client);
    cw_endpoint_free(&options->endpoint);
    return self.status;
}

static int call(cw_invocation *invocation, void *argument) {
    call_options *options = argument;
    const cw_token_settings *tokens = &invocation->config.tokens;
    const cw_texts *operands = &invocation->operands;
    const cJSON *params = NULL;
    cw_error error;
    options->endpoint.address = address_of(invocation, options);
    options->endpoint.token = tokens->full ? tokens->full : tokens->read;
    if (!cw_endpoint_check(&options->endpoint, &error)) {
        return cw_complain("%s: %s", options->endpoint.address, error.message);
    }
    if (options->every_node && options->follow) {
        return cw_complain("--every-node does not go with --follow");
    }
    if (operands->count > 1 && !(params = read_params(invocation, operands->items[1]))) {
        return CW_EXIT_USAGE;
    }
    if (params && !cJSON_IsObject(params)) {
        return cw_complain("PARAMS must be a JSON object, such as '{\"world\": \"village\"}'");
    }
    return send_request(options, operands->items[0], params);
}

int cw_command_call(char **arguments) {
    cw_invocation invocation;
    call_options options = {0};
    const cw_cli_flag flags[] = {
        {"connect", "[tls://]HOST:PORT",
         "The daemon (default 127.0.0.1:7700), or nodes with commas between",
         .text = &options.endpoint.address},
        cw_tls_ca_flag(&options.endpoint.tls_ca),
        cw_tls_no_verify_flag(&options.endpoint.tls_no_verify),
        {"every-node", NULL, "Send it to each node of the fleet, and print a line for each",
         .on = &options.every_node},
        {"compact", NULL, "Print the result on one line", .on = &options.compact},
        {"follow", NULL, "Then print each notification on a line, as after subscribe",
         .on = &options.follow},
        {"timeout", "SECONDS", "Give up after so long a silence (default 0: never)",
         .number = &options.endpoint.timeout, .max = CW_MOST_SECONDS},
        cw_config_flag(&invocation),
    };
    const cw_cli_usage usage = {
        "call",
        "METHOD [PARAMS]",
        "Send one request to a daemon and print its result. PARAMS is a JSON object,\n"
        "@FILE, or - for standard input. The token is CLOCKWORK_TOKEN, or else\n"
        "CLOCKWORK_READ_TOKEN. Exits with 1 when the daemon answers with an error.",
        .min_operands = 1,
        .max_operands = 2,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    return cw_invoke(&invocation, &usage, arguments, call, &options);
}
