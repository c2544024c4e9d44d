// The versions of a scenario that `--set` asks for, and the seeds of `--seeds`.
#pragma once

#include "server/config/source_files.h"

enum { CW_MOST_RUNS = 100000 };

typedef struct {
    const char *path;     // a JSON pointer
    const cJSON **values; // at least one
    size_t count;
} cw_setting;

// Every combination of the settings' values, numbered so that the last setting changes fastest.
typedef struct {
    const cJSON *base;
    cw_setting *settings;
    size_t setting_count;
    size_t count; // 1 without settings
} cw_variants;

// Reads texts of the form PATH=VALUE. The result is in the sources' arena. Complains on failure.
bool cw_variants_read(cw_variants *variants, cw_sources *sources, const cw_source_file *scenario,
                      cw_texts texts);
const cJSON *cw_variant_value(const cw_variants *variants, size_t variant, size_t setting);
// The scenario with that variant's values; NULL if a path leads nowhere.
const cJSON *cw_variant_scenario(const cw_variants *variants, size_t variant, cw_arena *arena,
                                 cw_error *error);
// As in "/seed=3, /spawn/0/count=20"; with `swept`, only the settings that have several values.
const char *cw_variant_label(const cw_variants *variants, size_t variant, bool swept,
                             cw_arena *arena);

typedef CW_VECTOR(int64_t) cw_seeds;

// Reads a list such as "1..20,42". Complains on failure.
bool cw_seeds_read(const char *text, cw_seeds *seeds);
