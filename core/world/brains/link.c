#include "world/brains/link.h"

#include "world/api/agents.h"
#include "world/pass/think_tiers.h"
#include "world/store/indexes/spatial_index.h"
#include "world/store/navigation.h"
#include "world/store/shared_types.h"
#include "world/store/tags.h"
#include "world/store/world_facts.h"

#include <string.h>

static bool check_type(const cw_fact *fact, const cw_fact *other, const cw_brain *others,
                       const char *prefix, cw_error *error) {
    bool shared = *prefix || fact->remote || other->remote;
    if (cw_types_can_coexist(fact->type, other->type, shared)) {
        return true;
    }
    if (fact->type.kind == other->type.kind) {
        return cw_fail(error, CW_INVALID,
                       "enum '%s%s' has other values in brain '%s', which is in this world and "
                       "shares it; add new values at the end",
                       prefix, fact->name, others->name);
    }
    return cw_fail(error, CW_INVALID,
                   "fact '%s%s' has type %s, but brain '%s' in this world gives it type %s", prefix,
                   fact->name, cw_kind_name(fact->type.kind), others->name,
                   cw_kind_name(other->type.kind));
}

static bool check_against(const cw_brain *brain, const cw_brain *other, cw_error *error) {
    for (uint32_t index = 0; index < brain->all_fact_count; index++) {
        uint32_t mapped = cw_names_find(&other->fact_names, brain->facts[index].name);
        if (mapped != CW_NONE &&
            !check_type(&brain->facts[index], &other->facts[mapped], other, "", error)) {
            return false;
        }
    }
    for (uint32_t index = 0; index < brain->world_fact_count; index++) {
        const cw_fact *fact = &brain->world_facts[index];
        uint32_t mapped = cw_names_find(&other->world_fact_names, fact->name);
        if (mapped != CW_NONE &&
            !check_type(fact, &other->world_facts[mapped], other, "world.", error)) {
            return false;
        }
    }
    return true;
}

static bool check_given_facts(const cw_world *world, const cw_brain *brain, cw_error *error) {
    for (uint32_t index = 0; index < brain->world_fact_count; index++) {
        uint32_t known = cw_names_find(&world->names.facts, brain->world_facts[index].name);
        const cw_world_fact *shared =
            known == CW_NONE ? NULL : &world->names.fact_values.items[known];
        cw_value value;
        if (shared && !shared->fact && shared->given.kind != CW_EXTERNAL_NULL &&
            !cw_external_convert(shared->given, &brain->world_facts[index], &value, error)) {
            return cw_fail(error, CW_INVALID,
                           "the world was given a fact that brain '%s' refuses: %s", brain->name,
                           error->message);
        }
    }
    return true;
}

// Columns index these in 16 bits.
static bool check_size(const cw_brain *brain, cw_error *error) {
    uint32_t most = brain->task_count | brain->event_count | brain->query_count;
    for (uint32_t task = 0; task < brain->task_count; task++) {
        most |= brain->tasks[task].branches.count;
    }
    return most <= CW_UNSET ||
           cw_fail(error, CW_OVER_LIMIT,
                   "a brain in a world may have at most %u tasks, events, queries, states of one "
                   "machine or options of one utility",
                   CW_UNSET);
}

// Whether each of its facts has the type that the world knows it by, if any.
static bool agrees_with_world(const cw_world *world, const cw_brain *brain) {
    const cw_shared_names *names = &world->names;
    for (uint32_t index = 0; index < brain->all_fact_count; index++) {
        const cw_fact *fact = &brain->facts[index];
        uint32_t name = cw_names_find(&names->agent_facts, fact->name);
        if (name != CW_NONE &&
            !cw_type_equal(fact->type, names->agent_fact_uses.items[name].fact->type)) {
            return false;
        }
    }
    for (uint32_t index = 0; index < brain->world_fact_count; index++) {
        const cw_fact *fact = &brain->world_facts[index];
        uint32_t name = cw_names_find(&names->facts, fact->name);
        const cw_fact *known = name == CW_NONE ? NULL : names->fact_values.items[name].fact;
        if (known && !cw_type_equal(fact->type, known->type)) {
            return false;
        }
    }
    return true;
}

