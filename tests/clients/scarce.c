// Plays one short game again and again, and fails a later allocation of the C client each time.
// Every game has to finish two actions all the same. Prints the number of games.
#include <clockwork.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int countdown;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names.
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);

void *__wrap_malloc(size_t size) {
    return --countdown ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return --countdown ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *old, size_t size) {
    return --countdown ? __real_realloc(old, size) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier)

static void list_agents(void *context, clockwork_roster *roster) {
    (void)context;
    clockwork_roster_add(roster, "ada");
    clockwork_roster_add(roster, "absent");
}

static void play(clockwork_client *client) {
    for (int frame = 0, starts = 0; starts < 3; frame++) {
        if (frame == 100) {
            fputs("an action was lost\n", stderr);
            exit(1);
        }
        if (!clockwork_attached(client)) {
            clockwork_attach(client, NULL, list_agents, NULL, NULL, CLOCKWORK_WAIT, NULL);
        }
        clockwork_set_number(client, "ada", "health", 99);
        clockwork_set_vec3(client, "ada", "position", 1, 2, 3);
        clockwork_tag(client, "ada", "busy", true);
        clockwork_send(client, "world.get", NULL, NULL, NULL, NULL);
        clockwork_events events;
        clockwork_frame(client, 1, CLOCKWORK_WAIT, &events, NULL);
        for (size_t index = 0; index < events.count; index++) {
            const clockwork_event *event = &events.items[index];
            if (strcmp(event->type, "action.start") == 0 && ++starts < 3 &&
                !clockwork_report(client, event->agent, event->run, CLOCKWORK_DONE, "{}")) {
                clockwork_report(client, event->agent, event->run, CLOCKWORK_DONE, "{}");
            }
        }
    }
}

int main(int count, char **arguments) {
    int games = 0;
    while (count == 2 && countdown <= 0) {
        countdown = ++games;
        clockwork_client *client = clockwork_create(arguments[1], NULL, 120, NULL);
        client = client ? client : clockwork_create(arguments[1], NULL, 120, NULL);
        play(client);
        clockwork_destroy(client);
    }
    printf("%d\n", games);
    return 0;
}
