#include "fixture.h"

#include <stdio.h>
#include <string.h>

test_fixture fixture;

static const cw_labels moods = {(const char *const[]){"calm", "angry", "sad"}, 3};
static const cw_labels tempers = {(const char *const[]){"sad", "calm"}, 2};
static const cw_labels places = {(const char *const[]){"camp", "field"}, 2};

static const cw_fact declared[FACTS] = {
    {.name = "position", .type = {.kind = CW_VEC3}},
    {.name = "facing", .type = {.kind = CW_VEC3}},
    {.name = "speed", .type = {.kind = CW_NUMBER}, .min = 0, .max = 10},
    {.name = "x", .type = {.kind = CW_NUMBER}, .min = -DBL_MAX, .max = DBL_MAX},
    {.name = "y", .type = {.kind = CW_NUMBER}, .min = -DBL_MAX, .max = DBL_MAX},
    {.name = "ammo", .type = {.kind = CW_INT}, .min = -9, .max = 9},
    {.name = "armed", .type = {.kind = CW_BOOL}},
    {.name = "hurt", .type = {.kind = CW_BOOL}},
    {.name = "mood", .type = {CW_ENUM, &moods}},
    {.name = "temper", .type = {CW_ENUM, &tempers}},
    {.name = "place", .type = {CW_ENUM, &places}},
    {.name = "foe", .type = {.kind = CW_AGENT}},
};

typedef struct {
    cw_namespace space;
    const char *name;
    cw_symbol symbol;
} entry;

#define LOCAL(name, slot, ...)                                                                     \
    { CW_NAME_VALUE, name, {.kind = CW_SYMBOL_LOCAL, .index = (slot), .type = {__VA_ARGS__}}, }
#define DEFINE(name, slot, body)                                                                   \
    { CW_NAME_VALUE, name, {.kind = CW_SYMBOL_DEFINE, .index = (slot), .text = (body)}, }
#define ROUTINE(name, slot, count, ...)                                                            \
    {                                                                                              \
        CW_NAME_ROUTINE, name,                                                                     \
            {.index = (slot), .lines = (const char *const[]){__VA_ARGS__}, .line_count = (count)}, \
    }

static const entry entries[] = {
    LOCAL("target", CW_LOCAL_TARGET, .kind = CW_AGENT),
    LOCAL("event.result", CW_LOCAL_RESULT, CW_ENUM, &fixture.texts),
    LOCAL("transition.from", CW_LOCAL_FROM, CW_ENUM, &fixture.texts),
    LOCAL("event.damage", CW_BUILT_IN_LOCALS, .kind = CW_NUMBER),
    LOCAL("params.spot", CW_BUILT_IN_LOCALS + 1, .kind = CW_VEC3),
    DEFINE("weak", 0, "x < 3 or hurt"),
    DEFINE("reaction", 1, "weak ? 'sad' : 'angry'"),
    DEFINE("ping", 2, "pong + 1"),
    DEFINE("pong", 3, "ping"),
    DEFINE("broken", 4, "1 + ammmo"),
    DEFINE("luck", 5, "random()"),
    ROUTINE("reload", 0, 2, "ammo = 9", "armed = true"),
    ROUTINE("alarm", 1, 2, "reload()", "emit('alarm')"),
    ROUTINE("again", 2, 1, "if armed: again()"),
    ROUTINE("nothing", 3, 0, NULL),
    {CW_NAME_WORLD, "wood", {.index = 0, .type.kind = CW_INT}},
    {CW_NAME_WORLD, "night", {.index = 1, .type.kind = CW_BOOL}},
    {CW_NAME_WORLD, "home", {.index = 2, .type.kind = CW_VEC3}},
    {CW_NAME_QUERY, "foes", {.index = 0, .type.kind = CW_AGENT, .reads = CW_READS_POSITION}},
    {CW_NAME_QUERY, "spots", {.index = 1, .type.kind = CW_VEC3}},
    {CW_NAME_QUERY, "lucky", {.index = 2, .type.kind = CW_AGENT, .reads = CW_READS_RANDOM}},
    {CW_NAME_TAG, "even", {.index = 0}},
    {CW_NAME_TAG, "odd", {.index = 1}},
    {CW_NAME_TASK, "eat", {.index = 7}},
    {CW_NAME_STATE, "flee", {.index = 4}},
};

static bool holds_facts(cw_namespace space) {
    return space == CW_NAME_VALUE || space == CW_NAME_OWN || space == CW_NAME_OTHER;
}

