#include "server/fleet/database.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <poll.h>

// From PostgreSQL's catalogue, which never changes them.
enum {
    BYTEA = 17,
    INT8 = 20,
    TEXT = 25,
    FLOAT8 = 701,
    BYTEA_ARRAY = 1001,
    TEXT_ARRAY = 1009,
    INT8_ARRAY = 1016,
    FLOAT8_ARRAY = 1022,
};

enum {
    MOST_VALUES = 16,
    ARRAY_HEADER_WORDS = 5,
    // A large statement gets as long as a disk of 4 MB/s needs for it.
    NANOSECONDS_PER_BYTE = 250,
    // A message of the protocol holds less than 1 GiB.
    MOST_STATEMENT_BYTES = 1000000000,
};

// The fencing relies on row locks that see the latest row, and a commit must be on the disk.
static const char session_settings[] =
    "SET default_transaction_isolation = 'read committed'; SET jit = off;"
    "SET search_path = clockwork;"
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'";

static cw_sql_value word_value(Oid type, const void *bits) {
    cw_sql_value value = {.type = type, .length = sizeof value.word};
    uint64_t word = 0;
    memcpy(&word, bits, sizeof word);
    word = htobe64(word);
    memcpy(value.word, &word, sizeof word);
    return value;
}

cw_sql_value cw_sql_integer(int64_t value) {
    return word_value(INT8, &value);
}

cw_sql_value cw_sql_number(double value) {
    return word_value(FLOAT8, &value);
}

cw_sql_value cw_sql_text(const char *text) {
    return (cw_sql_value){.type = TEXT, .bytes = text, .length = strlen(text)};
}

cw_sql_value cw_sql_bytes(const void *bytes, size_t size) {
    return (cw_sql_value){.type = BYTEA, .bytes = bytes, .length = size};
}

static const char *bytes_of(const cw_sql_value *value) {
    return value->bytes ? value->bytes : value->word;
}

static void make_room_for_header(cw_sql_array *array) {
    static const uint32_t header[ARRAY_HEADER_WORDS];
    if (!array->bytes.length) {
        cw_write_bytes(&array->bytes, (const char *)header, sizeof header);
    }
}

void cw_sql_array_add(cw_sql_array *array, cw_sql_value item) {
    uint32_t length = htobe32((uint32_t)item.length);
    make_room_for_header(array);
    cw_write_bytes(&array->bytes, (const char *)&length, sizeof length);
    cw_write_bytes(&array->bytes, bytes_of(&item), item.length);
    array->count++;
}

static Oid array_type(Oid item) {
    static const Oid types[][2] = {
        {BYTEA, BYTEA_ARRAY}, {TEXT, TEXT_ARRAY}, {INT8, INT8_ARRAY}, {FLOAT8, FLOAT8_ARRAY}};
    size_t index = 0;
    while (index + 1 < CW_COUNT_OF(types) && types[index][0] != item) {
        index++;
    }
    assert(types[index][0] == item);
    return types[index][1];
}

cw_sql_value cw_sql_array_value(cw_sql_array *array, cw_sql_value like) {
    // One dimension, no nulls, the items' type, their count and the first index.
    const uint32_t header[ARRAY_HEADER_WORDS] = {htobe32(1), 0, htobe32(like.type),
                                                 htobe32(array->count), htobe32(1)};
    make_room_for_header(array);
    memcpy(array->bytes.bytes, header, sizeof header);
    return (cw_sql_value){
        .type = array_type(like.type), .bytes = array->bytes.bytes, .length = array->bytes.length};
}

static void read_word(const PGresult *rows, int row, int column, void *bits) {
    uint64_t word = 0;
    if (!PQgetisnull(rows, row, column)) {
        assert(PQgetlength(rows, row, column) == sizeof word);
        memcpy(&word, PQgetvalue(rows, row, column), sizeof word);
    }
    word = be64toh(word);
    memcpy(bits, &word, sizeof word);
}

int64_t cw_row_integer(const PGresult *rows, int row, int column) {
    int64_t value = 0;
    read_word(rows, row, column, &value);
    return value;
}

double cw_row_number(const PGresult *rows, int row, int column) {
    double value = 0;
    read_word(rows, row, column, &value);
    return value;
}

bool cw_row_bool(const PGresult *rows, int row, int column) {
    return *PQgetvalue(rows, row, column) != 0;
}

