#include "service/feed/fact_watch.h"

#include "base/arena.h"
#include "base/random.h"
#include "brain/brain.h"
#include "wire/collections.h"
#include "wire/values.h"
#include "world/api/agents.h"

typedef struct {
    uint64_t order; // rises along a pass
    cw_handle handle;
    const cw_brain *brain; // only compared: it may be gone
    cw_id id;              // owns its text, for when the agent has gone
} seen_agent;

// The agents of one pass, each with a value for every fact.
typedef struct {
    CW_VECTOR(seen_agent) agents;
    CW_VECTOR(cw_value) values;
} snapshot;

typedef struct {
    cw_writer ids, values;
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

    // A pass merges the world's agents with `before` into `after`.
    snapshot before, after;
    size_t merged, next_id;
    cw_fact_scan scan;
    const cw_brain *resolved;
    cw_writer gone;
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
    for (size_t i = 0; i < watch->before.agents.count; i++) {
        free((char *)watch->before.agents.items[i].id.text);
    }
    for (size_t i = 0; i < watch->columns.count; i++) {
        cw_writer_free(&watch->columns.items[i].ids);
        cw_writer_free(&watch->columns.items[i].values);
    }
    CW_FREE_VECTOR(watch->before.agents);
    CW_FREE_VECTOR(watch->before.values);
    CW_FREE_VECTOR(watch->after.agents);
    CW_FREE_VECTOR(watch->after.values);
    CW_FREE_VECTOR(watch->columns);
    CW_FREE_VECTOR(watch->ids);
    cw_fact_scan_free(&watch->scan);
    cw_names_free(&watch->facts);
    cw_arena_free(&watch->id_texts);
    cw_writer_free(&watch->gone);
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

bool cw_watch_begin(cw_watch *watch, const cw_world *world) {
    if (cw_world_tick(world) < watch->due) {
        return false;
    }
    watch->due = cw_world_tick(world) + watch->scope.every;
    watch->merged = watch->next_id = 0;
    watch->resolved = NULL;
    if (!watch->scope.by_id) {
        cw_fact_scan_begin(&watch->scan, world, watch->scope.by_area ? &watch->scope.area : NULL);
    }
    return true;
}

// False at the end of the pass. With ids, a sighting's serial is its place among them.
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
            scanned->serial = watch->next_id;
            return true;
        }
    }
    return false;
}

// Passes over what was seen up to that place, all of which has gone but for `agent` itself.
static const seen_agent *merge_to(cw_watch *watch, uint64_t order, cw_handle agent) {
    while (watch->merged < watch->before.agents.count &&
           watch->before.agents.items[watch->merged].order <= order) {
        const seen_agent *seen = &watch->before.agents.items[watch->merged++];
        if (seen->handle == agent) {
            return seen;
        }
        cw_write_id(&watch->gone, seen->id);
        free((char *)seen->id.text);
    }
    return NULL;
}

static void resolve(cw_watch *watch, const cw_brain *brain) {
    watch->resolved = brain;
    for (size_t i = 0; i < watch->columns.count; i++) {
        watch->columns.items[i].fact = cw_readable_fact(brain, watch->facts.items[i]);
        watch->columns.items[i].collection = cw_own_collection(brain, watch->facts.items[i]);
    }
}

static size_t column_bytes(const column *changes) {
    return changes->ids.length + changes->values.length;
}

// These two keep the value in `kept`, and write it unless it is as `sent`, which may be NULL. Each
// touches one member of a value: copying a whole one that was just filled in stalls the processor.
static bool compare_vector(column *changes, const cw_scanned_agent *agent, const cw_value *sent,
                           cw_value *kept) {
    const cw_vec3 *now = (const cw_vec3 *)(agent->columns + changes->fact->offset) + agent->lane;
    kept->vector = *now;
    if (sent && sent->vector.x == now->x && sent->vector.y == now->y && sent->vector.z == now->z) {
        return false;
    }
    cw_write_vec3(&changes->values, *now);
    return true;
}

