#include "server/load/open_actions.h"

#include "server/load/columns.h"
#include "server/load/scenario_copies.h"
#include "service/feed/feed.h"
#include "wire/values.h"

static const double never = 1e15; // frames

struct cw_open_action {
    uint64_t key; // of its run
    char *run;
    cw_id agent; // owns its text
    cw_vec3 from, to;
    int64_t starts, arrives, ends; // frames
};

static uint64_t key_of(const char *run) {
    return cw_id_key((cw_id){.text = run});
}

static void free_action(cw_open_action *action) {
    free(action->run);
    free((char *)action->agent.text);
}

void cw_open_actions_free(cw_open_actions *actions) {
    for (size_t i = 0; i < actions->open.count; i++) {
        free_action(&actions->open.items[i]);
    }
    CW_FREE_VECTOR(actions->open);
    CW_FREE_VECTOR(actions->ended);
    CW_FREE_VECTOR(actions->moved);
}

static void drop_ended(cw_open_actions *actions) {
    if (!actions->ended.count) {
        return;
    }
    qsort(actions->ended.items, actions->ended.count, sizeof(uint64_t), cw_compare_keys);
    size_t kept = 0;
    for (size_t i = 0; i < actions->open.count; i++) {
        cw_open_action *action = &actions->open.items[i];
        if (bsearch(&action->key, actions->ended.items, actions->ended.count, sizeof(uint64_t),
                    cw_compare_keys)) {
            free_action(action);
        } else {
            actions->open.items[kept++] = *action;
        }
    }
    actions->open.count = kept;
    actions->ended.count = 0;
}

static cw_vec3 between(cw_vec3 from, cw_vec3 to, double share) {
    return cw_vec3_of(from.x + share * (to.x - from.x), from.y + share * (to.y - from.y),
                      from.z + share * (to.z - from.z));
}

size_t cw_open_actions_put_facts(cw_open_actions *actions, cw_writer *writer) {
    drop_ended(actions);
    actions->frame++;
    actions->moved.count = 0;
    cw_put_array(writer, "ids");
    for (size_t i = 0; i < actions->open.count; i++) {
        const cw_open_action *action = &actions->open.items[i];
        if (actions->frame <= action->arrives) {
            double share = (double)(actions->frame - action->starts) /
                           (double)(action->arrives - action->starts);
            CW_PUSH(actions->moved, between(action->from, action->to, share));
            cw_write_id(writer, action->agent);
        }
    }
    cw_write_end_array(writer);
    cw_put_object(writer, "columns");
    cw_put_vectors(writer, "position", actions->moved.items, actions->moved.count,
                   !actions->workload->plain);
    cw_write_end_object(writer);
    return actions->moved.count;
}

void cw_open_actions_put_reports(const cw_open_actions *actions, cw_writer *writer) {
    cw_put_array(writer, "reports");
    for (size_t i = 0; i < actions->open.count; i++) {
        const cw_open_action *action = &actions->open.items[i];
        if (action->ends == actions->frame) {
            cw_write_begin_object(writer);
            cw_write_key(writer, "agent");
            cw_write_id(writer, action->agent);
            cw_put_text(writer, "run", action->run);
            cw_put_text(writer, "result", "done");
            cw_write_end_object(writer);
        }
    }
    cw_write_end_array(writer);
}

static double number_in(const cJSON *params, const char *key) {
    const cJSON *member = cw_json_member(params, key);
    return cJSON_IsNumber(member) ? member->valuedouble : 0;
}

// The slack keeps a whole number of frames, such as 0.1 s at 30 Hz, from being rounded up.
static int64_t frames_of(const cw_open_actions *actions, double seconds) {
    return (int64_t)fmin(ceil(seconds * actions->workload->tick_rate - 1e-6), never);
}

// Only the main channel walks, and it stops `range` short of the target.
static bool plan_walk(const cw_open_actions *actions, const cJSON *event, cw_open_action *action) {
    const cJSON *params = cw_json_member(event, "params");
    double distance = number_in(params, CW_LOAD_DISTANCE);
    double way = distance - number_in(params, CW_LOAD_RANGE);
    if (way <= 0 || cw_json_member(event, "channel")) {
        return true;
    }
    cw_error error;
    cw_vec3 target = {0};
    if (!cw_json_get_vec3(params, CW_LOAD_FROM, &action->from, &error) ||
        !cw_json_get_vec3(event, "position", &target, &error)) {
        return false;
    }
    action->to = between(action->from, target, way / distance);
    action->arrives += frames_of(actions, way / fmax(number_in(params, CW_LOAD_SPEED), 0));
    return true;
}

bool cw_open_actions_start(cw_open_actions *actions, const cJSON *event) {
    const char *run = cJSON_GetStringValue(cw_json_member(event, "run"));
    cw_open_action action = {.starts = actions->frame, .arrives = actions->frame};
    cw_error error;
    if (!run || !cw_read_id(cw_json_member(event, "agent"), &action.agent, &error) ||
        !plan_walk(actions, event, &action)) {
        return false;
    }
    double duration = number_in(cw_json_member(event, "params"), CW_LOAD_DURATION);
    action.ends = action.arrives + frames_of(actions, duration < 0 ? INFINITY : duration);
    action.ends += action.ends == action.starts;
    action.key = key_of(run);
    action.run = cw_copy_text(run);
    action.agent.text = action.agent.text ? cw_copy_text(action.agent.text) : NULL;
    CW_PUSH(actions->open, action);
    return true;
}

bool cw_open_actions_end(cw_open_actions *actions, const cJSON *event) {
    const char *run = cJSON_GetStringValue(cw_json_member(event, "run"));
    if (run) {
        CW_PUSH(actions->ended, key_of(run));
    }
    return run != NULL;
}
