#include "service/feed/fact_watch.h"

#include "base/arena.h"
#include "base/random.h"
#include "brain/brain.h"
#include "wire/collections.h"
#include "wire/column_writer.h"
#include "wire/values.h"
#include "world/api/agents.h"

typedef struct {
    uint64_t order; // rises along a pass
    cw_handle handle;
    const cw_brain *brain; // only compared: it may be gone
    cw_id id;              // owns its text, for when the agent has gone
} seen_agent;

typedef struct {
    cw_column_writer ids, values;
    const cw_fact *fact;             // of the brain that was last resolved, or NULL
    const cw_collection *collection; // likewise
} column;

struct cw_watch {
    cw_watch_scope scope;
    cw_names facts;
    CW_VECTOR(column) columns;
    CW_VECTOR(cw_id) ids;
    cw_arena id_texts;
    int64_t due;

    // The agents that the subscriber has, each with a value for every fact. A pass merges the
    // world's agents with them in place: those below `kept` are done, and those from `merged` on
    // are still to come. While nobody comes or goes the two are equal, and nothing moves.
    CW_VECTOR(seen_agent) agents;
    CW_VECTOR(cw_value) values;
    size_t kept, merged, next_id;
    cw_fact_scan scan;
    const cw_brain *resolved;
    cw_column_writer gone;
};

cw_watch *cw_watch_create(cw_watch_scope scope) {
    cw_watch *watch = cw_allocate(1, sizeof *watch);
    watch->scope = scope;
    return watch;
}

void cw_watch_destroy(cw_watch *watch) {
    if (!watch) {
        return;
    }
    for (size_t i = 0; i < watch->agents.count; i++) {
        if (i < watch->kept || i >= watch->merged) {
            free((char *)watch->agents.items[i].id.text);
        }
    }
    for (size_t i = 0; i < watch->columns.count; i++) {
        cw_writer_free(&watch->columns.items[i].ids.items);
        cw_writer_free(&watch->columns.items[i].values.items);
    }
    CW_FREE_VECTOR(watch->agents);
    CW_FREE_VECTOR(watch->values);
    CW_FREE_VECTOR(watch->columns);
    CW_FREE_VECTOR(watch->ids);
    cw_fact_scan_free(&watch->scan);
    cw_names_free(&watch->facts);
    cw_arena_free(&watch->id_texts);
    cw_writer_free(&watch->gone.items);
    free(watch);
}

void cw_watch_add_fact(cw_watch *watch, const char *name) {
    if (cw_names_add(&watch->facts, name) == watch->columns.count) {
        CW_PUSH(watch->columns, (column){0});
    }
}

void cw_watch_add_id(cw_watch *watch, cw_id id) {
    id.text = id.text ? cw_arena_text(&watch->id_texts, id.text, strlen(id.text)) : NULL;
    CW_PUSH(watch->ids, id);
}

static void move_rows(cw_watch *watch, size_t to, size_t from, size_t count) {
    size_t width = watch->columns.count;
    memmove(watch->agents.items + to, watch->agents.items + from, count * sizeof(seen_agent));
    memmove(watch->values.items + to * width, watch->values.items + from * width,
            count * width * sizeof(cw_value));
}

// An id that was spawned again may come earlier in the pass than it did. It must be `gone` in an
// earlier part of the notification than its new values, or in the same.
static void drop_removed(cw_watch *watch, const cw_world *world) {
    size_t count = 0;
    for (size_t row = 0; row < watch->agents.count; row++) {
        const seen_agent *seen = &watch->agents.items[row];
        if (!cw_agent_exists(world, seen->handle)) {
            cw_write_id(&watch->gone.items, seen->id);
            free((char *)seen->id.text);
        } else if (count++ != row) {
            move_rows(watch, count - 1, row, 1);
        }
    }
    watch->agents.count = count;
}

bool cw_watch_begin(cw_watch *watch, const cw_world *world) {
    if (cw_world_tick(world) < watch->due) {
        return false;
    }
    watch->due = cw_world_tick(world) + watch->scope.every;
    watch->kept = watch->merged = watch->next_id = 0;
    watch->resolved = NULL;
    const cw_fact_scan_box *area = watch->scope.by_area ? &watch->scope.area : NULL;
    if (!watch->scope.by_id && cw_fact_scan_begin(&watch->scan, world, area)) {
        drop_removed(watch, world);
    }
    return true;
}

