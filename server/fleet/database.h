// Statements to PostgreSQL, through libpq. Each is a transaction of its own, so a node that stops
// between two holds no lock. None waits for ever, and an error never quotes the connection string.
// After a failure a statement may or may not have been committed.
#pragma once

#include "base/error.h"
#include "server/os/system.h"
#include "json/writer.h"

#include <libpq-fe.h>

typedef struct {
    const char *url;
    char application[40]; // by which other nodes can end this one's sessions
    uint64_t patience;    // nanoseconds of silence after which a connection is given up
} cw_database;

// Set the first two. It connects when it is first used, and again after a failure.
typedef struct {
    const cw_database *database;
    const char *setup; // statements to run on connecting, or NULL
    PGconn *link;
    const char *prepared; // see cw_sql_prepared
} cw_sql_connection;

// A parameter, in the binary format. It borrows what it was made from.
typedef struct {
    Oid type;
    const char *bytes; // NULL for `word`
    size_t length;
    char word[8];
} cw_sql_value;

cw_sql_value cw_sql_integer(int64_t value);
cw_sql_value cw_sql_number(double value);
cw_sql_value cw_sql_text(const char *text);
cw_sql_value cw_sql_bytes(const void *bytes, size_t size);

// Empty when zeroed.
typedef struct {
    uint32_t count;
    cw_writer bytes;
} cw_sql_array;

void cw_sql_array_add(cw_sql_array *array, cw_sql_value item);
// `like` is any value of the items' type.
cw_sql_value cw_sql_array_value(cw_sql_array *array, cw_sql_value like);

#define CW_SQL_VALUES(...) ((const cw_sql_value[]){__VA_ARGS__, {0}})

// The rows, which the caller passes to PQclear; or NULL, with CW_INTERNAL. `values` may be NULL.
PGresult *cw_sql(cw_sql_connection *connection, const char *sql, const cw_sql_value *values,
                 cw_error *error);
// The same for the one statement that this connection runs again and again.
PGresult *cw_sql_prepared(cw_sql_connection *connection, const char *sql,
                          const cw_sql_value *values, cw_error *error);
// Several statements without parameters, as one transaction.
bool cw_sql_script(cw_sql_connection *connection, const char *sql, cw_error *error);
// Clears the rows, and says whether there were any to clear.
bool cw_sql_done(PGresult *rows);
void cw_sql_disconnect(cw_sql_connection *connection);

// Columns of the types bigint, double precision and boolean. NULL reads as zero.
int64_t cw_row_integer(const PGresult *rows, int row, int column);
double cw_row_number(const PGresult *rows, int row, int column);
bool cw_row_bool(const PGresult *rows, int row, int column);

// Checks the form of a connection string.
bool cw_check_database_url(const char *url, cw_error *error);

enum { CW_POOLED_CONNECTIONS = 4 };

// Connections that any thread may use.
typedef struct {
    cw_monitor monitor;
    cw_sql_connection connections[CW_POOLED_CONNECTIONS];
    bool busy[CW_POOLED_CONNECTIONS], suspect[CW_POOLED_CONNECTIONS];
} cw_sql_pool;

void cw_sql_pool_init(cw_sql_pool *pool, const cw_database *database);
void cw_sql_pool_free(cw_sql_pool *pool);
PGresult *cw_sql_pooled(cw_sql_pool *pool, const char *sql, const cw_sql_value *values,
                        cw_error *error);
// After an outage: each connection is replaced before its next use.
void cw_sql_pool_distrust(cw_sql_pool *pool);
