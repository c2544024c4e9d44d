#include "server/config/config.h"

#include "server/config/settings.h"
#include "server/config/tokens.h"
#include "server/os/address.h"
#include "server/os/files.h"
#include "server/os/log.h"
#include "server/os/system.h"
#include "server/os/thread_pool.h"
#include "service/method.h"
#include "json/read.h"

cw_config cw_default_config(void) {
    return (cw_config){.listen = CW_DEFAULT_ADDRESS,
                       .log_level = CW_LOG_INFO,
                       .checkpoint_seconds = 4,
                       .checkpoint_bytes = 256 << 20,
                       .node_timeout = 3,
                       .record_every = 100,
                       .metrics_worlds = 50,
                       .limits = cw_default_limits()};
}

void cw_config_free(cw_config *config) {
    CW_FREE_VECTOR(config->scenarios);
    CW_FREE_VECTOR(config->http_hosts);
    CW_FREE_VECTOR(config->tokens.list);
}

bool cw_is_config(const cJSON *json) {
    if (cw_json_member(json, "name") || cw_json_member(json, "spawn")) {
        return false;
    }
    for (const cw_rpc_param *key = cw_settings + CW_SHARED_SETTINGS; key->name; key++) {
        if (cw_json_member(json, key->name)) {
            return true;
        }
    }
    return false;
}

// A text that may be null. The error never quotes the value, which may be a token.
static bool get_optional(const cJSON *json, const char *key, const char **text, cw_error *error) {
    const cJSON *value = cw_json_member(json, key);
    if (!value || cJSON_IsNull(value)) {
        return true;
    }
    if (!cJSON_IsString(value) || !value->valuestring[0]) {
        cw_fail(error, CW_INVALID, "expected a string that is not empty, or null");
        return cw_fail_within(error, "%s", key);
    }
    *text = value->valuestring;
    return true;
}

static bool get_path(cw_arena *arena, const cw_source_file *document, const char *key,
                     const char **path, cw_error *error) {
    const char *name = NULL;
    if (!get_optional(document->json, key, &name, error)) {
        return false;
    }
    if (name) {
        *path = cw_path_beside(arena, document->path, name);
    }
    return true;
}

static bool get_scenarios(cw_arena *arena, const cw_source_file *document, cw_texts *paths,
                          cw_error *error) {
    const cJSON *list = NULL;
    if (!cw_json_get_array(document->json, "scenarios", &list, error)) {
        return false;
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        const char *name = NULL;
        if (!cw_json_as_text(item, &name, error)) {
            return cw_fail_within(error, "scenarios[%zu]", paths->count);
        }
        CW_PUSH(*paths, cw_path_beside(arena, document->path, name));
    }
    return true;
}

static bool get_http(cw_config *config, const cJSON *json, cw_error *error) {
    const cJSON *hosts = NULL;
    if (!get_optional(json, "http", &config->http, error) ||
        !cw_json_get_array(json, "http_hosts", &hosts, error)) {
        return false;
    }
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, hosts) {
        const char *host = NULL;
        if (!cw_json_as_text(item, &host, error) || !cw_host_check(host, error)) {
            return cw_fail_within(error, "http_hosts[%zu]", config->http_hosts.count);
        }
        CW_PUSH(config->http_hosts, host);
    }
    return !cJSON_IsString(cw_json_member(json, "http")) || cw_address_check(config->http, error) ||
           cw_fail_within(error, "http");
}

static bool get_serving(cw_config *config, const cJSON *json, cw_error *error) {
    const cJSON *limits = NULL;
    return cw_json_get_text(json, "listen", &config->listen, error) &&
           (cw_address_check(config->listen, error) || cw_fail_within(error, "listen")) &&
           cw_json_get_integer(json, "workers", 0, CW_MAX_WORKERS, &config->workers, error) &&
           cw_json_get_choice(json, "log_level", cw_log_level_names, &config->log_level, error) &&
           cw_json_get_choice(json, "log_format", cw_log_format_names, &config->log_format,
                              error) &&
           cw_json_get_number(json, "status", 0, CW_MOST_SECONDS, &config->status_seconds, error) &&
           cw_json_get_integer(json, "metrics_worlds", 0, INT32_MAX, &config->metrics_worlds,
                               error) &&
           cw_json_get_bool(json, "watch", &config->watch, error) &&
           cw_json_get_object(json, "limits", &limits, error) &&
           (!limits || cw_limits_read(&config->limits, limits, error) ||
            cw_fail_within(error, "limits"));
}

