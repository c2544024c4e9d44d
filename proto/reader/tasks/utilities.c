// Compiles a utility: its options, their considerations, and the groups that they fall into.
#include "reader/reader.h"

static void read_points(cw_reader *reader, const cJSON *list, cw_curve *curve) {
    cw_curve_point *points = CW_NEW(&reader->brain->arena, cw_curve_point, cw_json_count(list));
    curve->points = points;
    for (const cJSON *json = list->child; json; json = json->next) {
        if (cw_json_count(json) != 2) {
            cw_refuse(reader->document, json, "expected [x, y]");
            continue;
        }
        cw_curve_point point = {json->child->valuedouble, json->child->next->valuedouble};
        if (curve->point_count && point.x < points[curve->point_count - 1].x) {
            cw_refuse(reader->document, json, "points go by rising x, and %.10g follows %.10g",
                      point.x, points[curve->point_count - 1].x);
        }
        points[curve->point_count++] = point;
    }
}

static cw_curve read_curve(cw_reader *reader, const cJSON *json) {
    cw_curve curve = {
        .type = (cw_curve_type)cw_member_choice(
            json, "type",
            CW_KEYS("linear", "quadratic", "exponential", "logistic", "step", "points")),
        .m = cw_member_number(json, "m", 1),
        .k = cw_member_number(json, "k", 1),
        .b = cw_member_number(json, "b", 0),
        .c = cw_member_number(json, "c", 0),
    };
    const cJSON *points = cw_json_member(json, "points");
    if (!json || cw_node_of(json)->pruned) {
        return curve;
    }
    if (curve.type != CW_CURVE_POINTS && points) {
        cw_refuse(reader->document, points, "'points' needs \"type\": \"points\"");
    } else if (points && points->child) {
        read_points(reader, points, &curve);
    } else if (curve.type == CW_CURVE_POINTS) {
        cw_refuse(reader->document, json, "this curve needs at least one [x, y] in 'points'");
    }
    return curve;
}

static cw_consideration read_consideration(cw_place *place, const cJSON *json) {
    cw_reader *reader = place->reader;
    const cJSON *input = cw_json_member(json, "input");
    cw_consideration result = {.text = cw_keep_text(reader, cw_expression_text(reader, input))};
    result.input = cw_read_expression(place, input, NULL);
    if (result.input && result.input->type.kind != CW_BOOL &&
        !cw_kind_is_numeric(result.input->type.kind)) {
        cw_refuse(reader->document, input,
                  "an input is a number or a bool, but this has the type %s",
                  cw_kind_name(result.input->type.kind));
    }
    result.min = cw_read_number(place, json, "min", 0);
    result.max = cw_read_number(place, json, "max", 1);
    result.curve = read_curve(reader, cw_json_member(json, "curve"));
    return result;
}

static cw_bindings bindings_of(const cw_reader *reader, const cJSON *object, bool params) {
    cw_bindings bindings = 0;
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, object) {
        uint32_t binding = cw_binding_of(reader, member, params);
        bindings |= binding == CW_NONE ? 0 : (cw_bindings)1 << binding;
    }
    return bindings;
}

// Refuses a member that reads what its option binds only later, unless an outer option could have.
static uint32_t bind(cw_place *place, const cJSON *member, bool param, cw_bindings *unbound) {
    cw_reader *reader = place->reader;
    cw_bindings early = place->uses.needs & *unbound & ~reader->rebound;
    if (early) {
        cw_refuse(reader->document, member, "this reads '%s' before the option binds it",
                  reader->bindings.items[__builtin_ctzll(early)]);
    }
    place->uses.needs = 0;
    uint32_t binding = cw_binding_of(reader, member, param);
    if (binding == CW_NONE) {
        return CW_NONE;
    }
    *unbound &= ~((cw_bindings)1 << binding);
    return reader->brain->first_binding + binding;
}

