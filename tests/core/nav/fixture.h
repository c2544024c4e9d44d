// Levels from JSON written with single quotes, and queries on them.
#pragma once

#include "level/reader.h"
#include "nav/path.h"

#include <criterion/criterion.h>

#define AT(x, z) ((cw_nav_point){(x), 0, (z)})
#define assert_near(value, wanted, within)                                                         \
    cr_assert(fabs((value) - (wanted)) <= (within), "%s is %.9g, not %.9g", #value,                \
              (double)(value), (double)(wanted))

const cw_level *level_of(const char *json);
cw_nav_query open_query(const cw_level *level, double radius, cw_nav_effort effort);
void close_query(cw_nav_query *query);
