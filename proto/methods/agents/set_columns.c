#include "methods/agents/set_columns.h"

#include "methods/agents/column_ids.h"
#include "wire/packed.h"
#include "json/tree.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    uint32_t *facts;          // by the crowd's brain; CW_NONE where it lacks the fact
    cw_value *values;         // by agent; NULL if the whole column was rejected
    bool *rejected;           // by agent; NULL until one is
    cw_fact_changes *entries; // by agent, for those to whom it is a list or a map; or NULL
} column;

static bool read_cell(const cw_command_context *context, const cJSON *cell, const cw_fact *fact,
                      cw_value *value, cw_error *error) {
    // Columns are mostly of numbers, which need no detour through cw_external_value.
    if (fact->type.kind == CW_NUMBER && cell->type == cJSON_Number) {
        *value = (cw_value){.number = cell->valuedouble + 0.0}; // no negative zero
        return cw_fact_fit(fact, value);
    }
    return cw_read_value(context, cell, fact, value, error);
}

// Whether to go on.
static bool reject_cell(cw_command_context context, const cw_crowd *crowd, const char *name,
                        size_t row, column *read, cw_error *error) {
    if (!context.rejections) {
        return cw_fail_within(error, "[%zu]", row);
    }
    if (!read->rejected) {
        read->rejected = CW_NEW(context.arena, bool, crowd->count);
    }
    read->rejected[row] = true;
    char list[sizeof error->path];
    (void)snprintf(list, sizeof list, "columns.%s", name);
    cw_item_place place = {
        list, row, cw_id_json(context.arena, cw_agent_id(context.world, crowd->agents[row]))};
    return cw_reject(context.rejections, &place, name, error);
}

// For an agent whose brain has no plain fact of that name.
static bool read_collection_cell(const cw_command_context *context, const cw_crowd *crowd,
                                 const cJSON *cell, const char *name, size_t row, column *read,
                                 cw_error *error) {
    const cw_brain *brain = crowd->brains[crowd->kinds[row]];
    const cw_collection *collection = cw_own_collection(brain, name);
    if (!collection) {
        cw_find_fact(brain, name, error);
        return false;
    }
    if (!read->entries) {
        read->entries = CW_NEW(context->arena, cw_fact_changes, crowd->count);
    }
    read->entries[row].items = CW_NEW(context->arena, cw_fact_change, cw_json_count(cell) + 1);
    return cw_read_collection_changes(context, brain, collection, cell, &read->entries[row], error);
}

static bool read_cells(cw_command_context context, const cw_crowd *crowd, const cJSON *cells,
                       column *read, cw_error *error) {
    cw_value *values = cw_arena_take(context.arena, crowd->count * sizeof(cw_value));
    const cJSON *cell = cells->child;
    size_t row = 0;
    for (; cell && row < crowd->count; cell = cell->next, row++) {
        if (!crowd->agents[row]) {
            continue;
        }
        const cw_brain *brain = crowd->brains[crowd->kinds[row]];
        uint32_t fact = read->facts[crowd->kinds[row]];
        if (fact == CW_NONE
                ? read_collection_cell(&context, crowd, cell, cells->string, row, read, error)
                : read_cell(&context, cell, &brain->facts[fact], &values[row], error)) {
            continue;
        }
        if (!reject_cell(context, crowd, cells->string, row, read, error)) {
            return false;
        }
    }
    if (cell || row < crowd->count) {
        return cw_fail(error, CW_INVALID, "expected %zu values, one for each id, found %zu",
                       crowd->count, cw_json_count(cells));
    }
    read->values = values;
    return true;
}

static bool fail_not_finite(const cw_fact *fact, cw_error *error) {
    return cw_fail(error, CW_INVALID, "'%s' takes finite numbers, not NaN or an infinity",
                   fact->name);
}

static bool read_packed_vector(const cw_packed *packed, size_t row, const cw_fact *fact,
                               cw_value *value, cw_error *error) {
    cw_vec3 given = cw_packed_vector(packed, row);
    value->vector = (cw_vec3){given.x + 0.F, given.y + 0.F, given.z + 0.F}; // no negative zero
    return (isfinite(given.x) && isfinite(given.y) && isfinite(given.z)) ||
           fail_not_finite(fact, error);
}

// As the same cell of a list would be read.
static bool read_packed_cell(const cw_command_context *context, const cw_packed *packed, size_t row,
                             const cw_fact *fact, cw_value *value, cw_error *error) {
    double number = cw_packed_number(packed, row);
    if (!isfinite(number)) {
        return fail_not_finite(fact, error);
    }
    cJSON cell = {.type = cJSON_Number, .valuedouble = number};
    if (packed->packing == CW_PACKED_BOOL) {
        if (number > 1) {
            return cw_fail(error, CW_INVALID, "a packed bool is 0 or 1, not %g", number);
        }
        cell.type = number ? cJSON_True : cJSON_False;
    }
    // An id that names nobody is kept for the answer.
    const cJSON *lasting =
        fact->type.kind == CW_AGENT ? cw_json_copy(context->arena, &cell) : &cell;
    return read_cell(context, lasting, fact, value, error);
}