// libpq would take part of a password with a bare '@' or '/' for the host or the port, which its
// messages quote.
static bool has_stray_at_sign(const char *url) {
    const char *rest = strncmp(url, "postgres", strlen("postgres")) ? NULL : strstr(url, "://");
    const char *at = rest ? strrchr(rest, '@') : NULL;
    return at && rest + 3 + strcspn(rest + 3, "@/") != at;
}

bool cw_check_database_url(const char *url, cw_error *error) {
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool valid = options && !has_stray_at_sign(url);
    PQconninfoFree(options);
    return valid || cw_fail(error, CW_INVALID,
                            "--store is not of the form postgresql://USER:PASSWORD@HOST:PORT/"
                            "DATABASE?OPTION=VALUE; within a part, write @ as %%40, / as %%2F "
                            "and %% as %%25");
}

void cw_sql_disconnect(cw_sql_connection *connection) {
    PQfinish(connection->link);
    connection->link = NULL;
    connection->prepared = NULL;
}

static bool fail_with(const char *message, cw_error *error) {
    return cw_fail(error, CW_INTERNAL, "the store is away: %.*s", (int)strcspn(message, "\n"),
                   message);
}

static bool give_up(cw_sql_connection *connection, const char *why, cw_error *error) {
    fail_with(why ? why : PQerrorMessage(connection->link), error);
    cw_sql_disconnect(connection);
    return false;
}

// Until the next result can be taken without blocking.
static bool await_result(cw_sql_connection *connection, uint64_t patience, cw_error *error) {
    PGconn *link = connection->link;
    for (int unsent = 0; (unsent = PQflush(link)) || PQisBusy(link);) {
        struct pollfd socket = {PQsocket(link), (short)(POLLIN | (unsent ? POLLOUT : 0)), 0};
        int ready = unsent < 0 ? 1 : poll(&socket, 1, (int)(patience / CW_MILLISECOND));
        if (ready == 0) {
            return give_up(connection, "the database does not answer", error);
        }
        if (unsent < 0 || (ready < 0 && errno != EINTR) || !PQconsumeInput(link)) {
            return give_up(connection, NULL, error);
        }
    }
    return true;
}

static bool is_good(const PGresult *result) {
    return PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK;
}

// The last result, once the server is ready again: a commit can fail after its statement's rows.
static PGresult *collect(cw_sql_connection *connection, bool sent, size_t bytes, cw_error *error) {
    uint64_t patience = connection->database->patience + bytes * NANOSECONDS_PER_BYTE;
    PGresult *last = NULL;
    bool good = sent || give_up(connection, NULL, error);
    while (good && await_result(connection, patience, error)) {
        PGresult *next = PQgetResult(connection->link);
        if (!next) {
            return last;
        }
        PQclear(last);
        last = next;
        good = is_good(last) ||
               give_up(connection, PQresultErrorField(last, PG_DIAG_MESSAGE_PRIMARY), error);
    }
    PQclear(last);
    return NULL;
}

bool cw_sql_done(PGresult *rows) {
    bool done = rows != NULL;
    PQclear(rows);
    return done;
}

static bool run_script(cw_sql_connection *connection, const char *sql, cw_error *error) {
    return cw_sql_done(collect(connection, PQsendQuery(connection->link, sql), 0, error));
}

static void ignore_notice(void *user, const char *message) {
    (void)user;
    (void)message;
}

// A server that has gone sends its last words, and then the end of the stream.
static bool is_connected(const cw_sql_connection *connection) {
    return connection->link && PQconsumeInput(connection->link) && PQconsumeInput(connection->link);
}

static bool ensure_connected(cw_sql_connection *connection, cw_error *error) {
    if (is_connected(connection)) {
        return true;
    }
    cw_sql_disconnect(connection);
    // The URL overrides what comes before it.
    const char *const keys[] = {"connect_timeout", "target_session_attrs", "dbname",
                                "client_encoding", "application_name",     NULL};
    const char *const values[] = {
        "2", "read-write", connection->database->url, "UTF8", connection->database->application,
        NULL};
    connection->link = PQconnectdbParams(keys, values, true);
    if (PQstatus(connection->link) != CONNECTION_OK || PQsetnonblocking(connection->link, true)) {
        return give_up(connection, NULL, error);
    }
    PQsetNoticeProcessor(connection->link, ignore_notice, NULL);
    return run_script(connection, session_settings, error) &&
           (!connection->setup || run_script(connection, connection->setup, error));
}