// `twice_N` is `twice_M + twice_M`, where M is N - 1, down to `x`.
static bool find_doubling(const char *name, cw_symbol *symbol) {
    if (strncmp(name, "twice_", 6) != 0) {
        return false;
    }
    uint32_t level = (uint32_t)strtoul(name + 6, NULL, 10);
    char *text = CW_NEW(&fixture.arena, char, 48);
    (void)snprintf(text, 48, "twice_%u + twice_%u", level - 1, level - 1);
    *symbol = (cw_symbol){CW_SYMBOL_DEFINE, 100 + level, .text = level ? text : "x"};
    return true;
}

static cw_lookup find(void *context, cw_namespace space, const char *name, cw_symbol *symbol,
                      cw_error *error) {
    (void)context;
    if (space == CW_NAME_TEXT) {
        symbol->index = cw_names_add(&fixture.text_names, name);
        fixture.texts = (cw_labels){(const char *const *)fixture.text_names.items,
                                    (uint32_t)fixture.text_names.count};
        return CW_FOUND;
    }
    if (strcmp(name, "it") == 0) {
        cw_fail(error, CW_INVALID, "'it' is not available here");
        return CW_REFUSED;
    }
    name = fixture.hidden && strcmp(name, fixture.hidden) == 0 ? "x" : name;
    for (uint32_t i = 0; i < FACTS && holds_facts(space); i++) {
        const cw_fact *fact = &fixture.facts[i];
        if (strcmp(fact->name, name) == 0) {
            *symbol = (cw_symbol){.index = i, .offset = fact->offset, .type = fact->type};
            return CW_FOUND;
        }
    }
    for (size_t i = 0; i < CW_COUNT_OF(entries); i++) {
        if (entries[i].space == space && strcmp(entries[i].name, name) == 0) {
            *symbol = entries[i].symbol;
            return CW_FOUND;
        }
    }
    return space == CW_NAME_VALUE && find_doubling(name, symbol) ? CW_FOUND : CW_MISSING;
}

static void offer(void *context, cw_namespace space, cw_nearest *nearest) {
    (void)context;
    for (uint32_t i = 0; i < FACTS && holds_facts(space); i++) {
        cw_nearest_offer(nearest, declared[i].name);
    }
    for (size_t i = 0; i < CW_COUNT_OF(entries); i++) {
        if (entries[i].space == space) {
            cw_nearest_offer(nearest, entries[i].name);
        }
    }
}

static bool accept(void *context, const cw_statement *seen, cw_error *error) {
    (void)context;
    fixture.statements_seen++;
    return !seen->name || strcmp(seen->name, "banned") != 0 ||
           cw_fail(error, CW_INVALID, "that event is banned");
}

static bool exists(cw_scope *scope, cw_handle agent) {
    (void)scope;
    return agent >= 1 && agent <= CW_LANES;
}

static cw_value world_fact(cw_scope *scope, uint32_t fact) {
    (void)scope;
    static const cw_value values[] = {{.number = 12}, {.number = 1}, {.vector = {1, 2, 2}}};
    return values[fact];
}

static cw_value other_fact(cw_scope *scope, cw_handle agent, uint32_t index) {
    const cw_fact *fact = &fixture.facts[index];
    cr_assert(exists(scope, agent));
    cw_value value = cw_column_load(fixture.columns + fact->offset, fact->type.kind, agent - 1);
    return index == FOE && value.number == GONE ? (cw_value){0} : value;
}

static bool has_tag(cw_scope *scope, cw_handle agent, uint32_t tag) {
    (void)scope;
    return agent % 2 == tag;
}

// Lane N finds (N + 3) % 4 results, so lane 0 has three and lane 1 none.
static const cw_value *query(cw_scope *scope, uint32_t index, uint32_t most, uint32_t *count) {
    static const cw_value agents[] = {{.number = 2}, {.number = 3}, {.number = 4}};
    static const cw_value points[] = {
        {.vector = {1, 0, 0}}, {.vector = {2, 0, 0}}, {.vector = {3, 0, 0}}};
    uint32_t found = (scope->lane + 3) % 4;
    *count = found < most ? found : most;
    fixture.open_queries++;
    return index == 1 ? points : agents;
}

static void query_done(cw_scope *scope) {
    (void)scope;
    fixture.open_queries--;
}

static double elapsed(cw_scope *scope, cw_op op, uint32_t task) {
    if (op == CW_OP_DT || op == CW_OP_STATE_TIME) {
        return fixture.elapsed[op == CW_OP_STATE_TIME].lane[scope->lane];
    }
    return op == CW_OP_ACTION_TIME ? 1.5 : task;
}

static double draw(cw_scope *scope) {
    return cw_random(scope->self, fixture.draws[scope->lane]++);
}