// The numbers in each cell, or 0 and an error.
static size_t width_of(const cw_crowd *crowd, const column *read, const cw_packed *packed,
                       cw_error *error) {
    bool has_vectors = false;
    bool has_others = false;
    for (uint32_t kind = 0; kind < crowd->brain_count; kind++) {
        if (read->facts[kind] != CW_NONE) {
            bool is_vector = crowd->brains[kind]->facts[read->facts[kind]].type.kind == CW_VEC3;
            has_vectors |= is_vector;
            has_others |= !is_vector;
        }
    }
    bool fits_vectors = packed->count == 3 * crowd->count && packed->packing != CW_PACKED_BOOL;
    if (fits_vectors && (has_vectors || !has_others)) {
        return 3;
    }
    if (packed->count == crowd->count && (has_others || !has_vectors)) {
        return 1;
    }
    cw_fail(error, CW_INVALID, "expected %zu packed %s for each id, found %zu",
            (has_vectors ? 3 : 1) * crowd->count, has_vectors ? "numbers, three" : "values, one",
            packed->count);
    return 0;
}

static bool fail_unpackable(const cw_brain *brain, const char *name, cw_error *error) {
    if (cw_own_collection(brain, name) || cw_find_fact(brain, name, error) != CW_NONE) {
        cw_fail(error, CW_INVALID, "'%s' of the brain '%s' cannot take these packed values", name,
                brain->name);
    }
    return false;
}

static bool read_packed_cells(cw_command_context context, const cw_crowd *crowd, const cJSON *json,
                              column *read, cw_error *error) {
    cw_packed packed;
    size_t width = cw_read_packed(context.arena, json, &packed, error)
                       ? width_of(crowd, read, &packed, error)
                       : 0;
    if (!width) {
        return false;
    }
    cw_value *values = cw_arena_take(context.arena, crowd->count * sizeof(cw_value));
    for (size_t row = 0; row < crowd->count; row++) {
        if (!crowd->agents[row]) {
            continue;
        }
        const cw_brain *brain = crowd->brains[crowd->kinds[row]];
        uint32_t index = read->facts[crowd->kinds[row]];
        const cw_fact *fact = index == CW_NONE ? NULL : &brain->facts[index];
        bool good = false;
        if (!fact || (fact->type.kind == CW_VEC3) != (width == 3)) {
            fail_unpackable(brain, json->string, error);
        } else if (width == 3) {
            good = read_packed_vector(&packed, row, fact, &values[row], error);
        } else {
            good = read_packed_cell(&context, &packed, row, fact, &values[row], error);
        }
        if (!good && !reject_cell(context, crowd, json->string, row, read, error)) {
            return false;
        }
    }
    read->values = values;
    return true;
}

static bool read_column(cw_command_context context, const cw_crowd *crowd, const cJSON *cells,
                        column *read, cw_error *error) {
    if (!cJSON_IsObject(cells) && !cw_json_expect_array(cells, error)) {
        return false;
    }
    read->facts = CW_NEW(context.arena, uint32_t, crowd->brain_count);
    for (uint32_t kind = 0; kind < crowd->brain_count; kind++) {
        read->facts[kind] = cw_find_fact(crowd->brains[kind], cells->string, error);
        if (read->facts[kind] == CW_NONE && !context.rejections &&
            !cw_own_collection(crowd->brains[kind], cells->string)) {
            return false;
        }
    }
    return (cJSON_IsObject(cells) ? read_packed_cells : read_cells)(context, crowd, cells, read,
                                                                    error);
}

static void write_column(cw_world *world, const cw_crowd *crowd, column read) {
    if (read.values && crowd->brain_count == 1 && !read.entries && !read.rejected) {
        cw_agents_set(world, crowd->agents, crowd->count, read.facts[0], read.values);
        return;
    }
    for (size_t row = 0; read.values && row < crowd->count; row++) {
        if (read.entries && read.entries[row].items) {
            cw_apply_fact_changes(world, crowd->agents[row], read.entries[row]);
        } else if (crowd->agents[row] && !(read.rejected && read.rejected[row])) {
            cw_agent_set(world, crowd->agents[row], read.facts[crowd->kinds[row]],
                         read.values[row]);
        }
    }
}

bool cw_set_columns(cw_call *call, cw_command_context context, cw_error *error) {
    const cJSON *json = cw_param_of(call, "columns");
    cw_crowd crowd;
    const cw_id *ids = NULL;
    if (!cw_read_column_ids(call, context, &crowd, &ids, error)) {
        return false;
    }
    column *columns = CW_NEW(call->arena, column, cw_json_count(json));
    size_t count = 0;
    const cJSON *cells = NULL;
    cJSON_ArrayForEach (cells, json) {
        if (!read_column(context, &crowd, cells, &columns[count++], error)) {
            cw_fail_within(error, "columns.%s", cells->string);
            if (!cw_reject(context.rejections, NULL, cells->string, error)) {
                return false;
            }
        }
    }
    for (size_t index = 0; index < count; index++) {
        write_column(context.world, &crowd, columns[index]);
    }
    cw_keep_column_ids(call, ids, crowd.count);
    return true;
}