static bool check_door_facts(const cw_world *world, const cw_brain *brain, cw_error *error) {
    for (uint32_t index = 0; world->navigation && index < brain->world_fact_count; index++) {
        const cw_fact *fact = &brain->world_facts[index];
        const cw_level_door *door = cw_door_opened_by(world, fact->name);
        if (door && fact->type.kind != CW_BOOL) {
            return cw_fail_door_fact(door, error);
        }
    }
    return true;
}

static const char *form_of(const cw_brain *brain, bool shared, const char *name) {
    const cw_collection *collection = cw_collection_find(brain, shared, name);
    if (collection) {
        return collection->keys ? "a map" : "a list";
    }
    uint32_t plain = cw_names_find(shared ? &brain->world_fact_names : &brain->fact_names, name);
    return plain == CW_NONE ? NULL : "a single value";
}

// The facts of a list or a map have names of their own, so check_against misses this.
static bool check_forms(const cw_brain *brain, const cw_brain *other, cw_error *error) {
    for (uint32_t index = 0; index < brain->collection_count; index++) {
        const cw_collection *collection = &brain->collections[index];
        const char *form = form_of(brain, collection->shared, collection->name);
        const char *others = form_of(other, collection->shared, collection->name);
        if (others && strcmp(form, others) != 0) {
            return cw_fail(error, CW_INVALID,
                           "fact '%s' is %s in brain '%s' and %s in brain '%s'; a name has one "
                           "type in a world",
                           brain->collection_names.items[index], form, brain->name, others,
                           other->name);
        }
    }
    return true;
}

static bool check_collections(const cw_world *world, const cw_brain *brain, cw_error *error) {
    for (size_t index = 0; index < world->tables.count; index++) {
        const cw_brain *other = world->tables.items[index]->brain;
        if ((brain->collection_count || other->collection_count) &&
            strcmp(other->name, brain->name) != 0 &&
            (!check_forms(brain, other, error) || !check_forms(other, brain, error))) {
            return false;
        }
    }
    return true;
}

bool cw_world_check_brain(const cw_world *world, const cw_brain *brain, cw_error *error) {
    bool agrees = agrees_with_world(world, brain);
    for (size_t index = 0; !agrees && index < world->tables.count; index++) {
        const cw_brain *other = world->tables.items[index]->brain;
        if (strcmp(other->name, brain->name) != 0 && !check_against(brain, other, error)) {
            return false;
        }
    }
    return check_size(brain, error) && check_collections(world, brain, error) &&
           check_door_facts(world, brain, error) && check_given_facts(world, brain, error) &&
           cw_world_check_tags(world, brain->tags.names, brain->tags.count, error);
}

static bool needs_unclaimed(const cw_expr *where) {
    if (where->op == CW_OP_AND) {
        return needs_unclaimed(where->operands[0]) || needs_unclaimed(where->operands[1]);
    }
    const cw_expr *denied = where->op == CW_OP_NOT ? where->operands[0] : NULL;
    return denied && denied->op == CW_OP_HAS_TAG && denied->index == CW_TAG_CLAIMED &&
           denied->operands[0]->op == CW_OP_LOCAL && denied->operands[0]->index == CW_LOCAL_IT;
}

