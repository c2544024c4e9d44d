// The timeline entry `report`. A file cannot know a run's token, so it names the action instead.
#include "command/changes.h"
#include "command/names.h"
#include "scenario/entry_agents.h"
#include "world/api/control.h"
#include "world/api/inspect.h"

static const char *const results[] = {"done", "failed", NULL};

const cw_rpc_param cw_report_keys[] = {
    {"action", CW_IS_TEXT, "The action that ends; by default the one on the first busy channel."},
    {"result", CW_IS_TEXT, "How it ends.", .choices = results, .fallback = "\"done\""},
    {"facts", CW_IS_OBJECT, "Values to set after its effects."},
    CW_SELECTOR_KEYS("\"oldest\""),
    CW_DESCRIPTION_KEY,
    {0},
};

static const char *text_of(const cw_timeline_entry *entry, const char *key) {
    return cJSON_GetStringValue(cw_json_member(entry->body, key));
}

static bool read_report(cw_timeline_entry *entry, cw_arena *arena, cw_error *error) {
    return cw_entry_read_agents(entry, cw_report_keys, arena, error);
}

static bool check_for_brain(cw_command_context context, const cw_timeline_entry *entry,
                            const cw_brain *brain, cw_error *error) {
    const char *action = text_of(entry, "action");
    if (action && cw_find_task(brain, CW_TASK_ACTION, action, error) == CW_NONE) {
        return cw_fail_within(error, "action");
    }
    cw_fact_changes facts;
    return cw_read_fact_changes(context, brain, entry->body, &facts, error);
}

static bool prepare_report(cw_command_context context, const cw_timeline_entry *entry,
                           cw_error *error) {
    return cw_entry_check_brains(context, entry, check_for_brain, error);
}

// `action` is NULL for any.
static bool find_run(cw_command_context context, cw_handle agent, const char *action,
                     cw_event *start) {
    uint32_t channels = cw_agent_brain(context.world, agent)->channels.count;
    for (uint32_t channel = 0; channel < channels; channel++) {
        if (cw_agent_running(context.world, agent, channel, context.arena, start) &&
            (!action || strcmp(start->name, action) == 0)) {
            return true;
        }
    }
    return false;
}

static void skip_idle(const cw_playback *playback, cw_handle agent, const char *action) {
    cw_event other;
    cw_writer problem = {0};
    cw_write_format(&problem, "is running no action");
    if (find_run(playback->context, agent, NULL, &other)) {
        problem.length = 0;
        cw_write_format(&problem, "is running '%s', and not '%s'", other.name, action);
    }
    cw_playback_skip_id(playback, cw_agent_id(playback->context.world, agent),
                        cw_writer_text(&problem));
    cw_writer_free(&problem);
}

static bool report_for(const cw_playback *playback, cw_handle agent) {
    cw_command_context context = playback->context;
    const cw_timeline_entry *entry = playback->entry;
    const char *action = text_of(entry, "action");
    const char *result = text_of(entry, "result");
    cw_event start;
    if (!find_run(context, agent, action, &start)) {
        // One that repeats, or chooses a group, stands for a game that ends whatever it finds.
        if (entry->ids && entry->end == entry->first + 1) {
            skip_idle(playback, agent, action);
        }
        return false;
    }
    cw_fact_changes facts;
    cw_error cause;
    if (!cw_read_fact_changes(context, cw_agent_brain(context.world, agent), entry->body, &facts,
                              &cause)) {
        cw_playback_skip(playback, 1, &cause);
        return false;
    }
    bool failed = result && strcmp(result, "failed") == 0;
    cw_agent_report(context.world, agent, start.action.run, failed ? CW_FAILED : CW_DONE);
    cw_apply_fact_changes(context.world, agent, facts);
    return true;
}

static uint64_t play_report(const cw_playback *playback, uint64_t due) {
    size_t count = 0;
    const cw_handle *agents = cw_entry_choose(playback, due, &count);
    uint64_t done = 0;
    for (size_t index = 0; index < count; index++) {
        done += report_for(playback, agents[index]);
    }
    cw_playback_warn_missing(playback);
    return done;
}

const cw_entry_type cw_report_entry = {
    .key = "report",
    .keys = cw_report_keys,
    .read = read_report,
    .prepare = prepare_report,
    .play = play_report,
};
