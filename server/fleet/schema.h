// The tables of the schema `clockwork`, which docs/fleet.md describes.
#pragma once

#include "server/fleet/database.h"

// Creates the schema, or brings it up to date. Any number of nodes may do so at once. Fails with
// CW_WRONG_STATE if a later release has made it unfit for this one.
bool cw_schema_migrate(cw_sql_connection *connection, cw_error *error);
