#include "command/rejections.h"

#include "wire/values.h"

const cw_rpc_param cw_rejection_fields[] = {
    {"code", CW_IS_INTEGER, "Of the error that it would have been.", .required = true},
    {"message", CW_IS_TEXT, "The cause.", .required = true},
    {"path", CW_IS_TEXT, "The place in the parameters.", .required = true},
    {"id", CW_IS_ID, "The agent."},
    {"fact", CW_IS_TEXT, "The fact."},
    {0},
};

cw_rejections *cw_rejections_begin(const cw_call *call, cw_rejections *rejections) {
    if (!cJSON_IsTrue(cw_json_member(call->params, "partial"))) {
        return NULL;
    }
    // A frame has two such lists, and its connection needs room for its events too.
    size_t room = call->service->options.limits.reply_bytes / 8;
    *rejections =
        (cw_rejections){.writer = call->result, .most_bytes = call->result->length + room};
    cw_put_array(call->result, "rejected");
    return rejections;
}

void cw_rejections_end(cw_rejections *rejections) {
    if (!rejections) {
        return;
    }
    cw_write_end_array(rejections->writer);
    if (rejections->truncated) {
        cw_put_bool(rejections->writer, "truncated", true);
    }
}

bool cw_reject(cw_rejections *rejections, const cw_item_place *place, const char *fact,
               cw_error *error) {
    if (!rejections) {
        return false;
    }
    cw_writer *writer = rejections->writer;
    rejections->truncated = writer->length > rejections->most_bytes;
    if (rejections->truncated) {
        return true;
    }
    if (place) {
        cw_fail_within(error, "%s[%zu]", place->list, place->index);
    }
    cw_write_begin_object(writer);
    cw_put_integer(writer, "code", cw_rpc_code(error->code));
    cw_put_text(writer, "message", error->message);
    cw_put_text(writer, "path", error->path);
    cw_id id;
    if (place && cw_read_id(place->id, &id, error)) {
        cw_write_key(writer, "id");
        cw_write_id(writer, id);
    }
    if (fact) {
        cw_put_text(writer, "fact", fact);
    }
    cw_write_end_object(writer);
    return true;
}
