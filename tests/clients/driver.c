// Lets conformance.py use the C client: a command is a line of JSON, and so is its answer.
#include "json.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static clockwork_client *client;
static clockwork_json *roster_command;
static clockwork_error error;

static void print_text(const char *text) {
    size_t size = clockwork_format(NULL, 0, "\"%s\"", text) + 1;
    char *quoted = malloc(size);
    clockwork_format(quoted, size, "\"%s\"", text);
    fputs(quoted, stdout);
    free(quoted);
}

static void print_number(double number) {
    char text[64];
    clockwork_format(text, sizeof text, "%g", number);
    fputs(text, stdout);
}

static void print_json(const clockwork_json *value) {
    clockwork_json_kind kind = clockwork_json_kind_of(value);
    if (kind == CLOCKWORK_JSON_TEXT) {
        print_text(clockwork_json_text(value));
    } else if (kind == CLOCKWORK_JSON_NUMBER) {
        print_number(clockwork_json_number(value));
    } else if (kind == CLOCKWORK_JSON_BOOL) {
        fputs(clockwork_json_bool(value) ? "true" : "false", stdout);
    } else if (kind == CLOCKWORK_JSON_NULL) {
        fputs("null", stdout);
    } else {
        putchar(kind == CLOCKWORK_JSON_ARRAY ? '[' : '{');
        for (const clockwork_json *item = clockwork_json_at(value, 0); item;) {
            if (kind == CLOCKWORK_JSON_OBJECT) {
                print_text(clockwork_json_key(item));
                putchar(':');
            }
            print_json(item);
            item = clockwork_json_next(item);
            fputs(item ? "," : "", stdout);
        }
        putchar(kind == CLOCKWORK_JSON_ARRAY ? ']' : '}');
    }
}

static void print_line(const char *key, const clockwork_json *value) {
    printf("{\"%s\":", key);
    print_json(value);
    puts("}");
}

static void print_error(const char *key, const clockwork_error *failure) {
    printf("{\"%s\":{\"code\":%d,\"message\":", key, failure->code);
    print_text(failure->message);
    printf(",\"path\":");
    print_text(failure->path);
    printf(",\"data\":");
    print_json(failure->data);
    puts("}}");
}

static void on_reply(void *context, const clockwork_json *result, const clockwork_error *failure) {
    (void)context;
    if (result) {
        print_line("heard", result);
    } else {
        print_error("heard", failure);
    }
}

static void on_notification(void *context, const char *method, const clockwork_json *params) {
    (void)context;
    print_line(strcmp(method, "tick") == 0 ? "heard" : "unexpected", params);
}

static void on_roster(void *context, clockwork_roster *roster) {
    const clockwork_json *ids = clockwork_json_get(*(clockwork_json **)context, "ids");
    for (const clockwork_json *id = clockwork_json_at(ids, 0); id; id = clockwork_json_next(id)) {
        clockwork_roster_add(roster, clockwork_json_text(id));
    }
}

static double number_of(const clockwork_json *value) {
    return strcmp(clockwork_json_text(value), "NaN") == 0 ? NAN : clockwork_json_number(value);
}

static const char *text_or_null(const clockwork_json *command, const char *key) {
    return *cwc_text_of(command, key) ? cwc_text_of(command, key) : NULL;
}

static clockwork_waiting waiting_of(const clockwork_json *command) {
    return clockwork_json_bool(clockwork_json_get(command, "wait")) ? CLOCKWORK_WAIT
                                                                    : CLOCKWORK_NO_WAIT;
}

static bool create(const clockwork_json *command) {
    clockwork_destroy(client);
    client = clockwork_create(cwc_text_of(command, "address"), text_or_null(command, "token"),
                              number_of(clockwork_json_get(command, "timeout")), &error);
    if (client) {
        clockwork_listen(client, on_notification, NULL);
    }
    const char *authorities = text_or_null(command, "tls_ca");
    bool verify = !clockwork_json_bool(clockwork_json_get(command, "tls_no_verify"));
    return client &&
           ((!authorities && verify) || clockwork_set_tls(client, authorities, verify, &error));
}

static bool attach(const clockwork_json *command) {
    const char *types[] = {text_or_null(command, "type"), NULL};
    return clockwork_attach(client, cwc_text_of(command, "world"),
                            roster_command ? on_roster : NULL, (void *)&roster_command,
                            types[0] ? types : NULL, waiting_of(command), &error);
}

static bool set(const clockwork_json *command) {
    const char *agent = cwc_text_of(command, "agent");
    const char *fact = cwc_text_of(command, "fact");
    const clockwork_json *value = clockwork_json_get(command, "value");
    if (clockwork_json_count(value)) {
        return clockwork_set_vec3(client, agent, fact, number_of(clockwork_json_at(value, 0)),
                                  number_of(clockwork_json_at(value, 1)),
                                  number_of(clockwork_json_at(value, 2)));
    }
    if (clockwork_json_kind_of(value) == CLOCKWORK_JSON_BOOL) {
        return clockwork_set_bool(client, agent, fact, clockwork_json_bool(value));
    }
    if (clockwork_json_kind_of(value) == CLOCKWORK_JSON_NUMBER || isnan(number_of(value))) {
        return clockwork_set_number(client, agent, fact, number_of(value));
    }
    return clockwork_set_text(client, agent, fact, text_or_null(command, "value"));
}

