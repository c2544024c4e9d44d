#include "describe/openrpc.h"

#include "describe/messages.h"
#include "describe/schema.h"

static void put_params(cw_writer *writer, const cw_rpc_param *params, cw_schema_use use) {
    cw_put_text(writer, "paramStructure", "by-name");
    cw_put_array(writer, "params");
    // OpenRPC wants the required ones first.
    for (int required = 1; required >= 0; required--) {
        for (const cw_rpc_param *param = params; param && param->name; param++) {
            if (param->required == required) {
                cw_write_begin_object(writer);
                cw_put_text(writer, "name", param->name);
                cw_put_bool(writer, "required", param->required);
                cw_put_object(writer, "schema");
                cw_put_param_schema(writer, param, use);
                cw_write_end_object(writer);
                cw_write_end_object(writer);
            }
        }
    }
    cw_write_end_array(writer);
}

static void write_method(cw_writer *writer, const cw_rpc_method *method) {
    static const char *const access_names[] = {
        [CW_WRITES] = "full", [CW_READS] = "read", [CW_ACTS] = "full", [CW_OPEN] = "open"};
    cw_write_begin_object(writer);
    cw_put_text(writer, "name", method->name);
    cw_put_text(writer, "description", method->description);
    cw_put_text(writer, "x-access", access_names[method->access]);
    put_params(writer, method->params, CW_SCHEMA_INPUT);
    cw_put_object(writer, "result");
    cw_put_text(writer, "name", "result");
    cw_put_object(writer, "schema");
    cw_put_record_schema(writer, method->result, CW_SCHEMA_OUTPUT);
    cw_write_end_object(writer);
    cw_write_end_object(writer);
    cw_write_end_object(writer);
}

// OpenRPC has no place for what a server sends unasked, so these are methods under an extension.
static void put_notifications(cw_writer *writer) {
    cw_put_array(writer, "x-notifications");
    for (const cw_message_type *type = cw_notification_types; type->name; type++) {
        cw_write_begin_object(writer);
        cw_put_text(writer, "name", type->name);
        cw_put_text(writer, "description", type->description);
        put_params(writer, type->fields, CW_SCHEMA_OUTPUT);
        cw_write_end_object(writer);
    }
    cw_write_end_array(writer);
}

static void write_event_case(cw_writer *writer, const cw_message_type *type) {
    cw_write_begin_object(writer);
    cw_put_object(writer, "if");
    cw_put_object(writer, "properties");
    cw_put_object(writer, "type");
    cw_put_text(writer, "const", type->name);
    cw_write_end_object(writer);
    cw_write_end_object(writer);
    cw_write_end_object(writer);
    cw_put_object(writer, "then");
    cw_put_text(writer, "description", type->description);
    cw_put_record_schema(writer, type->fields, CW_SCHEMA_OUTPUT);
    cw_write_end_object(writer);
    cw_write_end_object(writer);
}

// Cases rather than alternatives, so that a later release's events fit too.
static void put_event_schema(cw_writer *writer) {
    cw_put_object(writer, "event");
    cw_put_record_schema(writer, cw_event_fields, CW_SCHEMA_OUTPUT);
    cw_put_array(writer, "allOf");
    for (const cw_message_type *type = cw_event_types; type->name; type++) {
        write_event_case(writer, type);
    }
    cw_write_end_array(writer);
    cw_write_end_object(writer);
}

static void put_components(cw_writer *writer) {
    cw_put_object(writer, "components");
    cw_put_object(writer, "schemas");
    put_event_schema(writer);
    cw_put_object(writer, "brain");
    cw_put_brain_schema(writer, "#/components/schemas/brain");
    cw_write_end_object(writer);
    cw_write_end_object(writer);
    cw_write_end_object(writer);
}

void cw_put_openrpc(cw_writer *writer, const cw_rpc_method *const *methods) {
    cw_put_text(writer, "openrpc", "1.3.2");
    cw_put_object(writer, "info");
    cw_put_text(writer, "title", "Clockwork");
    cw_put_text(writer, "version", CLOCKWORK_VERSION);
    cw_write_end_object(writer);
    cw_put_array(writer, "methods");
    for (; *methods; methods++) {
        write_method(writer, *methods);
    }
    cw_write_end_array(writer);
    put_notifications(writer);
    put_components(writer);
}
