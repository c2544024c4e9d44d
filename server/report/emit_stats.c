#include "server/report/emit_stats.h"

#include "base/random.h"

#include <math.h>

static void add_value(cw_field_stats *field, double value) {
    field->min = field->count ? fmin(field->min, value) : value;
    field->max = field->count ? fmax(field->max, value) : value;
    double count = (double)++field->count;
    field->mean += value / count - field->mean / count; // neither term can overflow
    if (field->sample.count < CW_EXACT_VALUES) {
        CW_PUSH(field->sample, value);
        return;
    }
    uint64_t place = cw_mix(field->count) % field->count; // reservoir sampling
    if (place < CW_EXACT_VALUES) {
        field->sample.items[place] = value;
    }
}

static void add_event(cw_emit_stats *stats, const cw_event *event) {
    uint32_t index = cw_names_add(&stats->names, event->name);
    if (index == stats->events.count) {
        CW_PUSH(stats->events, (cw_emitted_event){0});
    }
    cw_emitted_event *emitted = &stats->events.items[index];
    emitted->count++;
    for (uint32_t number = 0; number < event->data.count; number++) {
        if (!(event->numeric_data >> number & 1)) {
            continue;
        }
        uint32_t field = cw_names_add(&emitted->names, event->data.items[number].name);
        if (field == emitted->fields.count) {
            CW_PUSH(emitted->fields, (cw_field_stats){0});
        }
        add_value(&emitted->fields.items[field], event->data.items[number].value.number);
    }
}

void cw_emit_stats_add(cw_emit_stats *stats, const cw_world *world) {
    size_t count = 0;
    const cw_event *const *events = cw_world_events(world, &count);
    for (size_t index = 0; index < count; index++) {
        if (events[index]->kind == CW_EVENT_EMIT) {
            add_event(stats, events[index]);
        }
    }
}

static int compare_values(const void *left, const void *right) {
    double one = *(const double *)left;
    double other = *(const double *)right;
    return (one > other) - (one < other);
}

void cw_emit_stats_sort(cw_emit_stats *stats) {
    for (size_t index = 0; index < stats->events.count; index++) {
        const cw_emitted_event *emitted = &stats->events.items[index];
        for (size_t number = 0; number < emitted->fields.count; number++) {
            const cw_field_stats *field = &emitted->fields.items[number];
            qsort(field->sample.items, field->sample.count, sizeof(double), compare_values);
        }
    }
}

double cw_field_percentile(const cw_field_stats *field, size_t percent) {
    return field->sample.items[(field->sample.count * percent + 99) / 100 - 1];
}

void cw_emit_stats_free(cw_emit_stats *stats) {
    for (size_t index = 0; index < stats->events.count; index++) {
        cw_emitted_event *emitted = &stats->events.items[index];
        for (size_t number = 0; number < emitted->fields.count; number++) {
            CW_FREE_VECTOR(emitted->fields.items[number].sample);
        }
        CW_FREE_VECTOR(emitted->fields);
        cw_names_free(&emitted->names);
    }
    CW_FREE_VECTOR(stats->events);
    cw_names_free(&stats->names);
}
