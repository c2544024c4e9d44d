// The public functions that queue a write for the next frame.
#include "client.h"
#include "json.h"

#include <stdlib.h>
#include <string.h>

bool clockwork_set_bool(clockwork_client *client, const char *agent, const char *fact, bool value) {
    return cwc_outbox_set(&client->game.outbox, agent, fact, value ? "true" : "false", false);
}

bool clockwork_set_number(clockwork_client *client, const char *agent, const char *fact,
                          double value) {
    char text[CWC_NUMBER_BYTES];
    return cwc_format_number(text, value, false) &&
           cwc_outbox_set(&client->game.outbox, agent, fact, text, false);
}

bool clockwork_set_float(clockwork_client *client, const char *agent, const char *fact,
                         float value) {
    char text[CWC_NUMBER_BYTES];
    return cwc_format_number(text, value, true) &&
           cwc_outbox_set(&client->game.outbox, agent, fact, text, false);
}

bool clockwork_set_vec3(clockwork_client *client, const char *agent, const char *fact, float x,
                        float y, float z) {
    char packed[CWC_VECTOR_BYTES];
    return cwc_pack_vector(packed, (float[]){x, y, z}) &&
           cwc_outbox_set(&client->game.outbox, agent, fact, packed, false);
}

bool clockwork_set_text(clockwork_client *client, const char *agent, const char *fact,
                        const char *value) {
    return cwc_outbox_set(&client->game.outbox, agent, fact, value ? value : "null", value != NULL);
}

// With CLOCKWORK_JSON_NULL, any kind will do.
static bool is_json(const char *text, clockwork_json_kind kind) {
    clockwork_json *json = cwc_is_utf8(text) ? cwc_parse(text, strlen(text)) : NULL;
    bool found = json && (kind == CLOCKWORK_JSON_NULL || clockwork_json_kind_of(json) == kind);
    free(json);
    return found;
}

static bool is_object_or_absent(const char *text) {
    return !text || is_json(text, CLOCKWORK_JSON_OBJECT);
}

static bool is_name(const char *text) {
    return text && cwc_is_utf8(text);
}

bool clockwork_set_json(clockwork_client *client, const char *agent, const char *fact,
                        const char *value) {
    return value && is_json(value, CLOCKWORK_JSON_NULL) &&
           cwc_outbox_set(&client->game.outbox, agent, fact, value, false);
}

bool clockwork_report(clockwork_client *client, const char *agent, const char *run,
                      clockwork_result result, const char *facts) {
    return agent && run && is_object_or_absent(facts) &&
           cwc_inbox_report(&client->game.inbox, agent, run,
                            result == CLOCKWORK_DONE ? "done" : "failed", facts ? facts : "{}",
                            &client->game.outbox.log);
}

// Frees the request's members.
static bool queue(clockwork_client *client, const char *method, const char *agent,
                  cwc_buffer *members) {
    bool queued =
        !members->failed && cwc_outbox_command(&client->game.outbox, method, agent, members->bytes);
    cwc_buffer_free(members);
    return queued;
}

bool clockwork_spawn(clockwork_client *client, const char *agent, const char *brain,
                     const char *facts) {
    if (!is_name(agent) || !is_name(brain) || !is_object_or_absent(facts)) {
        return false;
    }
    cwc_buffer members = {0};
    cwc_write(&members, "\"ids\":[\"%s\"],\"brain\":\"%s\",\"facts\":%s", agent, brain, facts);
    return queue(client, "agent.spawn", agent, &members);
}

bool clockwork_remove(clockwork_client *client, const char *agent) {
    if (!is_name(agent)) {
        return false;
    }
    cwc_buffer members = {0};
    cwc_write(&members, "\"ids\":[\"%s\"]", agent);
    return queue(client, "agent.remove", agent, &members);
}

bool clockwork_send_event(clockwork_client *client, const char *agent, const char *event,
                          const char *data) {
    if (!is_name(agent) || !is_name(event) || !is_object_or_absent(data)) {
        return false;
    }
    cwc_buffer members = {0};
    cwc_write(&members, "\"ids\":[\"%s\"],\"event\":\"%s\",\"data\":%s", agent, event, data);
    return queue(client, "agent.event", agent, &members);
}

bool clockwork_perceive(clockwork_client *client, const char *agent, const char *of,
                        const char *sense, const float *position, const char *facts) {
    if (!is_name(agent) || !is_name(of) || (sense && !is_name(sense)) ||
        !is_object_or_absent(facts)) {
        return false;
    }
    char axes[3][CWC_NUMBER_BYTES];
    for (int axis = 0; position && axis < 3; axis++) {
        if (!cwc_format_number(axes[axis], position[axis], true)) {
            return false;
        }
    }
    cwc_buffer members = {0};
    cwc_write(&members, "\"perceptions\":[{\"id\":\"%s\",\"of\":\"%s\",\"facts\":%s", agent, of,
              facts);
    if (sense) {
        cwc_write(&members, ",\"sense\":\"%s\"", sense);
    }
    if (position) {
        cwc_write(&members, ",\"position\":[%s,%s,%s]", axes[0], axes[1], axes[2]);
    }
    cwc_write(&members, "}]");
    return queue(client, "agent.perceive", agent, &members);
}

bool clockwork_tag(clockwork_client *client, const char *agent, const char *tag, bool held) {
    if (!is_name(agent) || !is_name(tag)) {
        return false;
    }
    cwc_buffer members = {0};
    cwc_write(&members, "\"agents\":[{\"id\":\"%s\",\"%s\":[\"%s\"]}]", agent,
              held ? "add_tags" : "remove_tags", tag);
    return queue(client, "agent.set", agent, &members);
}
