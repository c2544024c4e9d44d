#include "server/http/prometheus.h"

#include <inttypes.h>
#include <stdio.h>

cw_bands cw_bands_of(const cw_histogram *histogram) {
    cw_bands bands = {.count = histogram->count, .sum = histogram->sum};
    memcpy(bands.bands, histogram->bands, sizeof bands.bands);
    return bands;
}

cw_metric cw_metric_begin(cw_writer *text, const char *name, const char *type, const char *help) {
    cw_write_format(text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
    return (cw_metric){.text = text, .name = name};
}

static void write_text(cw_writer *text, const char *part) {
    cw_write_bytes(text, part, strlen(part));
}

static void write_label(cw_writer *text, const char *opening, const char *label,
                        const char *value) {
    write_text(text, opening);
    write_text(text, label);
    CW_WRITE_LITERAL(text, "=\"");
    while (*value) {
        size_t plain = strcspn(value, "\\\"\n");
        cw_write_bytes(text, value, plain);
        value += plain;
        if (*value) {
            const char escape[] = {'\\', (char)(*value == '\n' ? 'n' : *value)};
            cw_write_bytes(text, escape, sizeof escape);
            value++;
        }
    }
    CW_WRITE_LITERAL(text, "\"");
}

static void begin_sample(const cw_metric *metric, const char *suffix) {
    write_text(metric->text, metric->name);
    write_text(metric->text, suffix);
    if (metric->world) {
        write_label(metric->text, "{", "world", metric->world);
    }
    if (metric->label) {
        write_label(metric->text, metric->world ? "," : "{", metric->label, metric->value);
    }
    if (metric->second_label) {
        write_label(metric->text, ",", metric->second_label, metric->second_value);
    }
    write_text(metric->text, metric->world || metric->label ? "} " : " ");
}

static void write_count(const cw_metric *metric, const char *suffix, uint64_t count) {
    begin_sample(metric, suffix);
    cw_write_format(metric->text, "%" PRIu64 "\n", count);
}

static void write_seconds(const cw_metric *metric, const char *suffix, uint64_t nanoseconds) {
    begin_sample(metric, suffix);
    cw_write_format(metric->text, "%" PRIu64 ".%09" PRIu64 "\n", nanoseconds / 1000000000,
                    nanoseconds % 1000000000);
}

void cw_metric_count(const cw_metric *metric, uint64_t count) {
    write_count(metric, "", count);
}

void cw_metric_seconds(const cw_metric *metric, uint64_t nanoseconds) {
    write_seconds(metric, "", nanoseconds);
}

void cw_metric_histogram(const cw_metric *metric, const cw_bands *bands) {
    char bound[16];
    cw_metric bucket = *metric;
    bucket.label = "le";
    bucket.value = bound;
    uint64_t within = 0;
    for (size_t band = 0; band < CW_HISTOGRAM_BANDS; band++) {
        (void)snprintf(bound, sizeof bound, "%g", (double)cw_histogram_bounds[band] / 1e9);
        within += bands->bands[band];
        write_count(&bucket, "_bucket", within);
    }
    bucket.value = "+Inf";
    write_count(&bucket, "_bucket", bands->count);
    write_seconds(metric, "_sum", bands->sum);
    write_count(metric, "_count", bands->count);
}