static bool queue_write(const clockwork_json *command) {
    const char *kind = cwc_text_of(command, "kind");
    const char *agent = cwc_text_of(command, "agent");
    const char *name = cwc_text_of(command, "name");
    const char *json = text_or_null(command, "json");
    if (strcmp(kind, "spawn") == 0) {
        return clockwork_spawn(client, agent, name, json);
    } else if (strcmp(kind, "remove") == 0) {
        return clockwork_remove(client, agent);
    } else if (strcmp(kind, "event") == 0) {
        return clockwork_send_event(client, agent, name, json);
    } else if (strcmp(kind, "perceive") == 0) {
        return clockwork_perceive(client, agent, cwc_text_of(command, "of"), name,
                                  (float[]){1, 2, 3.5F}, json);
    } else if (strcmp(kind, "float") == 0) {
        return clockwork_set_float(client, agent, name,
                                   (float)number_of(clockwork_json_get(command, "value")));
    } else if (strcmp(kind, "json") == 0) {
        return clockwork_set_json(client, agent, name, json);
    }
    return clockwork_tag(client, agent, name, strcmp(kind, "tag") == 0);
}

static void print_event(const clockwork_event *event) {
    const char *texts[] = {event->type, event->agent,  event->action,
                           event->run,  event->target, event->result};
    printf("{\"event\":[");
    print_json(event->json);
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++) {
        putchar(',');
        print_text(texts[index]);
    }
    printf(",%lld", event->tick);
    for (int axis = 0; axis < 3 && event->has_position; axis++) {
        putchar(',');
        print_number(event->position[axis]);
    }
    puts("]}");
}

static bool frame(const clockwork_json *command) {
    clockwork_events events;
    bool succeeded = clockwork_frame(client, (int)cwc_integer_of(command, "ticks"),
                                     waiting_of(command), &events, &error);
    for (size_t index = 0; index < events.count; index++) {
        print_event(&events.items[index]);
    }
    return succeeded;
}

static bool print_value(const clockwork_json *value) {
    if (value) {
        print_line("value", value);
    }
    return value != NULL;
}

static bool run(const char *verb, const clockwork_json *command) {
    const char *method = cwc_text_of(command, "method");
    const char *json = text_or_null(command, "json");
    if (strcmp(verb, "create") == 0) {
        return create(command);
    } else if (strcmp(verb, "call") == 0) {
        return print_value(clockwork_call(client, method, json, &error));
    } else if (strcmp(verb, "send") == 0) {
        return clockwork_send(client, method, json, on_reply, NULL, &error);
    } else if (strcmp(verb, "attach") == 0) {
        return attach(command);
    } else if (strcmp(verb, "set") == 0) {
        return set(command);
    } else if (strcmp(verb, "write") == 0) {
        return queue_write(command);
    } else if (strcmp(verb, "detach") == 0) {
        return clockwork_detach(client, &error);
    } else if (strcmp(verb, "report") == 0) {
        bool done = strcmp(cwc_text_of(command, "result"), "done") == 0;
        return clockwork_report(client, cwc_text_of(command, "agent"), cwc_text_of(command, "run"),
                                done ? CLOCKWORK_DONE : CLOCKWORK_FAILED, json);
    } else if (strcmp(verb, "frame") == 0) {
        return frame(command);
    } else if (strcmp(verb, "parse") == 0) {
        clockwork_json *value = json ? cwc_parse(json, strlen(json)) : NULL;
        bool valid = print_value(value);
        free(value);
        return valid;
    } else if (strcmp(verb, "poll") == 0) {
        clockwork_poll(client, 0.01);
    } else if (strcmp(verb, "failure") == 0 && clockwork_failure(client)) {
        print_error("value", clockwork_failure(client));
    } else if (strcmp(verb, "state") == 0) {
        printf("{\"value\":{\"attached\":%s,\"tick\":%lld,\"gaps\":%d}}\n",
               clockwork_attached(client) ? "true" : "false", clockwork_tick(client),
               clockwork_gaps(client));
    }
    return true;
}

int main(void) {
    if (!setlocale(LC_NUMERIC, "") || strcmp(localeconv()->decimal_point, ",") != 0) {
        fputs("the driver wants a locale with a decimal comma\n", stderr);
        return 2;
    }
    char *line = NULL;
    size_t capacity = 0;
    for (long length; (length = getline(&line, &capacity, stdin)) > 0; fflush(stdout)) {
        clockwork_json *command = cwc_parse(line, (size_t)length);
        cwc_fail(&error, 0, "refused by the client");
        if (run(cwc_text_of(command, "do"), command)) {
            puts("{\"end\":null}");
        } else {
            print_error("end", &error);
        }
        if (strcmp(cwc_text_of(command, "do"), "roster") == 0) {
            free(roster_command);
            roster_command = command;
        } else {
            free(command);
        }
    }
    clockwork_destroy(client);
    free(roster_command);
    free(line);
    return 0;
}
