// Expressions run for an agent. So the condition gets a private world with one agent, whose brain
// declares every world fact, and the facts are copied there before each reading.
#include "scenario/world_condition.h"

#include "reader/brain.h"
#include "world/api/agents.h"
#include "world/api/inspect.h"
#include "json/read.h"
#include "json/tree.h"
#include "json/writer.h"

struct cw_world_condition {
    cw_world *copy;
    cw_handle reader;
    cw_brain_filter test;
    cw_arena arena;
};

static size_t label_count(const cJSON *declaration) {
    return cw_json_count(cw_json_member(declaration, "values"));
}

// Brains may differ in a fact's range, in whether it is whole and in how many labels they know.
// The declaration that is kept holds every value.
static void declare(cw_arena *arena, cJSON *facts, const cw_fact *fact, const cJSON *declaration) {
    cJSON *known = (cJSON *)cw_json_member(facts, fact->name);
    if (known && label_count(known) >= label_count(declaration)) {
        return;
    }
    if (known) {
        cw_json_detach(facts, known);
    }
    bool numeric = cw_kind_is_numeric(fact->type.kind);
    cw_json_insert(facts, NULL, fact->name,
                   numeric ? cw_json_new_number(arena, 0) : cw_json_copy(arena, declaration));
}

// Of the brains' lists or maps of one name, the largest is kept.
static void declare_collection(cw_arena *arena, cJSON *facts, const cw_world *world,
                               const cw_collection *collection, const cJSON *declaration) {
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        const cw_collection *other =
            cw_collection_find(cw_world_brain_at(world, index, NULL), true, collection->name);
        if (other && other->size > collection->size) {
            return;
        }
    }
    if (!cw_json_member(facts, collection->name)) {
        cw_json_insert(facts, NULL, collection->name, cw_json_copy(arena, declaration));
    }
}

static void declare_for_brain(cw_arena *arena, cJSON *facts, const cw_world *world,
                              const cw_brain *brain) {
    cw_error never;
    cw_json_options options = {.max_depth = CW_JSON_DEPTH_CEILING};
    const cJSON *source =
        cw_json_parse(arena, brain->source, strlen(brain->source), options, &never);
    const cJSON *section = cw_json_member(source, "world_facts");
    const cJSON *declaration = NULL;
    cJSON_ArrayForEach (declaration, section) {
        uint32_t index = cw_names_find(&brain->world_fact_names, declaration->string);
        if (index != CW_NONE) {
            declare(arena, facts, &brain->world_facts[index], declaration);
        }
        const cw_collection *collection = cw_collection_find(brain, true, declaration->string);
        if (collection) {
            declare_collection(arena, facts, world, collection, declaration);
        }
    }
}

static cJSON *declare_facts(cw_arena *arena, const cw_world *world) {
    cJSON *facts = cw_json_new(arena, cJSON_Object);
    for (size_t index = 0; index < cw_world_brain_count(world); index++) {
        declare_for_brain(arena, facts, world, cw_world_brain_at(world, index, NULL));
    }
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        cw_field field = cw_world_fact_at(world, index); // that of a door needs no brain
        if (field.value.kind == CW_EXTERNAL_BOOL && cw_is_identifier(field.name) &&
            !cw_json_member(facts, field.name)) {
            cw_json_insert(facts, NULL, field.name, cw_json_new(arena, cJSON_False));
        }
    }
    return facts;
}

static void define_short_names(cw_arena *arena, cJSON *brain, const cJSON *facts) {
    cJSON *defines = cw_json_new(arena, cJSON_Object);
    cw_writer text = {0};
    const cJSON *fact = NULL;
    cJSON_ArrayForEach (fact, facts) {
        const char *const *taken = CW_KEYS("time", "position", "facing", "speed", "description");
        while (*taken && strcmp(*taken, fact->string) != 0) {
            taken++;
        }
        text.length = 0;
        cw_write_format(&text, "world.%s", fact->string);
        if (!*taken && !cw_json_member(fact, "of")) { // a define cannot stand for a list or a map

            cw_json_insert(defines, NULL, fact->string,
                           cw_json_new_text(arena, cw_writer_text(&text)));
        }
    }
    cw_writer_free(&text);
    cw_json_insert(brain, NULL, "define", defines);
}