static const cw_type *type_of_param(const cw_reader *reader, const cJSON *member) {
    uint32_t binding = cw_binding_of(reader, member, true);
    bool typed = binding != CW_NONE && reader->typed >> binding & 1;
    return typed ? &reader->locals[reader->brain->first_binding + binding].type : NULL;
}

static void read_context(cw_place *place, const cJSON *json, cw_option *option) {
    cw_reader *reader = place->reader;
    const cJSON *named_queries = cw_json_member(json, "for");
    const cJSON *named_params = cw_json_member(json, "params");
    cw_context_source *sources =
        CW_NEW(&reader->brain->arena, cw_context_source, cw_json_count(named_queries));
    cw_param *params = CW_NEW(&reader->brain->arena, cw_param, cw_json_count(named_params));
    option->sources = sources;
    option->params = params;
    option->binds =
        bindings_of(reader, named_queries, false) | bindings_of(reader, named_params, true);
    cw_bindings unbound = option->binds;
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, named_queries) {
        uint32_t query = cw_read_query_name(place, member);
        sources[option->source_count++] =
            (cw_context_source){query, bind(place, member, false, &unbound)};
    }
    cJSON_ArrayForEach (member, named_params) {
        const cw_expr *value = cw_read_expression(place, member, type_of_param(reader, member));
        params[option->param_count++] = (cw_param){cw_keep_text(reader, member->string), value,
                                                   bind(place, member, true, &unbound)};
    }
}

static void read_option(cw_reader *reader, const cJSON *json, cw_option *option) {
    cw_place place = {.reader = reader, .flags = CW_ALLOW_RANDOM, .may = CW_MAY_READ_CONTEXT};
    option->name = cw_keep_text(reader, json->string);
    option->run = cw_read_task_name(reader, cw_json_member(json, "run"));
    option->group = (int32_t)cw_member_number(json, "group", 100);
    read_context(&place, json, option);
    option->weight = cw_read_number(&place, json, "weight", 1);
    option->when = cw_read_condition(&place, json, "when");
    option->keeps = cw_read_condition(&place, json, "while");
    option->required_tags = cw_read_tag_list(reader, cw_json_member(json, "required_tags"));
    option->blocking_tags = cw_read_tag_list(reader, cw_json_member(json, "blocking_tags"));
    option->inertia = cw_member_number(json, "inertia", 0.5);
    option->inertia_time = cw_member_number(json, "inertia_time", 2);
    option->repetition_penalty = cw_member_number(json, "repetition_penalty", 0);
    option->repetition_time = cw_member_number(json, "repetition_time", 2);

    const cJSON *list = cw_json_member(json, "considerations");
    cw_consideration *items = CW_NEW(&reader->brain->arena, cw_consideration, cw_json_count(list));
    option->considerations = items;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        items[option->consideration_count++] = read_consideration(&place, item);
    }
}

static void read_choice(cw_reader *reader, const cJSON *json, cw_group *group) {
    const cJSON *method = cJSON_IsObject(json) ? cw_json_member(json, "method") : json;
    uint32_t index = CW_HIGHEST;
    cw_error error;
    if (!method || cw_node_of(json)->pruned) {
        return;
    }
    cw_json_as_choice(method,
                      CW_KEYS("highest", "weighted_all", "weighted_top_n", "weighted_top_percent"),
                      &index, &error);
    const cJSON *n = cw_json_member(json, "n");
    group->method = (cw_choice_rule)index;
    group->n = n ? n->valuedouble : 0;
    if (index < CW_WEIGHTED_TOP_N && n) {
        cw_refuse(reader->document, n, "the method '%s' takes no 'n'", method->valuestring);
    } else if (index >= CW_WEIGHTED_TOP_N && !n) {
        cw_refuse(reader->document, json,
                  "this method needs an 'n': {\"method\": \"%s\", \"n\": 3}", method->valuestring);
    } else if (index == CW_WEIGHTED_TOP_N &&
               (group->n < 1 || group->n > INT32_MAX || group->n != floor(group->n))) {
        cw_refuse(reader->document, n, "'n' counts options, so it is a whole number from 1");
    } else if (index == CW_WEIGHTED_TOP_PERCENT && group->n > 100) {
        cw_refuse(reader->document, n, "'n' is a percentage, so it is at most 100");
    }
}

