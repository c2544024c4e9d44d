#include "rpc/watch.h"

#include "base/arena.h"
#include "brain/brain.h"
#include "rpc/values.h"
#include "world/agents.h"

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
    uint32_t fact; // in the brain that was last resolved, or CW_NONE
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
    size_t merged;
    uint64_t cursor;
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

bool cw_watch_begin(cw_watch *watch, int64_t tick) {
    if (tick < watch->due) {
        return false;
    }
    watch->due = tick + watch->scope.every;
    watch->merged = watch->cursor = 0;
    watch->resolved = NULL;
    return true;
}

static bool in_area(const cw_watch_scope *scope, const cw_world *world, cw_handle agent) {
    cw_vec3 at = cw_agent_get(world, agent, CW_POSITION).vector;
    return at.x >= scope->min.x && at.x <= scope->max.x && at.y >= scope->min.y &&
           at.y <= scope->max.y && at.z >= scope->min.z && at.z <= scope->max.z;
}

// 0 at the end of the pass.
static cw_handle next_agent(cw_watch *watch, const cw_world *world) {
    for (;;) {
        cw_handle agent = 0;
        if (!watch->scope.by_id) {
            agent = cw_agents_next(world, &watch->cursor);
        }
        while (!agent && watch->scope.by_id && watch->cursor < watch->ids.count) {
            agent = cw_agent_find(world, watch->ids.items[watch->cursor++]);
        }
        if (!agent || !watch->scope.by_area || in_area(&watch->scope, world, agent)) {
            return agent;
        }
    }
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
        uint32_t fact = cw_names_find(&brain->fact_names, watch->facts.items[i]);
        watch->columns.items[i].fact = fact < brain->fact_count ? fact : CW_NONE;
    }
}

static bool same_value(cw_kind kind, cw_value left, cw_value right) {
    return kind != CW_VEC3 ? left.number == right.number
                           : left.vector.x == right.vector.x && left.vector.y == right.vector.y &&
                                 left.vector.z == right.vector.z;
}

// `sent` is NULL when the subscriber has none of its values. Returns the bytes that it wrote.
static size_t compare_facts(cw_watch *watch, const cw_world *world, const seen_agent *agent,
                            const cw_value *sent) {
    size_t written = 0;
    for (size_t i = 0; i < watch->columns.count; i++) {
        column *changes = &watch->columns.items[i];
        if (changes->fact == CW_NONE) {
            CW_PUSH(watch->after.values, (cw_value){0});
            continue;
        }
        cw_type type = agent->brain->facts[changes->fact].type;
        cw_value value = cw_agent_get(world, agent->handle, changes->fact);
        if (type.kind == CW_AGENT && !cw_agent_exists(world, (cw_handle)value.number)) {
            value.number = 0;
        }
        CW_PUSH(watch->after.values, value);
        if (!sent || !same_value(type.kind, sent[i], value)) {
            size_t length = changes->ids.length + changes->values.length;
            cw_write_id(&changes->ids, agent->id);
            cw_write_datum(&changes->values, cw_world_datum(world, type, value));
            written += changes->ids.length + changes->values.length - length;
        }
    }
    return written;
}

static size_t visit(cw_watch *watch, const cw_world *world, cw_handle handle) {
    const seen_agent *seen = merge_to(watch, watch->cursor, handle);
    seen_agent agent = {watch->cursor, handle, cw_agent_brain(world, handle),
                        seen ? seen->id : cw_agent_id(world, handle)};
    if (!seen && agent.id.text) {
        agent.id.text = cw_copy_text(agent.id.text);
    }
    if (agent.brain != watch->resolved) {
        resolve(watch, agent.brain);
    }
    CW_PUSH(watch->after.agents, agent);
    const cw_value *sent = NULL;
    if (seen && seen->brain == agent.brain) {
        sent = watch->before.values.items + (watch->merged - 1) * watch->columns.count;
    }
    return compare_facts(watch, world, &agent, sent);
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
    cw_handle agent = 0;
    while (written + watch->gone.length <= room && (agent = next_agent(watch, world))) {
        written += visit(watch, world, agent);
    }
    if (!agent) {
        end_pass(watch);
    }
    if (watch->gone.length) {
        put_list(output, "gone", &watch->gone);
    }
    if (written) {
        put_changes(watch, output);
    }
    return !agent;
}
