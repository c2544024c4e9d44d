// Files of path queries: the Moving AI Lab's .scen, or a table with heights whose header starts
// "from_x from_y from_z to_x to_y to_z".
#pragma once

#include "nav/level.h"

typedef struct {
    cw_nav_point from, to;
    double length; // that the file expects; NAN if it gives none
} cw_path_query;

typedef CW_VECTOR(cw_path_query) cw_path_queries;

// Appends to `queries`. An error has a line and a column.
bool cw_read_path_queries(const char *bytes, size_t length, cw_path_queries *queries,
                          cw_error *error);
