// What a game sends in every frame: agent.set and action.report.
#include "command/report.h"
#include "methods/agents/set_columns.h"
#include "methods/common/lookup.h"
#include "methods/handlers.h"

static bool set_rows(cw_call *call, cw_command_context context, cw_error *error) {
    cw_set_command command;
    if (!cw_set_read(context, call->params, "agents", &command, error) ||
        !cw_set_check_tags(context, command, error)) {
        return false;
    }
    cw_set_apply(context, command);
    return true;
}

static bool check_form(const cw_call *call, cw_error *error) {
    const cJSON *rows = cw_param_of(call, "agents");
    bool ids = cw_param_of(call, "ids") || cw_param_of(call, "id_list");
    const cJSON *columns = cw_param_of(call, "columns");
    if (rows ? !ids && !columns : ids && columns) {
        return true;
    }
    cw_fail(error, CW_INVALID, "give either 'agents', or 'ids' and 'columns'");
    if (rows || (!ids && !columns)) {
        return cw_fail_within(error, "agents");
    }
    return cw_fail_within(error, ids ? "columns" : "ids");
}

static bool agent_set(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_rejections rejections;
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    context.rejections = cw_rejections_begin(call, &rejections);
    if (!check_form(call, error) ||
        !(cw_param_of(call, "agents") ? set_rows : cw_set_columns)(call, context, error)) {
        return false;
    }
    cw_rejections_end(context.rejections);
    cw_put_missing_ids(call->result, &missing);
    return true;
}

static bool action_report(cw_call *call, cw_error *error) {
    cw_missing missing = {0};
    cw_rejections rejections;
    cw_command_context context = cw_noting_missing(cw_call_context(call), &missing);
    context.rejections = cw_rejections_begin(call, &rejections);
    cw_report_command command;
    if (!cw_report_read(context, cw_param_of(call, "reports"), &command, error)) {
        return false;
    }
    cw_report_apply(context, command);
    cw_rejections_end(context.rejections);
    cw_put_array(call->result, "stale");
    for (size_t index = 0; index < command.count; index++) {
        if (command.reports[index].stale) {
            cw_write_text(call->result, command.reports[index].token);
        }
    }
    cw_write_end_array(call->result);
    if (missing.first) {
        cw_put_missing_ids(call->result, &missing);
    }
    return true;
}

const cw_rpc_method cw_method_agent_set = {
    .name = "agent.set",
    .description = "Sets facts and tags, by agent or by column. It wakes nobody.",
    .handler = agent_set,
    .quick = true,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(
        CW_WORLD_PARAM,
        {"agents", CW_IS_ARRAY, "The changes, by agent.", .items = CW_IS_OBJECT,
         .fields = cw_set_row_fields},
        {"ids", CW_IS_ARRAY | CW_IS_OBJECT,
         "The agents that the columns are for, as a list or packed.", .items = CW_IS_ID},
        {"id_list", CW_IS_TEXT,
         "With `ids`, stores them under this name. Without, stands for them."},
        {"columns", CW_IS_OBJECT, "For each fact, one value for each id, as a list or packed."},
        CW_PARTIAL_PARAM, CW_SEQUENCE_PARAM),
    .result = CW_PARAMS(CW_MISSING_RESULT, CW_REJECTED_RESULTS),
};

const cw_rpc_method cw_method_action_report = {
    .name = "action.report",
    .description = "Ends running actions. The effects of those that are done apply at once.",
    .handler = action_report,
    .quick = true,
    .access = CW_WRITES,
    .in_world = true,
    .params = CW_PARAMS(CW_WORLD_PARAM,
                        {"reports", CW_IS_ARRAY, "In order.", .required = true,
                         .items = CW_IS_OBJECT, .fields = cw_report_fields},
                        CW_PARTIAL_PARAM, CW_SEQUENCE_PARAM),
    .result = CW_PARAMS({"stale", CW_IS_ARRAY, "The tokens that named no running action.",
                         .required = true, .items = CW_IS_TEXT},
                        {"missing", CW_IS_ARRAY, "The ids in `facts` that name no agent, if any.",
                         .items = CW_IS_ID},
                        CW_REJECTED_RESULTS),
};
