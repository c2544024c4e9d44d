// Defines and routines. They are compiled wherever they are used; here they are only tried on their
// own, so that an error is reported where it was written, and even if nothing uses them.
#include "reader/reader.h"

#include <string.h>

static cw_symbol *declare_all(cw_reader *reader, cw_section *section, const char *key) {
    const cJSON *json = NULL;
    cJSON_ArrayForEach (json, cw_top_level(reader, key)) {
        cw_check_identifier(reader, json);
        cw_declare(reader, section, json);
    }
    return CW_NEW(&reader->document->arena, cw_symbol, section->entries.count);
}

static cw_symbol routine_symbol(cw_reader *reader, uint32_t index) {
    const cJSON *json = reader->routines.entries.items[index].json;
    const char **lines = CW_NEW(&reader->document->arena, const char *, cw_json_count(json));
    cw_symbol symbol = {.index = index, .lines = lines};
    for (const cJSON *line = json->child; line; line = line->next) {
        lines[symbol.line_count++] = line->valuestring;
    }
    return symbol;
}

void cw_declare_definitions(cw_reader *reader) {
    reader->define_symbols = declare_all(reader, &reader->defines, "define");
    for (uint32_t index = 0; index < reader->defines.entries.count; index++) {
        const cJSON *json = reader->defines.entries.items[index].json;
        if (cw_is_own_fact(reader, json->string)) {
            cw_refuse(reader->document, json, "'%s' is already the name of a fact", json->string);
        }
        reader->define_symbols[index] = (cw_symbol){
            .kind = CW_SYMBOL_DEFINE, .index = index, .text = cw_expression_text(reader, json)};
    }
    reader->routine_symbols = declare_all(reader, &reader->routines, "routines");
    for (uint32_t index = 0; index < reader->routines.entries.count; index++) {
        reader->routine_symbols[index] = routine_symbol(reader, index);
    }
}

static cw_place trial_place(cw_reader *reader, const cw_type *target, const cw_type *it) {
    return (cw_place){
        .reader = reader,
        .flags = CW_ALLOW_RANDOM | CW_ALLOW_GOTO,
        .may = CW_MAY_READ_CONTEXT | CW_MAY_READ_RESULT | CW_MAY_READ_TRANSITION,
        .target = target,
        .it = it,
        .trial = true,
        .quiet = true,
    };
}

static bool compiles(cw_place *place, const cJSON *json, bool statement, cw_error *error) {
    cw_compiler compiler = cw_compiler_at(place);
    const char *text = cw_expression_text(place->reader, json);
    cw_statements statements;
    return statement ? cw_compile_statement(&compiler, text, &statements, error)
                     : cw_compile_expression(&compiler, text, NULL, error) != NULL;
}

static bool compiles_somewhere(cw_reader *reader, const cJSON *json, bool statement) {
    const cw_type text = cw_text_type(reader);
    const cw_type *const types[] = {&cw_agent_type, &cw_vec3_type, &cw_number_type, &cw_bool_type,
                                    &text};
    for (size_t target = 0; target < 2; target++) {
        for (size_t it = 0; it < CW_COUNT_OF(types); it++) {
            cw_error error;
            cw_place place = trial_place(reader, types[target], types[it]);
            if (compiles(&place, json, statement, &error)) {
                return true;
            }
        }
    }
    return false;
}

static bool try_text(cw_reader *reader, const cJSON *json, bool statement, bool unused) {
    cw_error error;
    cw_place place = trial_place(reader, &cw_agent_type, &cw_agent_type);
    if (compiles(&place, json, statement, &error)) {
        return true;
    }
    if (place.silenced) {
        return !reader->document->report->errors.count;
    }
    // Without a user there is no telling which action's params were meant.
    if (place.guessed && (!unused || strstr(error.message, "'params.") ||
                          compiles_somewhere(reader, json, statement))) {
        return true;
    }
    place.quiet = false;
    compiles(&place, json, statement, &error);
    return cw_refuse_with(reader->document, json, &error);
}

static void try_section(cw_reader *reader, cw_section *section, bool statements, bool unused) {
    for (size_t index = 0; index < section->entries.count && !cw_document_full(reader->document);
         index++) {
        cw_entry *entry = &section->entries.items[index];
        if (entry->used || entry->broken) {
            continue;
        }
        bool sound = statements || try_text(reader, entry->json, false, unused);
        for (const cJSON *line = entry->json->child;
             statements && line && !cw_document_full(reader->document); line = line->next) {
            sound &= try_text(reader, line, true, unused);
        }
        entry->broken = !sound;
    }
}

void cw_try_definitions(cw_reader *reader, bool unused) {
    reader->inlined_in_trials = 0;
    try_section(reader, &reader->defines, false, unused);
    try_section(reader, &reader->routines, true, unused);
}
