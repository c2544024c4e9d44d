#include "command/report.h"

#include "wire/values.h"
#include "world/api/control.h"

static const char *const results[] = {"done", "failed", NULL};

const cw_rpc_param cw_report_fields[] = {
    {"agent", CW_IS_ID, "Who acted.", .required = true},
    {"run", CW_IS_TEXT, "The token from its action.start.", .required = true},
    {"result", CW_IS_TEXT, "How it ended.", .required = true, .choices = results},
    {"facts", CW_IS_OBJECT, "Values to set after the effects."},
    {0},
};

static bool read_report(cw_command_context context, const cJSON *json, cw_reported_action *report,
                        cw_error *error) {
    static const char *const keys[] = {"agent", "run", "result", "facts", NULL};
    const char *token = NULL;
    uint32_t result = 0;
    if (!cw_json_check_keys(json, keys, error) ||
        !cw_read_subject(context.world, json, "agent", &report->agent, error) ||
        !cw_json_require(json, "run", error) || !cw_json_get_text(json, "run", &token, error) ||
        !cw_json_require(json, "result", error) ||
        !cw_json_get_choice(json, "result", results, &result, error)) {
        return cw_reject(context.rejections, context.place, NULL, error);
    }
    report->token = token;
    report->result = result == 0 ? CW_DONE : CW_FAILED;
    return !report->agent ||
           cw_read_fact_changes(context, cw_agent_brain(context.world, report->agent), json,
                                &report->facts, error);
}

bool cw_report_read(cw_command_context context, const cJSON *list, cw_report_command *command,
                    cw_error *error) {
    size_t count = cw_json_count(list);
    *command = (cw_report_command){CW_NEW(context.arena, cw_reported_action, count), count};
    size_t index = 0;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        cw_reported_action *report = &command->reports[index];
        report->place = (cw_item_place){"reports", index, cw_json_member(item, "agent")};
        context.place = &report->place;
        if (!read_report(context, item, report, error)) {
            return cw_fail_within(error, "reports[%zu]", index);
        }
        index++;
    }
    return true;
}

// False when it is stale.
static bool apply_report(cw_world *world, const cw_reported_action *report) {
    cw_run run;
    if (!report->agent || !cw_parse_run(report->token, &run) ||
        !cw_agent_report(world, report->agent, run, report->result)) {
        return false;
    }
    cw_apply_fact_changes(world, report->agent, report->facts);
    return true;
}

void cw_report_apply(cw_command_context context, cw_report_command command) {
    for (size_t index = 0; index < command.count; index++) {
        cw_reported_action *report = &command.reports[index];
        report->stale = report->token && !apply_report(context.world, report);
    }
}
