#include "server/report/trajectories.h"

#include "world/api/agents.h"
#include "world/api/inspect.h"

#include <inttypes.h>

const char *const cw_trajectory_formats[] = {"csv", "pedpy", NULL};

void cw_trajectories_begin(const cw_trajectories *trajectories, const cw_world *world) {
    cw_writer *text = &trajectories->output->pending;
    switch (trajectories->format) {
    case CW_TRAJECTORIES_CSV:
        CW_WRITE_LITERAL(text, "tick,time,id,brain,action,x,y,z\n");
        break;
    case CW_TRAJECTORIES_PEDPY:
        cw_write_format(text, "# framerate: %.15g\n# id frame x/m y/m z/m\n",
                        cw_world_get_settings(world)->tick_rate /
                            (double)trajectories->sample_ticks);
        break;
    }
}

// A spreadsheet evaluates such a field, quoted or not. Those that begin with an apostrophe get one
// more too, so that a program can always remove the first.
static bool needs_apostrophe(const char *text) {
    char first = text[strspn(text, " \t\r\n")];
    return *text == '\'' || (first && strchr("=+-@", first));
}

static void write_field(cw_writer *rows, const char *text) {
    bool apostrophe = needs_apostrophe(text);
    size_t plain = strcspn(text, "\",;\t\r\n ");
    if (!text[plain]) {
        cw_write_bytes(rows, "'", apostrophe);
        cw_write_bytes(rows, text, plain);
        return;
    }
    cw_write_bytes(rows, "\"'", apostrophe ? 2 : 1);
    for (; *text; text++) {
        cw_write_bytes(rows, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    }
    CW_WRITE_LITERAL(rows, "\"");
}

// Numbers go through `scratch`, where the JSON writer puts the commas between them and none before.
static void write_agent(cw_writer *rows, const cw_world *world, cw_handle agent,
                        cw_writer *scratch) {
    cw_id id = cw_agent_id(world, agent);
    if (id.text) {
        write_field(rows, id.text);
    } else {
        scratch->length = 0;
        cw_write_integer(scratch, id.number);
        cw_write_bytes(rows, scratch->bytes, scratch->length);
    }
    const cw_brain *brain = cw_agent_brain(world, agent);
    uint32_t action = cw_agent_action(world, agent);
    CW_WRITE_LITERAL(rows, ",");
    write_field(rows, brain->name);
    CW_WRITE_LITERAL(rows, ",");
    write_field(rows, action == CW_NONE ? "" : brain->actions[action].name);
    CW_WRITE_LITERAL(rows, ",");
    cw_vec3 position = cw_agent_get(world, agent, CW_POSITION).vector;
    scratch->length = 0;
    cw_write_float(scratch, position.x);
    cw_write_float(scratch, position.y);
    cw_write_float(scratch, position.z);
    cw_write_bytes(rows, scratch->bytes, scratch->length);
    CW_WRITE_LITERAL(rows, "\n");
}

static void sample_csv(cw_output *output, const cw_world *world) {
    cw_writer moment = {0};
    cw_writer scratch = {0};
    int64_t tick = cw_world_tick(world);
    cw_write_integer(&moment, tick);
    cw_write_number(&moment, (double)tick / cw_world_get_settings(world)->tick_rate);
    CW_WRITE_LITERAL(&moment, ",");
    uint64_t cursor = 0;
    for (cw_handle agent; cw_output_flush(output) && (agent = cw_agents_next(world, &cursor));) {
        cw_write_bytes(&output->pending, moment.bytes, moment.length);
        write_agent(&output->pending, world, agent, &scratch);
    }
    cw_writer_free(&moment);
    cw_writer_free(&scratch);
}

// PedPy takes every row for a pedestrian, wants whole numbers for ids, and has z up.
static void sample_pedpy(cw_output *output, const cw_world *world, int64_t frame) {
    cw_writer number = {0};
    uint64_t serial = 0;
    for (cw_handle agent; cw_output_flush(output) && (agent = cw_agents_next(world, &serial));) {
        if (!cw_agent_brain(world, agent)->roots.count) {
            continue;
        }
        cw_vec3 position = cw_agent_get(world, agent, CW_POSITION).vector;
        const float coordinates[] = {position.x, position.z, position.y};
        cw_write_format(&output->pending, "%" PRIu64 "\t%" PRId64, serial, frame);
        for (size_t axis = 0; axis < CW_COUNT_OF(coordinates); axis++) {
            number.length = 0;
            cw_write_float(&number, coordinates[axis]);
            CW_WRITE_LITERAL(&output->pending, "\t");
            cw_write_bytes(&output->pending, number.bytes, number.length);
        }
        CW_WRITE_LITERAL(&output->pending, "\n");
    }
    cw_writer_free(&number);
}

void cw_trajectories_sample(const cw_trajectories *trajectories, const cw_world *world) {
    switch (trajectories->format) {
    case CW_TRAJECTORIES_CSV:
        sample_csv(trajectories->output, world);
        break;
    case CW_TRAJECTORIES_PEDPY:
        sample_pedpy(trajectories->output, world,
                     cw_world_tick(world) / trajectories->sample_ticks);
        break;
    }
}
