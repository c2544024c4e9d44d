// rpc.discover: the method table as an OpenRPC document.
#include "methods/handlers.h"

static void put_types(cw_writer *writer, uint32_t types) {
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

static void put_schema(cw_writer *writer, const char *key, const cw_rpc_param *param);

static void put_properties(cw_writer *writer, const cw_rpc_param *fields) {
    if (!fields) {
        return;
    }
    cw_put_object(writer, "properties");
    for (const cw_rpc_param *field = fields; field->name; field++) {
        put_schema(writer, field->name, field);
    }
    cw_write_end_object(writer);
    cw_put_array(writer, "required");
    for (const cw_rpc_param *field = fields; field->name; field++) {
        if (field->required) {
            cw_write_text(writer, field->name);
        }
    }
    cw_write_end_array(writer);
}

static void put_schema(cw_writer *writer, const char *key, const cw_rpc_param *param) {
    cw_put_object(writer, key);
    put_types(writer, param->types);
    if (param->description) {
        cw_put_text(writer, "description", param->description);
    }
    if (param->choices) {
        cw_put_array(writer, "enum");
        for (const char *const *choice = param->choices; *choice; choice++) {
            cw_write_text(writer, *choice);
        }
        cw_write_end_array(writer);
    }
    if (param->fallback) {
        cw_write_key(writer, "default");
        cw_write_raw(writer, param->fallback, strlen(param->fallback));
    }
    if (param->items) {
        put_schema(writer, "items",
                   &(cw_rpc_param){.types = param->items, .fields = param->fields});
    } else {
        put_properties(writer, param->fields);
    }
    cw_write_end_object(writer);
}

static void write_method(cw_writer *writer, const cw_rpc_method *method) {
    cw_write_begin_object(writer);
    cw_put_text(writer, "name", method->name);
    cw_put_text(writer, "description", method->description);
    cw_put_text(writer, "paramStructure", "by-name");
    cw_put_array(writer, "params");
    // OpenRPC wants the required ones first.
    for (int required = 1; required >= 0; required--) {
        for (const cw_rpc_param *param = method->params; param && param->name; param++) {
            if (param->required == required) {
                cw_write_begin_object(writer);
                cw_put_text(writer, "name", param->name);
                cw_put_bool(writer, "required", param->required);
                put_schema(writer, "schema", param);
                cw_write_end_object(writer);
            }
        }
    }
    cw_write_end_array(writer);
    cw_put_object(writer, "result");
    cw_put_text(writer, "name", "result");
    put_schema(writer, "schema", &(cw_rpc_param){.types = CW_IS_OBJECT, .fields = method->result});
    cw_write_end_object(writer);
    cw_write_end_object(writer);
}

static bool rpc_discover(cw_call *call, cw_error *error) {
    (void)error;
    cw_writer *writer = call->result;
    cw_put_text(writer, "openrpc", "1.3.2");
    cw_put_object(writer, "info");
    cw_put_text(writer, "title", "Clockwork");
    cw_put_text(writer, "version", CLOCKWORK_VERSION);
    cw_write_end_object(writer);
    cw_put_array(writer, "methods");
    for (const cw_rpc_method *const *method = call->service->options.methods; *method; method++) {
        write_method(writer, *method);
    }
    cw_write_end_array(writer);
    return true;
}

const cw_rpc_method cw_method_rpc_discover = {
    .name = "rpc.discover",
    .description = "Describes every method, as an OpenRPC document.",
    .handler = rpc_discover,
    .access = CW_READS,
    .result = CW_PARAMS({"openrpc", CW_IS_TEXT, "The version of OpenRPC.", .required = true},
                        {"info", CW_IS_OBJECT, "The daemon's name and release.", .required = true},
                        {"methods", CW_IS_ARRAY, "With their parameters and results.",
                         .required = true, .items = CW_IS_OBJECT}),
};
