#include "server/load/fake_agents.h"

#include "base/random.h"
#include "server/load/columns.h"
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

struct cw_fake_agents {
    const cw_workload *workload;
    size_t count;
    character *characters;
    char (*runs)[RUN_BYTES];
    cw_vec3 *positions; // the two columns of a frame
    float *dangers;
    cw_writer ids;
    int64_t frame;
    uint64_t key, draws;
};

static double draw(cw_fake_agents *fakes, double low, double high) {
    return low + (high - low) * cw_random(fakes->key, fakes->draws++);
}

double cw_fake_agents_extent(const cw_workload *workload) {
    return sqrt(square_metres_each * (double)workload->agents);
}

static cw_vec3 draw_place(cw_fake_agents *fakes) {
    double x = draw(fakes, 0, cw_fake_agents_extent(fakes->workload));
    return cw_vec3_of(x, 0, draw(fakes, 0, cw_fake_agents_extent(fakes->workload)));
}

cw_fake_agents *cw_fake_agents_create(const cw_workload *workload, size_t game) {
    cw_fake_agents *fakes = cw_allocate(1, sizeof *fakes);
    fakes->workload = workload;
    fakes->count = (size_t)workload->agents;
    fakes->characters = cw_allocate(fakes->count, sizeof *fakes->characters);
    fakes->runs = cw_allocate(fakes->count, sizeof *fakes->runs);
    fakes->positions = cw_allocate(fakes->count, sizeof *fakes->positions);
    fakes->dangers = cw_allocate(fakes->count, sizeof *fakes->dangers);
    fakes->key = cw_hash_combine(cw_mix((uint64_t)workload->seed), game);
    cw_put_array(&fakes->ids, "ids");
    for (size_t id = 0; id < fakes->count; id++) {
        character *one = &fakes->characters[id];
        one->position = draw_place(fakes);
        one->destination = draw_place(fakes);
        one->stride = (float)(draw(fakes, 1.5, 4) / workload->tick_rate);
        one->velocity_x = one->stride;
        one->mood = (float)draw(fakes, 0, 2);
        one->mood_change = (float)(2 / draw(fakes, 30, 90) / workload->tick_rate);
        cw_write_integer(&fakes->ids, (int64_t)id);
    }
    cw_write_end_array(&fakes->ids);
    return fakes;
}

void cw_fake_agents_destroy(cw_fake_agents *fakes) {
    if (fakes) {
        free(fakes->characters);
        free(fakes->runs);
        free(fakes->positions);
        free(fakes->dangers);
        cw_writer_free(&fakes->ids);
        free(fakes);
    }
}

void cw_fake_agents_put_ids(const cw_fake_agents *fakes, cw_writer *writer) {
    cw_write_raw(writer, fakes->ids.bytes, fakes->ids.length);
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

size_t cw_fake_agents_put_facts(cw_fake_agents *fakes, cw_writer *writer) {
    bool packed = !fakes->workload->plain;
    for (size_t id = 0; id < fakes->count; id++) {
        character *one = &fakes->characters[id];
        walk(one);
        one->mood += one->mood_change - (one->mood >= 2 ? 2.0F : 0.0F);
        fakes->positions[id] = one->position;
        fakes->dangers[id] = wave(one->mood);
    }
    if (!packed || !fakes->frame) {
        cw_fake_agents_put_ids(fakes, writer);
    }
    if (packed) {
        cw_put_text(writer, "id_list", "all");
    }
    fakes->frame++;
    cw_put_object(writer, "columns");
    cw_put_vectors(writer, "position", fakes->positions, fakes->count, packed);
    cw_put_floats(writer, "danger", fakes->dangers, fakes->count, packed);
    cw_write_end_object(writer);
    return 2 * fakes->count;
}

void cw_fake_agents_put_reports(cw_fake_agents *fakes, cw_writer *writer) {
    cw_put_array(writer, "reports");
    for (size_t id = 0; id < fakes->count; id++) {
        if (fakes->characters[id].ends == fakes->frame) {
            cw_write_begin_object(writer);
            cw_put_integer(writer, "agent", (int64_t)id);
            cw_put_text(writer, "run", fakes->runs[id]);
            cw_put_text(writer, "result", draw(fakes, 0, 1) < failing_share ? "failed" : "done");
            cw_write_end_object(writer);
        }
    }
    cw_write_end_array(writer);
}

// A first action is as if caught part-way, so that ends are spread evenly from the start.
static int64_t draw_frames(cw_fake_agents *fakes, bool first) {
    double seconds = fakes->workload->action_seconds * draw(fakes, 0.5, 1.5);
    int64_t frames =
        llround(seconds * (first ? draw(fakes, 0, 1) : 1) * fakes->workload->tick_rate);
    return frames ? frames : 1;
}

// NULL unless the event is about one of them.
static character *subject_of(cw_fake_agents *fakes, const cJSON *event) {
    double id = cJSON_GetNumberValue(cw_json_member(event, "agent"));
    return id >= 0 && id < (double)fakes->count ? &fakes->characters[(size_t)id] : NULL;
}

bool cw_fake_agents_start(cw_fake_agents *fakes, const cJSON *event) {
    character *one = subject_of(fakes, event);
    const char *run = cJSON_GetStringValue(cw_json_member(event, "run"));
    cw_error error;
    if (!one || !run || strlen(run) >= RUN_BYTES ||
        !cw_json_get_vec3(event, "position", &one->destination, &error)) {
        return false;
    }
    char *kept = fakes->runs[one - fakes->characters];
    one->ends = fakes->frame + draw_frames(fakes, !kept[0]);
    memcpy(kept, run, strlen(run) + 1);
    return true;
}

bool cw_fake_agents_end(cw_fake_agents *fakes, const cJSON *event) {
    character *one = subject_of(fakes, event);
    if (one) {
        one->ends = 0;
    }
    return one != NULL;
}
