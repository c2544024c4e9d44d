#include "commands.h"

#include "server/net/client.h"
#include "server/os/files.h"
#include "json/read.h"
#include "json/tree.h"

typedef struct {
    cw_endpoint endpoint;
    bool compact, follow;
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

// NULL after printing why, with `status` set.
static const cJSON *ask(cw_client *client, const char *address, const char *method,
                        const cJSON *params, int *status) {
    cw_error error;
    const cJSON *reply = cw_client_call(client, method, params, &error);
    const cJSON *result = cw_json_member(reply, "result");
    if (cw_json_member(reply, "error")) {
        *status = print_refusal(cw_json_member(reply, "error"));
    } else if (!result) {
        *status = cw_complain("%s: %s", address, reply ? "not a JSON-RPC reply" : error.message);
    }
    return result;
}

static bool authenticate(cw_client *client, const char *address, cw_invocation *invocation,
                         int *status) {
    const cw_config *config = &invocation->config;
    const char *token = config->tokens.full ? config->tokens.full : config->tokens.read;
    if (!token) {
        return true;
    }
    cw_arena *arena = &invocation->sources.arena;
    cJSON *params = cw_json_new(arena, cJSON_Object);
    cw_json_insert(params, NULL, "token", cw_json_new_text(arena, token));
    return ask(client, address, "server.auth", params, status) != NULL;
}

static int follow(cw_client *client, const char *address) {
    cw_error error;
    const cJSON *message = NULL;
    while ((message = cw_client_receive(client, &error))) {
        print_tree(cw_json_member(message, "params"), true);
    }
    return error.code == CW_WRONG_STATE ? CW_EXIT_SUCCESS
                                        : cw_complain("%s: %s", address, error.message);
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

static int call(cw_invocation *invocation, void *argument) {
    call_options *options = argument;
    const char *address = address_of(invocation, options);
    const cw_texts *operands = &invocation->operands;
    const cJSON *params = NULL;
    if (operands->count > 1 && !(params = read_params(invocation, operands->items[1]))) {
        return CW_EXIT_USAGE;
    }
    if (params && !cJSON_IsObject(params)) {
        return cw_complain("PARAMS must be a JSON object, such as '{\"world\": \"village\"}'");
    }
    cw_client client = {0};
    cw_error error;
    int status = CW_EXIT_SUCCESS;
    const cJSON *result = NULL;
    options->endpoint.address = address;
    if (!cw_client_connect(&client, &options->endpoint, &error)) {
        status = cw_complain("%s: %s", address, error.message);
    } else if (authenticate(&client, address, invocation, &status) &&
               (result = ask(&client, address, operands->items[0], params, &status))) {
        print_tree(result, options->compact || options->follow);
        status = options->follow ? follow(&client, address) : CW_EXIT_SUCCESS;
    }
    cw_client_close(&client);
    cw_endpoint_free(&options->endpoint);
    return status;
}

int cw_command_call(char **arguments) {
    cw_invocation invocation;
    call_options options = {0};
    const cw_cli_flag flags[] = {
        {"connect", "[tls://]HOST:PORT", "The daemon (default 127.0.0.1:7700)",
         .text = &options.endpoint.address},
        cw_tls_ca_flag(&options.endpoint.tls_ca),
        cw_tls_no_verify_flag(&options.endpoint.tls_no_verify),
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