cw_scope *scope_of(uint32_t lane) {
    fixture.scope.lane = lane;
    fixture.scope.self = lane + 1;
    return &fixture.scope;
}

static cw_scope *focus(cw_batch *batch, uint32_t lane) {
    (void)batch;
    return scope_of(lane);
}

static const cw_numbers *all_elapsed(cw_batch *batch, cw_op op) {
    (void)batch;
    static cw_numbers reused;
    reused = fixture.elapsed[op == CW_OP_STATE_TIME];
    return &reused;
}

static cw_lanes tagged(cw_batch *batch, uint32_t tag) {
    (void)batch;
    return tag ? 0x5555555555555555U : 0xAAAAAAAAAAAAAAAAU;
}

static cw_lanes any(cw_batch *batch, uint32_t index, cw_lanes lanes) {
    (void)batch;
    (void)index;
    return lanes & 0xDDDDDDDDDDDDDDDDU;
}

void set_fact(uint32_t fact, uint32_t lane, cw_value value) {
    cw_column_store(fixture.columns + fixture.facts[fact].offset, declared[fact].type.kind, lane,
                    value);
}

static void fill_block(void) {
    uint32_t offset = 0;
    for (uint32_t i = 0; i < FACTS; i++) {
        fixture.facts[i] = declared[i];
        fixture.facts[i].offset = offset;
        offset += cw_kind_size(declared[i].type.kind) * CW_LANES;
    }
    for (uint32_t lane = 0; lane < CW_LANES; lane++) {
        fixture.elapsed[0].lane[lane] = 0.25 + lane;
        fixture.elapsed[1].lane[lane] = 6.0 / (1 + lane);
    }
    const double first[FACTS] = {
        [X] = 7.5, [Y] = -2, [AMMO] = 7, [ARMED] = 1, [MOOD] = 2, [FOE] = 2};
    for (uint32_t i = X; i < FACTS; i++) {
        set_fact(i, 0, (cw_value){.number = first[i]});
    }
    set_fact(CW_POSITION, 0, (cw_value){.vector = {1, 2, 3}});
    set_fact(CW_POSITION, 1, (cw_value){.vector = {4, 14, 7}});
    set_fact(X, 1, (cw_value){.number = 40});
    set_fact(FOE, 1, (cw_value){.number = 1});
}

void set_up(void) {
    static const cw_resolver resolver = {find, offer, accept};
    static const cw_host host = {.exists = exists,
                                 .world_fact = world_fact,
                                 .other_fact = other_fact,
                                 .has_tag = has_tag,
                                 .query = query,
                                 .query_done = query_done,
                                 .elapsed = elapsed,
                                 .random = draw};
    fill_block();
    fixture.compiler = (cw_compiler){.arena = &fixture.arena,
                                     .resolver = &resolver,
                                     .texts = &fixture.texts,
                                     .flags = CW_ALLOW_RANDOM | CW_ALLOW_GOTO,
                                     .inlined = &fixture.inlined};
    fixture.scope = (cw_scope){
        .host = &host, .columns = fixture.columns, .time = 100, .locals = fixture.locals};
    fixture.batch = (cw_batch){.columns = fixture.columns,
                               .time = 100,
                               .focus = focus,
                               .elapsed = all_elapsed,
                               .tagged = tagged,
                               .any = any};
    cw_symbol symbol;
    find(NULL, CW_NAME_TEXT, "", &symbol, NULL);
    find(NULL, CW_NAME_TEXT, "done", &symbol, NULL);
    fixture.locals[CW_LOCAL_RESULT].number = symbol.index;
    fixture.locals[CW_LOCAL_TARGET].number = 2;
    fixture.locals[CW_BUILT_IN_LOCALS].number = 5;
    fixture.locals[CW_BUILT_IN_LOCALS + 1].vector = (cw_vec3){0, 3, 4};
}

void tear_down(void) {
    cw_arena_free(&fixture.arena);
    cw_names_free(&fixture.text_names);
}

const cw_expr *compiled(const char *text) {
    const cw_expr *expr = cw_compile_expression(&fixture.compiler, text, NULL, &fixture.error);
    if (!expr) {
        cr_assert_fail("%s: %s", text, fixture.error.message);
        abort();
    }
    return expr;
}

cw_statements statement(const char *text) {
    cw_statements out = {0};
    bool parsed = cw_compile_statement(&fixture.compiler, text, &out, &fixture.error);
    cr_assert(parsed, "%s: %s", text, fixture.error.message);
    return out;
}

double value_of(const char *text) {
    double value = cw_evaluate_number(compiled(text), scope_of(0));
    cr_assert_eq(fixture.open_queries, 0);
    return value;
}
