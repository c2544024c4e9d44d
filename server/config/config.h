// The daemon's settings. Each comes from the first of: a flag, the environment, the config file and
// the default.
#pragma once

#include "server/config/source_files.h"

// The bounds that flags share with the file.
#define CW_MOST_SECONDS 86400.0
#define CW_LEAST_NODE_TIMEOUT 0.5
#define CW_MOST_TICKS 1e15

// See tokens.h.
typedef struct {
    const char *full, *read; // for all worlds; each may be NULL
    cw_token_list list;
    bool has_list;    // though it may be empty
    const char *file; // or NULL
} cw_token_settings;

typedef struct {
    const char *listen;
    const char *http; // NULL for no HTTP port
    cw_texts http_hosts;
    const char *tls_cert, *tls_key; // NULL without TLS
    int64_t workers;                // 0 for the CPUs that it may use
    uint32_t log_level, log_format;
    double status_seconds; // 0 for no status line
    cw_token_settings tokens;
    int64_t metrics_worlds; // beyond so many, their metrics are summed
    cw_texts scenarios;
    bool watch;

    const char *data; // NULL to keep nothing
    bool fsync;
    double checkpoint_seconds;              // of work that a restart would have to repeat
    int64_t checkpoint_bytes;               // of journalled inputs
    const char *store;                      // a PostgreSQL URL; NULL unless it is a node of a fleet
    const char *advertise, *advertise_http; // each may be NULL
    double node_timeout;
    bool no_rebalance;
    const char *record;
    int64_t record_every; // ticks between hashes

    cw_limits limits;
} cw_config;

cw_config cw_default_config(void);
void cw_config_free(cw_config *config);

// Whether a parsed file is meant as a config, rather than as a brain or a scenario.
bool cw_is_config(const cJSON *json);
// Overrides what the file sets, or reports why not. Texts are borrowed from `sources`, and paths
// are taken from the file's directory.
bool cw_config_read(cw_config *config, cw_sources *sources, const cw_source_file *document);
// The same from a path, which may be NULL for no file. Prints what is wrong.
bool cw_config_load(cw_config *config, cw_sources *sources, const char *path);
// Takes CLOCKWORK_TOKEN, CLOCKWORK_READ_TOKEN and CLOCKWORK_STORE, unless they are empty.
void cw_config_read_environment(cw_config *config);
// The number of workers, with 0 resolved.
uint32_t cw_config_workers(const cw_config *config);