bool cw_sql_script(cw_sql_connection *connection, const char *sql, cw_error *error) {
    return ensure_connected(connection, error) && run_script(connection, sql, error);
}

typedef struct {
    int count;
    size_t bytes;
    Oid types[MOST_VALUES];
    const char *values[MOST_VALUES];
    int lengths[MOST_VALUES], formats[MOST_VALUES];
} arguments;

static bool lay_out(const cw_sql_value *values, arguments *all, cw_error *error) {
    *all = (arguments){0};
    for (const cw_sql_value *value = values; value && value->type; value++, all->count++) {
        assert(all->count < MOST_VALUES);
        all->types[all->count] = value->type;
        all->values[all->count] = bytes_of(value);
        all->lengths[all->count] = (int)value->length;
        all->formats[all->count] = 1;
        all->bytes += value->length;
    }
    return all->bytes <= MOST_STATEMENT_BYTES ||
           cw_fail(error, CW_OVER_LIMIT, "the store takes at most %d bytes at once",
                   MOST_STATEMENT_BYTES);
}

PGresult *cw_sql(cw_sql_connection *connection, const char *sql, const cw_sql_value *values,
                 cw_error *error) {
    arguments all;
    if (!lay_out(values, &all, error) || !ensure_connected(connection, error)) {
        return NULL;
    }
    bool sent = PQsendQueryParams(connection->link, sql, all.count, all.types, all.values,
                                  all.lengths, all.formats, 1);
    return collect(connection, sent, all.bytes, error);
}

PGresult *cw_sql_prepared(cw_sql_connection *connection, const char *sql,
                          const cw_sql_value *values, cw_error *error) {
    static const char name[] = "usual";
    arguments all;
    assert(!connection->prepared || connection->prepared == sql);
    if (!lay_out(values, &all, error) ||
        (!connection->prepared && !ensure_connected(connection, error))) {
        return NULL;
    }
    PGconn *link = connection->link;
    if (!connection->prepared &&
        !cw_sql_done(
            collect(connection, PQsendPrepare(link, name, sql, all.count, all.types), 0, error))) {
        return NULL;
    }
    connection->prepared = sql;
    bool sent = PQsendQueryPrepared(link, name, all.count, all.values, all.lengths, all.formats, 1);
    return collect(connection, sent, all.bytes, error);
}

void cw_sql_pool_init(cw_sql_pool *pool, const cw_database *database) {
    *pool = (cw_sql_pool){0};
    cw_monitor_init(&pool->monitor);
    for (size_t i = 0; i < CW_POOLED_CONNECTIONS; i++) {
        pool->connections[i].database = database;
    }
}

void cw_sql_pool_free(cw_sql_pool *pool) {
    for (size_t i = 0; i < CW_POOLED_CONNECTIONS; i++) {
        cw_sql_disconnect(&pool->connections[i]);
    }
    cw_monitor_free(&pool->monitor);
}

static size_t first_idle(const cw_sql_pool *pool) {
    size_t index = 0;
    while (index < CW_POOLED_CONNECTIONS && pool->busy[index]) {
        index++;
    }
    return index;
}

PGresult *cw_sql_pooled(cw_sql_pool *pool, const char *sql, const cw_sql_value *values,
                        cw_error *error) {
    uint64_t deadline = cw_now() + pool->connections[0].database->patience;
    cw_monitor_enter(&pool->monitor);
    while (first_idle(pool) == CW_POOLED_CONNECTIONS && cw_monitor_wait(&pool->monitor, deadline)) {
    }
    size_t index = first_idle(pool);
    if (index == CW_POOLED_CONNECTIONS) {
        cw_monitor_leave(&pool->monitor);
        fail_with("every connection to the database is busy", error);
        return NULL;
    }
    bool suspect = pool->suspect[index];
    pool->busy[index] = true;
    pool->suspect[index] = false;
    cw_monitor_leave(&pool->monitor);
    if (suspect) {
        cw_sql_disconnect(&pool->connections[index]);
    }
    PGresult *rows = cw_sql(&pool->connections[index], sql, values, error);
    cw_monitor_enter(&pool->monitor);
    pool->busy[index] = false;
    cw_monitor_wake(&pool->monitor);
    cw_monitor_leave(&pool->monitor);
    return rows;
}

void cw_sql_pool_distrust(cw_sql_pool *pool) {
    cw_monitor_enter(&pool->monitor);
    memset(pool->suspect, true, sizeof pool->suspect);
    cw_monitor_leave(&pool->monitor);
}
