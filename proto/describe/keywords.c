#include "describe/schema.h"

#include <stdio.h>

void cw_put_file_heading(cw_writer *writer, const char *description) {
    cw_put_text(writer, "$schema", "http://json-schema.org/draft-07/schema#");
    cw_put_text(writer, "description", description);
}

void cw_put_schema_types(cw_writer *writer, uint32_t types) {
    // In the order of the CW_IS_ bits.
    static const char *const names[] = {"null",   "boolean", "integer", "number",
                                        "string", "array",   "object"};
    bool several = (types & (types - 1)) != 0;
    cw_write_key(writer, "type");
    if (several) {
        cw_write_begin_array(writer);
    }
    for (size_t bit = 0; bit < CW_COUNT_OF(names); bit++) {
        if (types & (1U << bit)) {
            cw_write_text(writer, names[bit]);
        }
    }
    if (several) {
        cw_write_end_array(writer);
    }
}

void cw_put_schema_choices(cw_writer *writer, const char *const *choices, uint32_t types) {
    // Unlike other keywords, `enum` would bind values of every type.
    bool mixed = types != CW_IS_TEXT;
    if (mixed) {
        cw_put_object(writer, "if");
        cw_put_schema_types(writer, CW_IS_TEXT);
        cw_write_end_object(writer);
        cw_put_object(writer, "then");
    }
    cw_put_array(writer, "enum");
    for (; *choices; choices++) {
        cw_write_text(writer, *choices);
    }
    cw_write_end_array(writer);
    if (mixed) {
        cw_write_end_object(writer);
    }
}

void cw_put_description_property(cw_writer *writer) {
    cw_put_object(writer, "description");
    cw_put_text(writer, "description", "A note for people.");
    cw_put_schema_types(writer, CW_IS_TEXT);
    cw_write_end_object(writer);
}

void cw_put_schema_reference(cw_writer *writer, const char *name) {
    char pointer[96];
    (void)snprintf(pointer, sizeof pointer, "#/components/schemas/%s", name);
    cw_put_text(writer, "$ref", pointer);
}
