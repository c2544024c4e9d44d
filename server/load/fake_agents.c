#include "server/load/fake_agents.h"

#include "base/random.h"
#include "json/read.h"

enum { RUN_BYTES = 64 };

static const double square_metres_each = 25;
static const double failing_share = 0.02;

typedef struct {
    cw_vec3 position, destination;
    float velocity_x, velocity_z; // metres a frame
    float stride;
    float mood, mood_change; // danger rises and falls with it
    int64_t ends;            // the frame in which its action does; 0 without one
} character;

struct cw_cast {
    const cw_workload *workload;
    size_t count;
    character *characters;
    char (*runs)[RUN_BYTES];
    cw_writer ids;
    int64_t frame;
    uint64_t key, draws;
};

static double draw(cw_cast *cast, double low, double high) {
    return low + (high - low) * cw_random(cast->key, cast->draws++);
}

double cw_cast_extent(const cw_workload *workload) {
    return sqrt(square_metres_each * (double)workload->agents);
}

static cw_vec3 draw_place(cw_cast *cast) {
    double x = draw(cast, 0, cw_cast_extent(cast->workload));
    return cw_vec3_of(x, 0, draw(cast, 0, cw_cast_extent(cast->workload)));
}

cw_cast *cw_cast_create(const cw_workload *workload, size_t game) {
    cw_cast *cast = cw_allocate(1, sizeof *cast);
    cast->workload = workload;
    cast->count = (size_t)workload->agents;
    cast->characters = cw_allocate(cast->count, sizeof *cast->characters);
    cast->runs = cw_allocate(cast->count, sizeof *cast->runs);
    cast->key = cw_hash_combine(cw_mix((uint64_t)workload->seed), game);
    cw_put_array(&cast->ids, "ids");
    for (size_t id = 0; id < cast->count; id++) {
        character *one = &cast->characters[id];
        one->position = draw_place(cast);
        one->destination = draw_place(cast);
        one->stride = (float)(draw(cast, 1.5, 4) / workload->tick_rate);
        one->velocity_x = one->stride;
        one->mood = (float)draw(cast, 0, 2);
        one->mood_change = (float)(2 / draw(cast, 30, 90) / workload->tick_rate);
        cw_write_integer(&cast->ids, (int64_t)id);
    }
    cw_write_end_array(&cast->ids);
    return cast;
}

void cw_cast_destroy(cw_cast *cast) {
    if (cast) {
        free(cast->characters);
        free(cast->runs);
        cw_writer_free(&cast->ids);
        free(cast);
    }
}

void cw_cast_put_ids(const cw_cast *cast, cw_writer *writer) {
    cw_write_raw(writer, cast->ids.bytes, cast->ids.length);
}

// From 0 up to 1 and back, as `phase`, which is not negative, goes through each 2.
static float wave(float phase) {
    return 1 - fabsf(phase - 2 * (float)(int64_t)(phase / 2) - 1);
}

// Nobody stands still: one that arrives walks on and turns back, so every coordinate keeps
// changing.
static void walk(character *one) {
    float x = one->destination.x - one->position.x;
    float z = one->destination.z - one->position.z;
    float distance = sqrtf(x * x + z * z);
    if (distance > 1) {
        one->velocity_x = x / distance * one->stride;
        one->velocity_z = z / distance * one->stride;
    }
    one->position.x += one->velocity_x;
    one->position.z += one->velocity_z;
    one->position.y = wave(fabsf(one->position.x / 31 + one->position.z / 47)); // rolling ground
}

void cw_cast_put_facts(cw_cast *cast, cw_writer *writer) {
    character *end = cast->characters + cast->count;
    cast->frame++;
    cw_cast_put_ids(cast, writer);
    cw_put_object(writer, "columns");
    cw_put_array(writer, "position");
    for (character *one = cast->characters; one < end; one++) {
        walk(one);
        cw_write_vec3(writer, one->position);
    }
    cw_write_end_array(writer);
    cw_put_array(writer, "danger");
    for (character *one = cast->characters; one < end; one++) {
        one->mood += one->mood_change - (one->mood >= 2 ? 2.0F : 0.0F);
        cw_write_float(writer, wave(one->mood));
    }
    cw_write_end_array(writer);
    cw_write_end_object(writer);
}

void cw_cast_put_reports(cw_cast *cast, cw_writer *writer) {
    cw_put_array(writer, "reports");
    for (size_t id = 0; id < cast->count; id++) {
        if (cast->characters[id].ends == cast->frame) {
            cw_write_begin_object(writer);
            cw_put_integer(writer, "agent", (int64_t)id);
            cw_put_text(writer, "run", cast->runs[id]);
            cw_put_text(writer, "result", draw(cast, 0, 1) < failing_share ? "failed" : "done");
            cw_write_end_object(writer);
        }
    }
    cw_write_end_array(writer);
}

// A first action is as if caught part-way, so that ends are spread evenly from the start.
static int64_t draw_frames(cw_cast *cast, bool first) {
    double seconds = cast->workload->action_seconds * draw(cast, 0.5, 1.5);
    int64_t frames = llround(seconds * (first ? draw(cast, 0, 1) : 1) * cast->workload->tick_rate);
    return frames ? frames : 1;
}

static bool start_action(cw_cast *cast, size_t id, const cJSON *event) {
    character *one = &cast->characters[id];
    const char *run = cJSON_GetStringValue(cw_json_member(event, "run"));
    cw_error error;
    if (!run || strlen(run) >= RUN_BYTES ||
        !cw_json_get_vec3(event, "position", &one->destination, &error)) {
        return false;
    }
    one->ends = cast->frame + draw_frames(cast, !cast->runs[id][0]);
    memcpy(cast->runs[id], run, strlen(run) + 1);
    return true;
}

static bool hear(cw_cast *cast, const cJSON *event, cw_event_counts *counts) {
    const char *type = cJSON_GetStringValue(cw_json_member(event, "type"));
    double id = cJSON_GetNumberValue(cw_json_member(event, "agent"));
    if (!type || !(id >= 0 && id < (double)cast->count)) {
        return false;
    }
    counts->events++;
    counts->plans += strcmp(type, "plan") == 0;
    if (strcmp(type, "action.end") == 0) {
        counts->actions_ended++;
        cast->characters[(size_t)id].ends = 0;
    } else if (strcmp(type, "action.start") == 0) {
        counts->actions_started++;
        return start_action(cast, (size_t)id, event);
    }
    return true;
}

bool cw_cast_hear(cw_cast *cast, const cJSON *events, cw_event_counts *counts) {
    bool understood = cJSON_IsArray(events);
    for (const cJSON *event = understood ? events->child : NULL; event; event = event->next) {
        understood &= hear(cast, event, counts);
    }
    return understood;
}
