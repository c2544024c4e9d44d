// Compiles the expressions and statements that a brain's keys hold.
#include "reader/reader.h"
#include "json/writer.h"

const cw_type cw_bool_type = {.kind = CW_BOOL};
const cw_type cw_number_type = {.kind = CW_NUMBER};
const cw_type cw_vec3_type = {.kind = CW_VEC3};
const cw_type cw_agent_type = {.kind = CW_AGENT};

cw_type cw_text_type(const cw_reader *reader) {
    return (cw_type){CW_ENUM, &reader->brain->texts};
}

cw_type cw_local_type(cw_type type) {
    return type.kind == CW_INT ? cw_number_type : type;
}

const char *cw_spell_expression(cw_arena *arena, const cJSON *json) {
    if (cJSON_IsString(json)) {
        return json->valuestring;
    }
    cw_writer writer = {0};
    if (cJSON_IsArray(json)) {
        const cJSON *x = json->child;
        cw_write_format(&writer, "vec3(%.17g, %.17g, %.17g)", x->valuedouble, x->next->valuedouble,
                        x->next->next->valuedouble);
    } else {
        cw_write_tree(&writer, json);
    }
    const char *text = cw_arena_text(arena, writer.bytes, writer.length);
    cw_writer_free(&writer);
    return text;
}

const char *cw_expression_text(cw_reader *reader, const cJSON *json) {
    return cw_spell_expression(&reader->document->arena, json);
}

cw_compiler cw_compiler_at(cw_place *place) {
    cw_reader *reader = place->reader;
    place->silenced = false;
    return (cw_compiler){
        .arena = place->trial ? &reader->document->arena : &reader->brain->arena,
        .resolver = &cw_place_resolver,
        .context = place,
        .texts = &reader->brain->texts,
        .flags = place->flags,
        .depth = reader->document->limits->expression_depth,
        .inlined = place->trial ? &reader->inlined_in_trials : &reader->inlined,
    };
}

static void report(const cw_place *place, const cJSON *json, const cw_error *error) {
    if (!place->silenced || !place->reader->document->report->errors.count) {
        cw_refuse_with(place->reader->document, json, error);
    }
}

const cw_expr *cw_read_expression(cw_place *place, const cJSON *json, const cw_type *expected) {
    if (!json || cw_document_full(place->reader->document)) {
        return NULL;
    }
    cw_error error;
    cw_compiler compiler = cw_compiler_at(place);
    const cw_expr *expr =
        cw_compile_expression(&compiler, cw_expression_text(place->reader, json), expected, &error);
    if (!expr) {
        report(place, json, &error);
    }
    return expr;
}

const cw_expr *cw_read_condition(cw_place *place, const cJSON *object, const char *key) {
    return cw_read_expression(place, cw_json_member(object, key), &cw_bool_type);
}

const cw_expr *cw_number_constant(cw_reader *reader, double number) {
    return cw_expr_constant(&reader->brain->arena, cw_number_type,
                            (cw_value){.number = number + 0.0});
}

const cw_expr *cw_read_number(cw_place *place, const cJSON *object, const char *key,
                              double absent) {
    const cJSON *json = cw_json_member(object, key);
    if (!json || cJSON_IsNumber(json)) {
        return cw_number_constant(place->reader, json ? json->valuedouble : absent);
    }
    return cw_read_expression(place, json, &cw_number_type);
}

const cw_expr *cw_read_amount(cw_place *place, const cJSON *object, const char *key) {
    const cJSON *json = cw_json_member(object, key);
    const cw_expr *expr = json ? cw_read_number(place, object, key, 0) : NULL;
    if (expr && expr->op == CW_OP_CONSTANT && expr->constant.number < 0) {
        cw_refuse(place->reader->document, json, "'%s' cannot be negative, and this is %.10g", key,
                  expr->constant.number);
    }
    return expr;
}

const cw_expr *cw_read_location(cw_place *place, const cJSON *json) {
    const cw_expr *expr = cw_read_expression(place, json, NULL);
    if (expr && expr->type.kind != CW_AGENT && expr->type.kind != CW_VEC3) {
        cw_refuse(place->reader->document, json,
                  "expected %san agent or a vec3, but this has the type %s",
                  place->may & CW_MAY_NAME_QUERY ? "a query's name, " : "",
                  cw_kind_name(expr->type.kind));
        return NULL;
    }
    return expr;
}

cw_statements cw_read_statements(cw_place *place, const cJSON *list) {
    cw_reader *reader = place->reader;
    if (!list || !list->child) {
        return (cw_statements){0};
    }
    cw_statements *parts = CW_NEW(&reader->document->arena, cw_statements, cw_json_count(list));
    size_t count = 0;
    for (const cJSON *line = list->child; line && !cw_document_full(reader->document);
         line = line->next) {
        cw_error error;
        cw_compiler compiler = cw_compiler_at(place);
        if (cw_compile_statement(&compiler, line->valuestring, &parts[count], &error)) {
            count++;
        } else {
            report(place, line, &error);
        }
    }
    return cw_statements_join(&reader->brain->arena, parts, count);
}