static bool get_tokens(cw_token_settings *tokens, cw_arena *arena, const cw_source_file *document,
                       cw_error *error) {
    const cJSON *list = cw_json_member(document->json, "tokens");
    tokens->has_list = list && !cJSON_IsNull(list);
    return get_optional(document->json, "token", &tokens->full, error) &&
           get_optional(document->json, "read_token", &tokens->read, error) &&
           get_path(arena, document, "token_file", &tokens->file, error) &&
           (!tokens->has_list || cw_tokens_read(list, arena, &tokens->list, error) ||
            cw_fail_within(error, "tokens"));
}

static bool get_storage(cw_config *config, cw_arena *arena, const cw_source_file *document,
                        cw_error *error) {
    const cJSON *json = document->json;
    return get_path(arena, document, "data", &config->data, error) &&
           cw_json_get_bool(json, "fsync", &config->fsync, error) &&
           cw_json_get_number(json, "checkpoint_seconds", 0.001, CW_MOST_SECONDS,
                              &config->checkpoint_seconds, error) &&
           cw_json_get_integer(json, "checkpoint_bytes", 1, CW_JSON_MAX_INTEGER,
                               &config->checkpoint_bytes, error) &&
           get_path(arena, document, "record", &config->record, error) &&
           cw_json_get_integer(json, "record_every", 1, (int64_t)CW_MOST_TICKS,
                               &config->record_every, error);
}

static bool get_fleet(cw_config *config, const cJSON *json, cw_error *error) {
    bool rebalance = true;
    bool valid = get_optional(json, "store", &config->store, error) &&
                 get_optional(json, "advertise", &config->advertise, error) &&
                 get_optional(json, "advertise_http", &config->advertise_http, error) &&
                 cw_json_get_number(json, "node_timeout", CW_LEAST_NODE_TIMEOUT, CW_MOST_SECONDS,
                                    &config->node_timeout, error) &&
                 cw_json_get_bool(json, "rebalance", &rebalance, error);
    config->no_rebalance = !rebalance;
    return valid;
}

bool cw_config_read(cw_config *config, cw_sources *sources, const cw_source_file *document) {
    cw_error error;
    int64_t format = CW_CONFIG_FORMAT;
    bool valid =
        cw_check_declared_keys(document->json, cw_settings, &error) &&
        cw_json_get_integer(document->json, "format", 1, CW_CONFIG_FORMAT, &format, &error) &&
        get_serving(config, document->json, &error) && get_http(config, document->json, &error) &&
        get_path(&sources->arena, document, "tls_cert", &config->tls_cert, &error) &&
        get_path(&sources->arena, document, "tls_key", &config->tls_key, &error) &&
        get_tokens(&config->tokens, &sources->arena, document, &error) &&
        get_storage(config, &sources->arena, document, &error) &&
        get_fleet(config, document->json, &error) &&
        get_scenarios(&sources->arena, document, &config->scenarios, &error);
    return valid || cw_sources_fail(sources, document, &error);
}

bool cw_config_load(cw_config *config, cw_sources *sources, const char *path) {
    if (!path) {
        return true;
    }
    const cw_source_file *document = cw_sources_read(sources, path);
    bool valid = document && cw_config_read(config, sources, document);
    cw_sources_print(sources, stderr);
    return valid;
}

static const char *variable_or(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

void cw_config_read_environment(cw_config *config) {
    config->tokens.full = variable_or("CLOCKWORK_TOKEN", config->tokens.full);
    config->tokens.read = variable_or("CLOCKWORK_READ_TOKEN", config->tokens.read);
    config->store = variable_or("CLOCKWORK_STORE", config->store);
}

uint32_t cw_config_workers(const cw_config *config) {
    uint32_t workers = config->workers ? (uint32_t)config->workers : cw_usable_cpus();
    return workers < CW_MAX_WORKERS ? workers : CW_MAX_WORKERS;
}
