#include "server/report/line_flows.h"

#include "server/os/log.h"
#include "server/page/page.h"

#include <inttypes.h>
#include <stdio.h>

cw_line_flows cw_line_flows_begin(const cw_world *world) {
    const cw_level *level = cw_world_level(world);
    if (!level || !level->line_count) {
        return (cw_line_flows){0};
    }
    cw_line_flows flows = {cw_allocate(level->line_count, sizeof *flows.lines), level->line_count};
    for (uint32_t index = 0; index < level->line_count; index++) {
        flows.lines[index] = (cw_line_flow){.line = &level->lines[index],
                                            .before = cw_world_crossings(world, index)};
    }
    return flows;
}

static uint64_t total_of(const cw_line_flow *flow) {
    return flow->counted.forwards + flow->counted.backwards;
}

void cw_line_flows_add(cw_line_flows *flows, const cw_world *world) {
    double now = (double)cw_world_tick(world) / cw_world_get_settings(world)->tick_rate;
    for (uint32_t index = 0; index < flows->count; index++) {
        cw_line_flow *flow = &flows->lines[index];
        uint64_t known = total_of(flow);
        cw_crossings all = cw_world_crossings(world, index);
        flow->counted = (cw_crossings){all.forwards - flow->before.forwards,
                                       all.backwards - flow->before.backwards};
        if (!known) {
            flow->first = now;
            flow->at_first = total_of(flow);
        }
        if (!known || total_of(flow) > known) {
            flow->last = now;
        }
    }
}

void cw_line_flows_free(cw_line_flows *flows) {
    free(flows->lines);
}

// As experiments give it: the crossings after the first, over the time from that to the last.
static double per_second(const cw_line_flow *flow) {
    double seconds = flow->last - flow->first;
    return seconds > 0 ? (double)(total_of(flow) - flow->at_first) / seconds : 0;
}

static double per_metre(const cw_line_flow *flow) {
    const cw_level_line *line = flow->line;
    double width = hypot(line->to.x - line->from.x, line->to.z - line->from.z);
    return width > 0 ? per_second(flow) / width : 0;
}

void cw_put_line_flows(cw_writer *json, const cw_line_flows *flows) {
    if (!flows->count) {
        return;
    }
    cw_put_object(json, "lines");
    for (const cw_line_flow *flow = flows->lines; flow < CW_END_OF(flows->lines, flows->count);
         flow++) {
        cw_put_object(json, flow->line->name);
        cw_put_integer(json, "crossings", (int64_t)total_of(flow));
        cw_put_integer(json, "forwards", (int64_t)flow->counted.forwards);
        cw_put_integer(json, "backwards", (int64_t)flow->counted.backwards);
        if (total_of(flow)) {
            cw_put_number(json, "first", flow->first);
            cw_put_number(json, "last", flow->last);
        }
        cw_put_number(json, "flow", per_second(flow));
        cw_put_number(json, "specific_flow", per_metre(flow));
        cw_write_end_object(json);
    }
    cw_write_end_object(json);
}

void cw_print_line_flows(const cw_line_flows *flows) {
    for (const cw_line_flow *flow = flows->lines; flow < CW_END_OF(flows->lines, flows->count);
         flow++) {
        cw_writer name = {0};
        cw_write_printable(&name, flow->line->name);
        printf("line      %s: %" PRIu64 " forwards, %" PRIu64 " backwards", cw_writer_text(&name),
               flow->counted.forwards, flow->counted.backwards);
        if (total_of(flow)) {
            printf(", from %.1f to %.1f s, flow %.2f/s, %.2f/m/s", flow->first, flow->last,
                   per_second(flow), per_metre(flow));
        }
        printf("\n");
        cw_writer_free(&name);
    }
}

void cw_page_line_flows(cw_writer *page, const cw_line_flows *flows) {
    static const char *const headings[] = {"Line",    "Forwards", "Backwards",         "First, s",
                                           "Last, s", "A second", "A metre and second"};
    enum { COLUMNS = CW_COUNT_OF(headings) };
    if (!flows->count) {
        return;
    }
    cw_arena arena = {0};
    const char **cells = CW_NEW(&arena, const char *, (flows->count + 1) * COLUMNS);
    memcpy(cells, headings, sizeof headings);
    for (size_t index = 0; index < flows->count; index++) {
        const cw_line_flow *flow = &flows->lines[index];
        const char **row = cells + (index + 1) * COLUMNS;
        row[0] = flow->line->name;
        row[1] = cw_figure(&arena, (double)flow->counted.forwards);
        row[2] = cw_figure(&arena, (double)flow->counted.backwards);
        row[3] = total_of(flow) ? cw_figure(&arena, flow->first) : "";
        row[4] = total_of(flow) ? cw_figure(&arena, flow->last) : "";
        row[5] = cw_figure(&arena, per_second(flow));
        row[6] = cw_figure(&arena, per_metre(flow));
    }
    cw_page_begin_section(page, "Flow across lines",
                          "A flow counts both ways, from the first crossing to the last.");
    cw_page_table(page, cells, flows->count + 1, COLUMNS, 1);
    cw_page_end_section(page);
    cw_arena_free(&arena);
}
