#include "wire/histogram.h"

const uint64_t cw_histogram_bounds[CW_HISTOGRAM_BANDS] = {
    10000,     25000,     50000,     100000,     250000,     500000,     1000000,
    2500000,   5000000,   10000000,  16700000,   25000000,   33300000,   50000000,
    100000000, 250000000, 500000000, 1000000000, 2500000000, 10000000000};

// Values below 32 have a bucket each; above, a bucket is a shift and the five leading bits.
static size_t bucket_of(uint64_t value) {
    int shift = 59 - __builtin_clzll(value | 16);
    size_t bucket = (size_t)shift * 16 + (value >> shift);
    return bucket < CW_HISTOGRAM_BUCKETS ? bucket : CW_HISTOGRAM_BUCKETS - 1;
}

static uint64_t middle_of(size_t bucket) {
    size_t shift = bucket < 32 ? 0 : bucket / 16 - 1;
    return ((uint64_t)(bucket - shift * 16) << shift) + (UINT64_C(1) << shift) / 2;
}

void cw_histogram_add(cw_histogram *histogram, uint64_t nanoseconds) {
    histogram->count++;
    histogram->sum += nanoseconds;
    histogram->max = nanoseconds > histogram->max ? nanoseconds : histogram->max;
    histogram->buckets[bucket_of(nanoseconds)]++;
    for (size_t band = 0; band < CW_HISTOGRAM_BANDS; band++) {
        if (nanoseconds <= cw_histogram_bounds[band]) {
            histogram->bands[band]++;
            break;
        }
    }
}

uint64_t cw_histogram_percentile(const cw_histogram *histogram, double fraction) {
    uint64_t rank = (uint64_t)fmax(1, ceil(fraction * (double)histogram->count));
    uint64_t seen = 0;
    for (size_t bucket = 0; bucket < CW_HISTOGRAM_BUCKETS && rank < histogram->count; bucket++) {
        seen += histogram->buckets[bucket];
        if (seen >= rank) {
            return middle_of(bucket) < histogram->max ? middle_of(bucket) : histogram->max;
        }
    }
    return histogram->max;
}

void cw_put_histogram(cw_writer *writer, const char *key, const cw_histogram *histogram) {
    uint64_t mean = histogram->count ? histogram->sum / histogram->count : 0;
    cw_put_object(writer, key);
    cw_put_integer(writer, "count", (int64_t)histogram->count);
    cw_put_number(writer, "mean", (double)mean / 1e6);
    cw_put_number(writer, "p50", (double)cw_histogram_percentile(histogram, 0.5) / 1e6);
    cw_put_number(writer, "p99", (double)cw_histogram_percentile(histogram, 0.99) / 1e6);
    cw_put_number(writer, "max", (double)histogram->max / 1e6);
    cw_write_end_object(writer);
}