static bool compare_scalar(column *changes, const cw_world *world, const cw_scanned_agent *agent,
                           const cw_value *sent, cw_value *kept) {
    cw_type type = changes->fact->type;
    double now =
        cw_column_load(agent->columns + changes->fact->offset, type.kind, agent->lane).number;
    kept->number = type.kind == CW_AGENT && !cw_agent_exists(world, (cw_handle)now) ? 0 : now;
    if (sent && sent->number == kept->number) {
        return false;
    }
    cw_write_external(&changes->values, cw_world_export(world, type, *kept));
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
static bool compare_collection(column *changes, const cw_world *world,
                               const cw_scanned_agent *agent, const cw_value *sent,
                               cw_value *kept) {
    const cw_collection *collection = changes->collection;
    uint32_t count = collection->size;
    if (!collection->keys) {
        count = (uint32_t)cw_column_load(agent->columns + cw_count_fact(collection)->offset, CW_INT,
                                         agent->lane)
                    .number;
    }
    uint64_t hash = cw_mix(count + 1);
    for (uint32_t entry = 0; entry < count; entry++) {
        hash = mix_entry(hash, world, agent, &collection->entries[entry]);
    }
    memcpy(kept, &hash, sizeof hash);
    if (sent && memcmp((const char *)sent, &hash, sizeof hash) == 0) {
        return false;
    }
    cw_write_own_collection(&changes->values, world, collection, agent->columns, agent->lane);
    return true;
}

static bool compare(column *changes, const cw_world *world, const cw_scanned_agent *agent,
                    const cw_value *sent, cw_value *kept) {
    if (changes->fact) {
        return changes->fact->type.kind == CW_VEC3
                   ? compare_vector(changes, agent, sent, kept)
                   : compare_scalar(changes, world, agent, sent, kept);
    }
    *kept = (cw_value){0};
    return changes->collection && compare_collection(changes, world, agent, sent, kept);
}

// `sent` is NULL when the subscriber has none of its values. Returns the bytes that it wrote.
static size_t compare_facts(cw_watch *watch, const cw_world *world, const cw_scanned_agent *agent,
                            const cw_id *id, const cw_value *sent) {
    CW_RESERVE(watch->after.values, watch->after.values.count + watch->columns.count);
    cw_value *kept = watch->after.values.items + watch->after.values.count;
    watch->after.values.count += watch->columns.count;
    size_t written = 0;
    for (size_t i = 0; i < watch->columns.count; i++) {
        column *changes = &watch->columns.items[i];
        size_t length = column_bytes(changes);
        const cw_value *last = sent ? &sent[i] : NULL;
        if (compare(changes, world, agent, last, &kept[i])) {
            cw_write_id(&changes->ids, *id);
            written += column_bytes(changes) - length;
        }
    }
    return written;
}

static size_t visit(cw_watch *watch, const cw_world *world, const cw_scanned_agent *scanned) {
    const seen_agent *seen = merge_to(watch, scanned->serial, scanned->handle);
    if (scanned->brain != watch->resolved) {
        resolve(watch, scanned->brain);
    }
    CW_RESERVE(watch->after.agents, watch->after.agents.count + 1);
    seen_agent *agent = &watch->after.agents.items[watch->after.agents.count++];
    const cw_value *sent = NULL;
    if (seen) {
        *agent = *seen;
        if (seen->brain == scanned->brain) {
            sent = watch->before.values.items + (watch->merged - 1) * watch->columns.count;
        }
    } else {
        *agent = (seen_agent){scanned->serial, scanned->handle,
                              .id = cw_agent_id(world, scanned->handle)};
        agent->id.text = agent->id.text ? cw_copy_text(agent->id.text) : NULL;
    }
    agent->brain = scanned->brain;
    return compare_facts(watch, world, scanned, &agent->id, sent);
}

static void put_list(cw_writer *output, const char *key, cw_writer *items) {
    cw_put_array(output, key);
    cw_write_bytes(output, items->bytes, items->length);
    cw_write_end_array(output);
    items->length = 0;
}

static void put_changes(cw_watch *watch, cw_writer *output) {
    cw_put_object(output, "changes");
    for (size_t i = 0; i < watch->columns.count; i++) {
        column *changes = &watch->columns.items[i];
        if (changes->ids.length) {
            cw_put_object(output, watch->facts.items[i]);
            put_list(output, "ids", &changes->ids);
            put_list(output, "values", &changes->values);
            cw_write_end_object(output);
        }
    }
    cw_write_end_object(output);
}

static void end_pass(cw_watch *watch) {
    merge_to(watch, UINT64_MAX, 0);
    snapshot spent = watch->before;
    spent.agents.count = spent.values.count = 0;
    watch->before = watch->after;
    watch->after = spent;
}

bool cw_watch_put(cw_watch *watch, const cw_world *world, cw_writer *output, size_t room) {
    size_t written = 0;
    cw_scanned_agent scanned;
    bool more = true;
    while (written + watch->gone.length <= room && (more = next_agent(watch, world, &scanned))) {
        written += visit(watch, world, &scanned);
    }
    if (!more) {
        end_pass(watch);
    }
    if (watch->gone.length) {
        put_list(output, "gone", &watch->gone);
    }
    if (written) {
        put_changes(watch, output);
    }
    return !more;
}
