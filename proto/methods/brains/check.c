// brain.check: compiles a draft for an editor and reports on it, without storing it.
#include "methods/brains/library.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"
#include "reader/analysis/links.h"

static const char *const link_keys[] = {
    [CW_LINK_REQUIRES] = "requires",
    [CW_LINK_WANTS] = "wants",
    [CW_LINK_EFFECT] = "effects",
    NULL,
};

static void write_link(cw_writer *writer, const cw_brain *brain, const cw_effect_link *link) {
    cw_write_begin_object(writer);
    cw_put_text(writer, "action", brain->actions[link->action].name);
    cw_put_integer(writer, "effect", link->effect);
    cw_put_text(writer, "task", brain->tasks[link->task].name);
    cw_put_text(writer, "key", link_keys[link->kind]);
    if (link->kind == CW_LINK_EFFECT) {
        cw_put_integer(writer, "index", link->served_effect);
    }
    cw_write_end_object(writer);
}

// `brain` is NULL when it was refused.
static void put_links(cw_writer *writer, const cw_brain *brain) {
    cw_effect_links links = {0};
    bool whole = !brain || cw_find_effect_links(brain, &links);
    cw_put_array(writer, "links");
    for (size_t index = 0; brain && index < links.count; index++) {
        write_link(writer, brain, &links.items[index]);
    }
    cw_write_end_array(writer);
    if (!whole) {
        cw_put_bool(writer, "truncated", true);
    }
    CW_FREE_VECTOR(links);
}

// `brain` is NULL when it was refused.
static bool put_clashes(cw_call *call, const cw_brain *brain, cw_error *error) {
    const cJSON *worlds = cw_param_of(call, "worlds");
    if (!worlds) {
        return true;
    }
    if (!CW_WITHIN_LIMIT(&call->service->options.limits, worlds, cw_json_count(worlds), "worlds",
                         error)) {
        return cw_fail_within(error, "worlds");
    }
    cw_put_array(call->result, "clashes");
    size_t index = 0;
    for (const cJSON *name = worlds->child; name; name = name->next, index++) {
        const cw_hosted *hosted = cw_service_world(call->service, name->valuestring, error);
        if (!hosted) {
            return cw_fail_within(error, "worlds[%zu]", index);
        }
        cw_error clash = {0};
        if (brain && !cw_world_check_brain(hosted->world, brain, &clash)) {
            cw_write_begin_object(call->result);
            cw_put_text(call->result, "world", hosted->name);
            cw_put_text(call->result, "message", clash.message);
            cw_write_end_object(call->result);
        }
    }
    cw_write_end_array(call->result);
    return true;
}

static bool brain_check(cw_call *call, cw_error *error) {
    cw_compiled compiled;
    bool valid = cw_compile_brain(call, cw_param_of(call, "brain"), &compiled, error);
    // Without findings it is the request that was refused, not the brain.
    bool checked = valid || compiled.report.errors.count > 0;
    if (checked) {
        cw_put_findings(call->result, "errors", &compiled.report.errors);
        cw_put_findings(call->result, "warnings", &compiled.report.warnings);
        put_links(call->result, compiled.brain);
        checked = put_clashes(call, compiled.brain, error);
    }
    cw_compiled_free(&compiled);
    return checked;
}

static const cw_rpc_param link_fields[] = {
    {"action", CW_IS_TEXT, "The action that serves.", .required = true},
    {"effect", CW_IS_INTEGER, "The index among its effects.", .required = true},
    {"task", CW_IS_TEXT, "The action or goal that is served.", .required = true},
    {"key", CW_IS_TEXT, "Its condition, or `effects` for one that spends an int with a `min`.",
     .required = true, .choices = link_keys},
    {"index", CW_IS_INTEGER, "With `effects`: which of them."},
    {0},
};

static const cw_rpc_param clash_fields[] = {
    {"world", CW_IS_TEXT, "Its name.", .required = true},
    {"message", CW_IS_TEXT, "The first reason, such as a fact's type.", .required = true},
    {0},
};

const cw_rpc_method cw_method_brain_check = {
    .name = "brain.check",
    .description = "Compiles a brain and reports its errors and warnings. It changes nothing.",
    .handler = brain_check,
    .access = CW_READS,
    .params =
        CW_PARAMS({"brain", CW_IS_OBJECT, "The brain.", .required = true}, CW_INCLUDES_PARAM,
                  {"worlds", CW_IS_ARRAY, "Checks it against the other brains of these worlds too.",
                   .items = CW_IS_TEXT}),
    .result =
        CW_PARAMS({"errors", CW_IS_ARRAY, "Why `brain.put` would refuse it; at most 100.",
                   .required = true, .items = CW_IS_OBJECT, .fields = cw_finding_fields},
                  {"warnings", CW_IS_ARRAY, "Likely mistakes, in a brain without errors.",
                   .required = true, .items = CW_IS_OBJECT, .fields = cw_finding_fields},
                  {"links", CW_IS_ARRAY, "Which effects serve which conditions, in such a brain.",
                   .required = true, .items = CW_IS_OBJECT, .fields = link_fields},
                  {"clashes", CW_IS_ARRAY, "With `worlds`: those that would refuse it.",
                   .items = CW_IS_OBJECT, .fields = clash_fields},
                  {"truncated", CW_IS_BOOL, "There were too many links to list them all."}),
};