static cw_query_link link_query(cw_table *table, const cw_query *query) {
    cw_query_link link = {.index = CW_NONE};
    // One that reads a target or a bound name has a different answer each time it is asked.
    if (!(query->reads & CW_READS_LOCAL)) {
        link.cache = cw_ticks_of(table->world, query->cache);
    }
    if (query->kind == CW_QUERY_AGENTS) {
        bool fixed = query->within && query->within->op == CW_OP_CONSTANT;
        double reach =
            fixed && query->within->constant.number > 0 ? query->within->constant.number : 0;
        uint32_t tag = query->tag == CW_NONE ? CW_NONE : table->tags[query->tag];
        link.index = cw_spatial_index(table->world, tag, query->brain, reach);
        // One that draws must test every candidate, or skipping some would change later draws.
        link.unclaimed = query->where && !(query->where->reads & CW_READS_RANDOM) &&
                         needs_unclaimed(query->where);
    }
    return link;
}

void cw_links_enter(cw_table *table) {
    const cw_brain *brain = table->brain;
    table->tags = CW_NEW(&table->arena, uint32_t, brain->tags.count);
    table->world_facts = CW_NEW(&table->arena, uint32_t, brain->world_fact_count);
    table->queries = CW_NEW(&table->arena, cw_query_link, brain->query_count);
    table->shared_names = CW_NEW(&table->arena, uint32_t, brain->all_fact_count);
    table->shadowed = CW_NEW(&table->arena, bool, brain->fact_count);
    for (uint32_t tag = 0; tag < brain->tags.count; tag++) {
        table->tags[tag] = cw_tag_add(table->world, brain->tags.names[tag]);
    }
    for (uint32_t fact = 0; fact < brain->world_fact_count; fact++) {
        table->world_facts[fact] = cw_world_fact_add(table->world, brain->world_facts[fact].name);
    }
    for (uint32_t query = 0; query < brain->query_count; query++) {
        table->queries[query] = link_query(table, &brain->queries[query]);
    }
    if (table->tiered) {
        cw_tiers_link(table);
    }
}

static bool touches_only_itself(const cw_action *action) {
    for (uint32_t index = 0; index < action->effects.count; index++) {
        if (action->effects.items[index].place->op != CW_OP_FACT) {
            return false;
        }
    }
    return !action->claims &&
           !(action->effects.reads & (CW_READS_WORLD | CW_READS_OTHERS | CW_READS_QUERY));
}

static void find_what_others_see(cw_table *table) {
    const cw_fact_name *uses = table->world->names.agent_fact_uses.items;
    const cw_brain *brain = table->brain;
    bool exposed = table->writes_tags || table->claims_into_facts;
    table->has_shadow = false;
    table->watched = NULL;
    for (uint32_t fact = 0; fact < brain->fact_count; fact++) {
        bool seen = fact == CW_POSITION || uses[table->shared_names[fact]].remote;
        table->shadowed[fact] = seen && brain->facts[fact].written;
        if (seen && fact >= CW_BUILT_IN_FACTS && !table->watched) {
            table->watched = &brain->facts[fact];
        }
        table->has_shadow |= table->shadowed[fact];
        exposed |= table->shadowed[fact] || (seen && fact >= CW_BUILT_IN_FACTS);
    }
    table->all_private = true;
    for (uint32_t index = 0; index < brain->variant_count; index++) {
        table->private_actions[index] = !exposed && touches_only_itself(&brain->actions[index]);
        table->all_private &= table->private_actions[index];
    }
}

static void index_shared_names(cw_table *table) {
    size_t count = 8;
    while (count < 2 * (size_t)table->brain->fact_count) {
        count *= 2;
    }
    table->facts_by_shared_name =
        cw_reallocate(table->facts_by_shared_name, count, sizeof(cw_named_fact));
    memset(table->facts_by_shared_name, UINT8_MAX, count * sizeof(cw_named_fact));
    table->shared_name_mask = (uint32_t)count - 1;
    for (uint32_t fact = 0; fact < table->brain->fact_count; fact++) {
        uint32_t name = table->shared_names[fact];
        *cw_fact_bucket(table, name) = (cw_named_fact){name, fact};
    }
}