static const cw_brain *compile_reader(cw_arena *arena, const cw_world *world, cw_error *error) {
    static const char base[] = "{\"name\": \"world\", \"facts\": {\"time\": 0}}";
    cJSON *brain = cw_json_parse(arena, base, strlen(base), (cw_json_options){0}, error);
    cJSON *facts = declare_facts(arena, world);
    cw_json_insert(brain, NULL, "world_facts", facts);
    define_short_names(arena, brain, facts);
    return cw_brain_compile(brain, NULL, error);
}

static bool reads_an_agent(const cw_expr *expr) {
    return expr->reads & (CW_READS_OTHERS | CW_READS_POSITION | CW_READS_LEVEL);
}

cw_world_condition *cw_world_condition_create(const cw_world *world, const char *text,
                                              cw_error *error) {
    cw_world_condition *condition = cw_allocate(1, sizeof *condition);
    const cw_brain *brain = compile_reader(&condition->arena, world, error);
    const cw_expr *test = brain ? cw_brain_condition(brain, text, &condition->arena, error) : NULL;
    if (test && reads_an_agent(test)) {
        cw_fail(error, CW_INVALID, "a condition on the world reads only world facts and 'time'");
    } else if (test) {
        cw_world_settings settings = cw_world_default_settings();
        condition->copy = cw_world_create(&settings, &(cw_world_options){0});
        cw_world_put_brain(condition->copy, brain);
        condition->reader = cw_agent_spawn(condition->copy, brain, &(cw_id){.text = "(reader)"});
        condition->test = (cw_brain_filter){brain, test};
    }
    if (brain) {
        cw_brain_release(brain);
    }
    if (!condition->copy) {
        cw_world_condition_destroy(condition);
        return NULL;
    }
    return condition;
}

// A fact that names an agent needs one of that id in the copy, or it would read as null.
static void add_named_agent(cw_world_condition *condition, cw_external_value value) {
    bool text = value.kind == CW_EXTERNAL_TEXT;
    cw_id id = text ? (cw_id){.text = value.text} : (cw_id){.number = (int64_t)value.number};
    if (value.kind != CW_EXTERNAL_NULL && !cw_agent_find(condition->copy, id)) {
        cw_agent_spawn(condition->copy, condition->test.brain, &id);
    }
}

bool cw_world_condition_holds(cw_world_condition *condition, const cw_world *world) {
    const cw_brain *brain = condition->test.brain;
    for (size_t index = 0; index < cw_world_fact_count(world); index++) {
        cw_field field = cw_world_fact_at(world, index);
        uint32_t fact = cw_names_find(&brain->world_fact_names, field.name);
        cw_error ignored;
        if (fact == CW_NONE || !cw_world_check_fact(condition->copy, field, &ignored)) {
            continue;
        }
        if (brain->world_facts[fact].type.kind == CW_AGENT) {
            add_named_agent(condition, field.value);
        }
        cw_world_set_fact(condition->copy, field);
    }
    double time = (double)cw_world_tick(world) / cw_world_get_settings(world)->tick_rate;
    cw_agent_set(condition->copy, condition->reader, cw_names_find(&brain->fact_names, "time"),
                 (cw_value){.number = time});
    cw_filter filter = {.brains = &condition->test, .brain_count = 1};
    return cw_agent_matches(condition->copy, condition->reader, &filter);
}

void cw_world_condition_destroy(cw_world_condition *condition) {
    if (!condition) {
        return;
    }
    if (condition->copy) {
        cw_world_destroy(condition->copy);
    }
    cw_arena_free(&condition->arena);
    free(condition);
}