// False at the end of the pass. With ids, an agent's order is its place among them.
static bool next_agent(cw_watch *watch, const cw_world *world, cw_scanned_agent *scanned) {
    if (!watch->scope.by_id) {
        return cw_fact_scan_next(&watch->scan, world, scanned);
    }
    while (watch->next_id < watch->ids.count) {
        cw_handle agent = cw_agent_find(world, watch->ids.items[watch->next_id++]);
        if (agent && (!watch->scope.by_area ||
                      cw_fact_scan_box_holds(&watch->scope.area,
                                             cw_agent_get(world, agent, CW_POSITION).vector))) {
            *scanned = cw_scanned_agent_of(world, agent);
            scanned->order = watch->next_id;
            return true;
        }
    }
    return false;
}

// Passes over what was seen up to that place, all of which has gone. True if `agent` is next.
static bool merge_to(cw_watch *watch, uint64_t order, cw_handle agent) {
    for (; watch->merged < watch->agents.count; watch->merged++) {
        const seen_agent *seen = &watch->agents.items[watch->merged];
        if (seen->order > order || seen->handle == agent) {
            return seen->order <= order;
        }
        cw_write_id(&watch->gone.items, seen->id);
        free((char *)seen->id.text);
    }
    return false;
}

// The gap grows with the rows, so that each is moved a constant number of times in a pass.
static void open_gap(cw_watch *watch) {
    size_t gap = watch->agents.count / 4 + 1;
    size_t rest = watch->agents.count - watch->merged;
    watch->agents.count += gap;
    CW_RESERVE(watch->agents, watch->agents.count);
    CW_RESERVE(watch->values, watch->agents.count * watch->columns.count);
    move_rows(watch, watch->merged + gap, watch->merged, rest);
    watch->merged += gap;
}

static void resolve(cw_watch *watch, const cw_brain *brain) {
    watch->resolved = brain;
    for (size_t i = 0; i < watch->columns.count; i++) {
        watch->columns.items[i].fact = cw_readable_fact(brain, watch->facts.items[i]);
        watch->columns.items[i].collection = cw_own_collection(brain, watch->facts.items[i]);
    }
}

// Each `compare` function brings `kept` up to date, and writes the value if it has changed or the
// subscriber has none. It touches one member of a value: copying a whole one that was just filled
// in stalls the processor.
typedef struct {
    const cw_world *world;
    const cw_scanned_agent *agent;
    bool is_known, packed;
} comparison;

static bool compare_vector(column *changes, const comparison *at, cw_value *kept) {
    const cw_vec3 *now =
        (const cw_vec3 *)(at->agent->columns + changes->fact->offset) + at->agent->lane;
    if (at->is_known && kept->vector.x == now->x && kept->vector.y == now->y &&
        kept->vector.z == now->z) {
        return false;
    }
    kept->vector = *now;
    if (at->packed) {
        cw_column_add(&changes->values, CW_PACKED_F32, 3, now);
    } else {
        cw_write_vec3(&changes->values.items, *now);
    }
    return true;
}

// False for the kinds that have no packed form.
static bool add_packed(cw_column_writer *values, cw_kind kind, double number) {
    switch (kind) {
    case CW_BOOL:
        cw_column_add(values, CW_PACKED_BOOL, 1, &(bool){number != 0});
        return true;
    case CW_INT:
        cw_column_add(values, CW_PACKED_I32, 1, &(int32_t){(int32_t)number});
        return true;
    case CW_NUMBER:
        cw_column_add(values, CW_PACKED_F64, 1, &number);
        return true;
    case CW_VEC3:
    case CW_ENUM:
    case CW_AGENT:
        break;
    }
    return false;
}

static bool compare_scalar(column *changes, const comparison *at, cw_value *kept) {
    cw_type type = changes->fact->type;
    double now =
        cw_column_load(at->agent->columns + changes->fact->offset, type.kind, at->agent->lane)
            .number;
    now = type.kind == CW_AGENT && !cw_agent_exists(at->world, (cw_handle)now) ? 0 : now;
    if (at->is_known && kept->number == now) {
        return false;
    }
    kept->number = now;
    if (!at->packed || !add_packed(&changes->values, type.kind, now)) {
        cw_write_external(cw_column_json(&changes->values),
                          cw_world_export(at->world, type, *kept));
    }
    return true;
}

static uint64_t mix_entry(uint64_t hash, const cw_world *world, const cw_scanned_agent *agent,
                          const cw_fact *fact) {
    cw_value value = cw_column_load(agent->columns + fact->offset, fact->type.kind, agent->lane);
    uint64_t words[2] = {0};
    if (fact->type.kind == CW_VEC3) {
        memcpy(words, &value.vector, sizeof value.vector);
    } else if (fact->type.kind != CW_AGENT || cw_agent_exists(world, (cw_handle)value.number)) {
        memcpy(words, &value.number, sizeof value.number);
    }
    return cw_hash_combine(cw_hash_combine(hash, words[0]), words[1]);
}

