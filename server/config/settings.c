#include "server/config/settings.h"

#include "server/config/config.h"
#include "server/os/address.h"
#include "server/os/log.h"
#include "server/os/thread_pool.h"

#define OPTIONAL_TEXT (CW_IS_TEXT | CW_IS_NULL)

const cw_rpc_param cw_settings[] = {
    {"$schema", CW_IS_TEXT, "For editors.", .required = false},
    {"description", CW_IS_TEXT, "A note for people.", .required = false},
    {"format", CW_IS_INTEGER, "The version of this format.", .fallback = "1",
     .max = CW_CONFIG_FORMAT, .min = 1},
    {"listen", CW_IS_TEXT, "HOST:PORT. Port 0 takes a free one; off loopback it needs a token.",
     .fallback = "\"" CW_DEFAULT_ADDRESS "\""},
    {"http", OPTIONAL_TEXT,
     "HOST:PORT for the inspector, /metrics and /healthz. Off loopback it needs a token.",
     .fallback = "null"},
    {"http_hosts", CW_IS_ARRAY,
     "Each NAME or NAME:PORT by which browsers reach `http`, besides localhost and IP addresses.",
     .items = CW_IS_TEXT, .fallback = "[]"},
    {"tls_cert", OPTIONAL_TEXT, "A PEM certificate chain, with which both ports speak only TLS.",
     .fallback = "null"},
    {"tls_key", OPTIONAL_TEXT, "Its PEM key. SIGHUP reads both again.", .fallback = "null"},
    {"workers", CW_IS_INTEGER, "Threads that simulate; 0 for the CPUs that it may use.",
     .fallback = "0", .max = CW_MAX_WORKERS},
    {"log_level", CW_IS_TEXT, "How much it logs; `trace` shows each search.",
     .choices = cw_log_level_names, .fallback = "\"info\""},
    {"log_format", CW_IS_TEXT, "With `json`, each line of the log is an object.",
     .choices = cw_log_format_names, .fallback = "\"text\""},
    {"status", CW_IS_NUMBER, "Seconds between status lines in the log; 0 for none.",
     .fallback = "0", .max = CW_MOST_SECONDS},
    {"token", OPTIONAL_TEXT, "Allows everything. CLOCKWORK_TOKEN overrides it.",
     .fallback = "null"},
    {"read_token", OPTIONAL_TEXT,
     "Allows only methods that change nothing. CLOCKWORK_READ_TOKEN overrides it.",
     .fallback = "null"},
    {"scenarios", CW_IS_ARRAY, "Files to start, unless the command line names some.",
     .items = CW_IS_TEXT, .fallback = "[]"},
    {"watch", CW_IS_BOOL, "Upgrade live agents when a scenario's brain file is saved.",
     .fallback = "false"},
    {"data", OPTIONAL_TEXT, "The directory in which brains, worlds and saves outlive the process.",
     .fallback = "null"},
    {"fsync", CW_IS_BOOL, "Answer only once the journal is on the disk.", .fallback = "false"},
    {"checkpoint_seconds", CW_IS_NUMBER,
     "Simulation work after which a checkpoint replaces the journal.", .fallback = "30",
     .min = 0.001, .max = CW_MOST_SECONDS},
    {"checkpoint_bytes", CW_IS_INTEGER, "Inputs after which a checkpoint replaces the journal.",
     .fallback = "268435456", .min = 1, .max = CW_JSON_MAX_INTEGER},
    {"record", OPTIONAL_TEXT, "A file to record to, for `clockwork replay`.", .fallback = "null"},
    {"record_every", CW_IS_INTEGER, "Ticks between the recording's hashes.", .fallback = "100",
     .min = 1, .max = CW_MOST_TICKS},
    {"limits", CW_IS_OBJECT, "Overrides of the limits that `server.info` lists.",
     .required = false},
    {0},
};
