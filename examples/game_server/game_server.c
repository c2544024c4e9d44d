// A game server that owns its NPCs' positions and health, and lets Clockwork decide.
//
//     clockwork serve arena.json --data arena-data
//     cc game_server.c $(pkg-config --cflags --libs clockwork-client) -lm -o game_server
//     ./game_server [HOST:PORT]
#include <clockwork.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <poll.h>
#define Sleep(milliseconds) poll(NULL, 0, milliseconds)
#endif

enum { FRAME_MILLISECONDS = 33, SWING_FRAMES = 8, DAMAGE = 25, NPC_COUNT = 3 };
static const float stride = 0.4F, reach = 1;

typedef struct npc {
    const char *name;
    float position[3];
    int health;
    char run[128]; // of the action that it is carrying out, or ""
    struct npc *rival;
    float goal[3]; // if it has no rival
    int frames_in_reach;
} npc;

static npc npcs[NPC_COUNT] = {{.name = "ada", .position = {-4, 0, 3}, .health = 100},
                              {.name = "bo", .position = {4, 0, 3}, .health = 100},
                              {.name = "zo\xC3\xAB", .position = {0, 0, 8}, .health = 100}};

static npc *find(const char *name) {
    for (npc *each = npcs; each < npcs + NPC_COUNT; each++) {
        if (strcmp(each->name, name) == 0) {
            return each;
        }
    }
    return NULL;
}

static void list_npcs(void *context, clockwork_roster *roster) {
    (void)context;
    for (npc *each = npcs; each < npcs + NPC_COUNT; each++) {
        clockwork_roster_add(roster, each->name);
    }
}

// Takes one stride, unless the goal is in reach.
static bool walk(float at[3], const float goal[3]) {
    float distance = hypotf(goal[0] - at[0], goal[2] - at[2]);
    for (int axis = 0; axis < 3 && distance > reach; axis++) {
        at[axis] += (goal[axis] - at[axis]) * stride / distance;
    }
    return distance <= reach;
}

static void perform(clockwork_client *client, npc *self) {
    self->frames_in_reach += walk(self->position, self->rival ? self->rival->position : self->goal);
    if (self->frames_in_reach < SWING_FRAMES) {
        return;
    }
    if (self->rival) {
        self->rival->health = self->rival->health > DAMAGE ? self->rival->health - DAMAGE : 0;
    } else {
        self->health = 100;
    }
    clockwork_report(client, self->name, self->run, CLOCKWORK_DONE, NULL);
    self->run[0] = '\0';
}

static void spawn(clockwork_client *client, npc *self) {
    char facts[256];
    clockwork_format(facts, sizeof facts, "{\"position\": [%g, %g, %g], \"health\": %d}",
                     self->position[0], self->position[1], self->position[2], self->health);
    clockwork_spawn(client, self->name, "duellist", facts);
}

static void handle(clockwork_client *client, const clockwork_event *event) {
    npc *self = find(event->agent);
    if (self && strcmp(event->type, "agent.missing") == 0) {
        spawn(client, self);
    } else if (self && strcmp(event->type, "action.start") == 0) {
        snprintf(self->run, sizeof self->run, "%s", event->run);
        self->rival = find(event->target);
        memcpy(self->goal, event->position, sizeof self->goal);
        self->frames_in_reach = 0;
        printf("%s starts %s %s health %d\n", self->name, event->action, event->run, self->health);
    } else if (self && strcmp(event->type, "action.end") == 0) {
        self->run[0] = '\0';
        printf("%s ends %s %s %s\n", self->name, event->action, event->run, event->result);
    }
}

static bool play_frame(clockwork_client *client, clockwork_error *error) {
    for (npc *each = npcs; each < npcs + NPC_COUNT; each++) {
        if (each->run[0]) {
            perform(client, each);
        }
    }
    for (npc *each = npcs; each < npcs + NPC_COUNT; each++) {
        const float *at = each->position;
        clockwork_set_vec3(client, each->name, "position", at[0], at[1], at[2]);
        clockwork_set_number(client, each->name, "health", each->health);
    }
    // While the daemon is away this gives no events, and the game goes on.
    clockwork_events events;
    bool going = clockwork_frame(client, 1, CLOCKWORK_NO_WAIT, &events, error);
    for (size_t index = 0; index < events.count; index++) {
        handle(client, &events.items[index]);
    }
    fflush(stdout);
    return going;
}

int main(int count, char **arguments) {
    clockwork_error error;
    clockwork_client *client = clockwork_create(count > 1 ? arguments[1] : NULL, NULL, 0, &error);
    if (client &&
        clockwork_attach(client, "arena", list_npcs, NULL, NULL, CLOCKWORK_WAIT, &error)) {
        while (play_frame(client, &error)) {
            Sleep(FRAME_MILLISECONDS);
        }
    }
    fprintf(stderr, "game_server: %s\n", error.message);
    clockwork_destroy(client);
    return 1;
}