// What is kept of a list or a map is a 64-bit digest, so that every column takes one value.
static bool compare_collection(column *changes, const comparison *at, cw_value *kept) {
    const cw_scanned_agent *agent = at->agent;
    const cw_collection *collection = changes->collection;
    uint32_t count = collection->size;
    if (!collection->keys) {
        count = (uint32_t)cw_column_load(agent->columns + cw_count_fact(collection)->offset, CW_INT,
                                         agent->lane)
                    .number;
    }
    uint64_t hash = cw_mix(count + 1);
    for (uint32_t entry = 0; entry < count; entry++) {
        hash = mix_entry(hash, at->world, agent, &collection->entries[entry]);
    }
    if (at->is_known && memcmp((const char *)kept, &hash, sizeof hash) == 0) {
        return false;
    }
    memcpy(kept, &hash, sizeof hash);
    cw_write_own_collection(cw_column_json(&changes->values), at->world, collection, agent->columns,
                            agent->lane);
    return true;
}

static bool compare(column *changes, const comparison *at, cw_value *kept) {
    if (!changes->fact) {
        return changes->collection && compare_collection(changes, at, kept);
    }
    return changes->fact->type.kind == CW_VEC3 ? compare_vector(changes, at, kept)
                                               : compare_scalar(changes, at, kept);
}

static void add_id(cw_column_writer *ids, const cw_id *id, bool packed) {
    int32_t narrow = (int32_t)id->number;
    if (packed && !id->text && narrow == id->number) {
        cw_column_add(ids, CW_PACKED_I32, 1, &narrow);
    } else {
        cw_write_id(cw_column_json(ids), *id);
    }
}

// The agent's row, which is made if the subscriber has not had it.
static seen_agent *row_for(cw_watch *watch, const cw_world *world,
                           const cw_scanned_agent *scanned) {
    if (merge_to(watch, scanned->order, scanned->handle)) {
        if (watch->kept != watch->merged) {
            move_rows(watch, watch->kept, watch->merged, 1);
        }
        watch->merged++;
        return &watch->agents.items[watch->kept++];
    }
    if (watch->kept == watch->merged) {
        open_gap(watch);
    }
    seen_agent *row = &watch->agents.items[watch->kept++];
    *row = (seen_agent){scanned->order, scanned->handle, .id = cw_agent_id(world, scanned->handle)};
    row->id.text = row->id.text ? cw_copy_text(row->id.text) : NULL;
    return row;
}

// True if any of its facts had changed.
static bool visit(cw_watch *watch, const cw_world *world, const cw_scanned_agent *scanned) {
    if (scanned->brain != watch->resolved) {
        resolve(watch, scanned->brain);
    }
    seen_agent *row = row_for(watch, world, scanned);
    comparison at = {world, scanned, row->brain == scanned->brain, watch->scope.packed};
    if (!at.is_known) {
        row->brain = scanned->brain;
    }
    cw_value *kept = watch->values.items + (watch->kept - 1) * watch->columns.count;
    bool changed = false;
    for (size_t i = 0; i < watch->columns.count; i++) {
        if (compare(&watch->columns.items[i], &at, &kept[i])) {
            add_id(&watch->columns.items[i].ids, &row->id, at.packed);
            changed = true;
        }
    }
    return changed;
}

static size_t changes_length(const cw_watch *watch) {
    size_t length = 0;
    for (size_t i = 0; i < watch->columns.count; i++) {
        const column *changes = &watch->columns.items[i];
        length += cw_column_length(&changes->ids) + cw_column_length(&changes->values);
    }
    return length;
}

static void put_changes(cw_watch *watch, cw_writer *output) {
    cw_put_object(output, "changes");
    for (size_t i = 0; i < watch->columns.count; i++) {
        column *changes = &watch->columns.items[i];
        if (changes->ids.items.length) {
            cw_put_object(output, watch->facts.items[i]);
            cw_put_column(output, "ids", &changes->ids);
            cw_put_column(output, "values", &changes->values);
            cw_write_end_object(output);
        }
    }
    cw_write_end_object(output);
}

bool cw_watch_put(cw_watch *watch, const cw_world *world, cw_writer *output, size_t room) {
    size_t written = 0;
    cw_scanned_agent scanned;
    bool more = true;
    while (written + watch->gone.items.length <= room &&
           (more = next_agent(watch, world, &scanned))) {
        written = visit(watch, world, &scanned) ? changes_length(watch) : written;
    }
    if (!more) {
        merge_to(watch, UINT64_MAX, 0);
        watch->agents.count = watch->merged = watch->kept;
    }
    if (watch->gone.items.length) {
        cw_put_column(output, "gone", &watch->gone);
    }
    if (written) {
        put_changes(watch, output);
    }
    return !more;
}