typedef struct {
    int32_t group;
    uint32_t option;
} membership;

static int compare_memberships(const void *left, const void *right) {
    const membership *first = left;
    const membership *second = right;
    if (first->group != second->group) {
        return first->group < second->group ? -1 : 1;
    }
    return (first->option > second->option) - (first->option < second->option);
}

static cw_group *form_groups(cw_reader *reader, cw_utility *utility, cw_group model) {
    uint32_t count = utility->option_count;
    membership *sorted = CW_NEW(&reader->document->arena, membership, count);
    for (uint32_t option = 0; option < count; option++) {
        sorted[option] = (membership){utility->options[option].group, option};
    }
    qsort(sorted, count, sizeof *sorted, compare_memberships);
    uint32_t *options = CW_NEW(&reader->brain->arena, uint32_t, count);
    cw_group *groups = CW_NEW(&reader->brain->arena, cw_group, count);
    for (uint32_t index = 0; index < count; index++) {
        options[index] = sorted[index].option;
        if (!index || sorted[index].group != sorted[index - 1].group) {
            model.group = sorted[index].group;
            model.options.items = &options[index];
            groups[utility->group_count++] = model;
        }
        groups[utility->group_count - 1].options.count++;
    }
    return groups;
}

static int compare_to_group(const void *number, const void *group) {
    long long wanted = *(const long long *)number;
    int32_t found = ((const cw_group *)group)->group;
    return (wanted > found) - (wanted < found);
}

static void read_group_choice(cw_reader *reader, const cJSON *json, cw_group *groups,
                              uint32_t count) {
    char *end = NULL;
    long long number = strtoll(json->string, &end, 10);
    if (*end) {
        cw_refuse(reader->document, json, "'%s' is not a group's number, such as \"10\"",
                  json->string);
        return;
    }
    cw_group *group = bsearch(&number, groups, count, sizeof *groups, compare_to_group);
    if (!group) {
        cw_warn(reader->document, json, "no option is in group %s", json->string);
    }
    read_choice(reader, json, group ? group : &(cw_group){0});
}

static void compile_utility(cw_reader *reader, const cJSON *json, void *compiled) {
    cw_utility *utility = compiled;
    const cJSON *section = cw_json_member(json, "options");
    if (!section->child) {
        cw_refuse(reader->document, section, "a utility needs at least one option");
        return;
    }
    cw_option *options = CW_NEW(&reader->brain->arena, cw_option, cw_json_count(section));
    utility->options = options;
    const cJSON *member = NULL;
    cJSON_ArrayForEach (member, section) {
        read_option(reader, member, &options[utility->option_count++]);
    }
    utility->geometric_mean =
        cw_member_choice(json, "combine", CW_KEYS("product", "geometric_mean"));
    cw_group model = {.method = CW_HIGHEST};
    read_choice(reader, cw_json_member(json, "choice"), &model);
    cw_group *groups = form_groups(reader, utility, model);
    utility->groups = groups;
    cJSON_ArrayForEach (member, cw_json_member(json, "group_choice")) {
        read_group_choice(reader, member, groups, utility->group_count);
    }
    uint32_t *branches = cw_make_branches(reader, utility->task, utility->option_count);
    for (uint32_t branch = 0; branch < utility->option_count; branch++) {
        branches[branch] = utility->options[branch].run;
    }
}

const cw_task_reader cw_utility_reader = {
    .compile = compile_utility, .branch_key = "options", .outline = CW_DIAMOND};