// `affected` gets the earlier tables, if any, one of whose facts this one is the first to read.
static void share_fact_name(cw_table *table, uint32_t index, cw_outbox *affected) {
    cw_shared_names *names = &table->world->names;
    const cw_fact *fact = &table->brain->facts[index];
    uint32_t name = table->shared_names[index] = cw_names_add(&names->agent_facts, fact->name);
    if (name == names->agent_fact_uses.count) {
        CW_PUSH(names->agent_fact_uses, (cw_fact_name){.fact = fact});
    }
    cw_fact_name *use = &names->agent_fact_uses.items[name];
    for (size_t owner = 0; fact->remote && !use->remote && owner < use->owners.count; owner++) {
        cw_table *other = use->owners.items[owner];
        CW_PUSH(*affected, (cw_post){(uintptr_t)other, other});
    }
    use->remote |= fact->remote;
    if (index < table->brain->fact_count) {
        CW_PUSH(use->owners, table);
    }
}

static void share_fact_names(cw_table *table) {
    cw_outbox affected = {0};
    cw_outbox spare = {0};
    for (uint32_t fact = 0; fact < table->brain->all_fact_count; fact++) {
        share_fact_name(table, fact, &affected);
    }
    index_shared_names(table);
    find_what_others_see(table);
    cw_outbox_sort(&affected, &spare); // only so that each is looked at once
    for (size_t index = 0; index < affected.count; index++) {
        if (!index || affected.items[index].key != affected.items[index - 1].key) {
            find_what_others_see(affected.items[index].item);
        }
    }
    CW_FREE_VECTOR(affected);
    CW_FREE_VECTOR(spare);
}

// Of a world fact's declarations, the first of those with the widest type rules.
static bool overrules(const cw_fact *later, const cw_fact *ruling) {
    if (ruling && ruling->collection && later->collection && later < later->collection->entries) {
        return later->max > ruling->max; // the longest list
    }
    return !ruling || cw_type_is_wider(later->type, ruling->type);
}

void cw_links_add(cw_table *table) {
    cw_world *world = table->world;
    cw_links_enter(table);
    CW_PUSH(world->tables, table);
    cw_names_add(&world->names.brains, table->brain->name);
    share_fact_names(table);
    for (uint32_t fact = 0; fact < table->brain->world_fact_count; fact++) {
        const cw_fact *declared = &table->brain->world_facts[fact];
        uint32_t shared = table->world_facts[fact];
        if (overrules(declared, world->names.fact_values.items[shared].fact)) {
            cw_world_fact_declare(world, shared, declared);
        }
    }
}

void cw_links_free(cw_world *world) {
    for (size_t name = 0; name < world->names.agent_fact_uses.count; name++) {
        CW_FREE_VECTOR(world->names.agent_fact_uses.items[name].owners);
    }
    CW_FREE_VECTOR(world->names.agent_fact_uses);
    cw_names_free(&world->names.agent_facts);
}

// By world fact, its ruling declaration or NULL. The caller frees the array.
static const cw_fact **ruling_declarations(const cw_world *world) {
    const cw_fact **rulings = cw_allocate(world->names.fact_values.count, sizeof *rulings);
    for (size_t index = 0; index < world->tables.count; index++) {
        const cw_table *table = world->tables.items[index];
        for (uint32_t fact = 0; fact < table->brain->world_fact_count; fact++) {
            if (overrules(&table->brain->world_facts[fact], rulings[table->world_facts[fact]])) {
                rulings[table->world_facts[fact]] = &table->brain->world_facts[fact];
            }
        }
    }
    return rulings;
}

void cw_links_refresh(cw_world *world) {
    cw_links_free(world);
    for (size_t index = 0; index < world->tables.count; index++) {
        share_fact_names(world->tables.items[index]);
    }
    const cw_fact **rulings = ruling_declarations(world);
    for (uint32_t fact = 0; fact < world->names.fact_values.count; fact++) {
        cw_world_fact_declare(world, fact, rulings[fact]);
    }
    free((void *)rulings);
}
