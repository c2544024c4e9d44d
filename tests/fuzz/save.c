// Any bytes as a world's stream, which is what a save holds behind its checksum. A world that loads
// must tick, answer questions, and save to a stream that loads again.
#include "../support/busy_brain.h"
#include "base/random.h"
#include "fuzz.h"
#include "world/api/control.h"
#include "world/api/inspect.h"
#include "json/writer.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

// A stream names each brain by a digit in place of its source, so that mutations go to the state.
static const cw_brain *brain_at(size_t index) {
    static const char *const digits[] = {"0", "1"};
    static const cw_brain *brains[2];
    if (!brains[index]) {
        cw_error error;
        const char *text = index ? cw_built_in_brain_text("marker") : busy_brain;
        brains[index] = cw_brain_compile_text(text, NULL, &error);
        require(brains[index], error.message);
        ((cw_brain *)brains[index])->source = digits[index];
    }
    return brains[index];
}

static const cw_brain *compile(void *user, const char *source, cw_error *error) {
    (void)user;
    (void)error;
    return cw_brain_retain(brain_at(source[0] & 1));
}

static void collect(void *writer, const void *bytes, size_t size) {
    cw_write_bytes(writer, bytes, size);
}

static cw_world *load(const void *bytes, size_t size, cw_error *error) {
    return cw_world_load(bytes, size, (cw_brain_compiler){.compile = compile},
                         &(cw_world_options){0}, error);
}

static void steer(cw_world *world, cw_handle agent, unsigned seed) {
    cw_agent_bias(world, agent, 0, seed % 3, 0.5, seed % 2);
    cw_agent_override(world, agent, seed / 3 % CW_OVERRIDE_KINDS, 1, true);
    cw_agent_deliver(world, agent, CW_BUILT_IN_EVENTS, &(cw_value){0});
}

static void write_sample(cw_writer *stream, unsigned seed) {
    cw_world_settings settings = cw_world_default_settings();
    settings.seed = seed;
    settings.simulated = seed % 4 != 0;
    settings.tick_rate = 10;
    settings.plan_budget = seed % 3 ? 3000 : 100000;
    settings.history = 2;
    cw_world *world = cw_world_create(&settings, &(cw_world_options){0});
    cw_world_put_brain(world, brain_at(0));
    cw_world_put_brain(world, brain_at(1));
    cw_handle agents[5];
    for (size_t index = 0; index < CW_COUNT_OF(agents); index++) {
        const cw_id *id = index ? NULL : &(cw_id){.text = "ada"};
        const cw_brain *brain = brain_at(index == 4);
        cw_vec3 place = cw_place_in_box(world, brain, 0, (cw_vec3){0}, (cw_vec3){2, 0, 2});
        agents[index] = cw_agent_spawn(world, brain, id);
        cw_agent_set(world, agents[index], CW_POSITION, (cw_value){.vector = place});
    }
    for (unsigned tick = seed / 12 % 25; tick; tick--) {
        cw_world_step(world, NULL);
    }
    steer(world, agents[0], seed / 300);
    cw_agents_remove(world, &agents[1 + seed / 7 % 4], 1);
    cw_world_save(world, (cw_sink){stream, collect});
    cw_world_destroy(world);
}

// Sound streams are made here, so that no corpus on disk has to follow the format.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    if (size >= 16 && seed % 101 && seed % 2) {
        return LLVMFuzzerMutate(data, size, most);
    }
    if (size >= 16 && seed % 101) {
        // Most fields are small numbers, and a stream that keeps its length often still loads.
        uint64_t bits = cw_mix(seed);
        data[(bits >> 8) % size] = bits & 128 ? bits % 8 : bits % 128;
        return size;
    }
    cw_writer stream = {0};
    write_sample(&stream, seed);
    size = stream.length < most ? stream.length : most;
    memcpy(data, stream.bytes, size);
    cw_writer_free(&stream);
    return size;
}

static void question(cw_world *world) {
    cw_arena arena = {0};
    uint64_t cursor = 0;
    for (cw_handle agent = 0; (agent = cw_agents_next(world, &cursor));) {
        uint32_t count = 0;
        cw_event start;
        cw_agent_history(world, agent, &arena, &count);
        cw_agent_explain(world, agent, &arena);
        cw_agent_plan(world, agent, &arena);
        if (cw_agent_running(world, agent, CW_MAIN_CHANNEL, &arena, &start) && cursor % 3 == 0) {
            cw_agent_report(world, agent, start.action.run, CW_DONE);
        }
    }
    cw_arena_free(&arena);
}

static void exercise(cw_world *world) {
    for (int tick = 0; tick < 6; tick++) {
        if (tick % 4 == 0) {
            question(world);
        }
        if (tick == 3) {
            uint64_t cursor = 0;
            cw_handle first = cw_agents_next(world, &cursor);
            cw_agents_remove(world, &first, 1);
            if (cw_world_brain(world, "busy")) {
                cw_agent_spawn(world, brain_at(0), NULL);
            }
        }
        cw_world_step(world, NULL);
    }
}

static void check_round_trip(const cw_world *world) {
    cw_writer stream = {0};
    cw_error error = {0};
    cw_world_save(world, (cw_sink){&stream, collect});
    cw_world *copy = load(stream.bytes, stream.length, &error);
    require(copy, error.message);
    require(cw_world_hash(copy) == cw_world_hash(world), "a copy has the same hash");
    cw_world_destroy(copy);
    cw_writer_free(&stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cw_error error = {0};
    cw_world *world = load(data, size, &error);
    if (!world) {
        require(error.message[0], "a refusal has a cause");
        return 0;
    }
    // The daemon holds a save's settings to its limits before the world ticks.
    if (cw_world_get_settings(world)->max_chain <= 1000) {
        exercise(world);
        check_round_trip(world);
    }
    cw_world_destroy(world);
    return 0;
}
