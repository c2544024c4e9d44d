#include "base/names.h"

#include "base/random.h"

#include <string.h>

enum { LONGEST_COMPARED = 48, MOST_EDITS = 4 };

static uint32_t *bucket_of(const cw_names *names, const char *name) {
    size_t mask = names->bucket_count - 1;
    size_t at = cw_hash_text(name) & mask;
    while (names->buckets[at] && strcmp(names->items[names->buckets[at] - 1], name) != 0) {
        at = (at + 1) & mask;
    }
    return &names->buckets[at];
}

static void grow(cw_names *names) {
    free(names->buckets);
    names->bucket_count = names->bucket_count ? names->bucket_count * 2 : 16;
    names->buckets = cw_allocate(names->bucket_count, sizeof *names->buckets);
    for (size_t index = 0; index < names->count; index++) {
        *bucket_of(names, names->items[index]) = (uint32_t)index + 1;
    }
}

uint32_t cw_names_find(const cw_names *names, const char *name) {
    return names->count ? *bucket_of(names, name) - 1 : CW_NONE;
}

uint32_t cw_names_add(cw_names *names, const char *name) {
    if (names->count * 2 >= names->bucket_count) {
        grow(names);
    }
    uint32_t *bucket = bucket_of(names, name);
    if (!*bucket) {
        CW_PUSH(*names, cw_copy_text(name));
        *bucket = (uint32_t)names->count;
    }
    return *bucket - 1;
}

const char *cw_names_nearest(const cw_names *names, const char *name) {
    cw_nearest nearest = {.wanted = name};
    for (size_t index = 0; index < names->count; index++) {
        cw_nearest_offer(&nearest, names->items[index]);
    }
    return nearest.best;
}

void cw_names_free(cw_names *names) {
    for (size_t index = 0; index < names->count; index++) {
        free(names->items[index]);
    }
    free(names->items);
    free(names->buckets);
    *names = (cw_names){0};
}

static int folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static uint32_t least(uint32_t left, uint32_t right) {
    return left < right ? left : right;
}

// Edits between two names, ignoring case; swapping two neighbours counts as one.
static uint32_t edit_distance(const char *left, const char *right) {
    uint32_t rows = least((uint32_t)strlen(left), LONGEST_COMPARED);
    uint32_t columns = least((uint32_t)strlen(right), LONGEST_COMPARED);
    uint32_t edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (uint32_t row = 0; row <= rows; row++) {
        for (uint32_t column = 0; column <= columns; column++) {
            if (row == 0 || column == 0) {
                edits[row][column] = row + column;
                continue;
            }
            bool differs = folded(left[row - 1]) != folded(right[column - 1]);
            uint32_t best = least(edits[row - 1][column], edits[row][column - 1]) + 1;
            best = least(best, edits[row - 1][column - 1] + differs);
            if (row > 1 && column > 1 && folded(left[row - 1]) == folded(right[column - 2]) &&
                folded(left[row - 2]) == folded(right[column - 1])) {
                best = least(best, edits[row - 2][column - 2] + 1);
            }
            edits[row][column] = best;
        }
    }
    return edits[rows][columns];
}

// Whether a name with dots, such as agent.spawn, was given without its first part.
static bool is_last_part(const char *wanted, const char *candidate) {
    const char *dot = strrchr(candidate, '.');
    return dot && strcmp(dot + 1, wanted) == 0;
}

// The edits between them if the candidate is near enough to offer, and else CW_NONE. It is near if
// they change at most a third of the longer name, or one character, and not the whole of it.
static uint32_t near_distance(const char *wanted, const char *candidate) {
    size_t wanted_length = strlen(wanted);
    size_t length = strlen(candidate);
    size_t longer = wanted_length > length ? wanted_length : length;
    size_t gap = 2 * longer - wanted_length - length;
    size_t allowed = longer < 3 ? longer / 2 : least((uint32_t)(longer / 3), MOST_EDITS);
    if (is_last_part(wanted, candidate)) {
        return (uint32_t)gap;
    }
    if (gap > allowed) {
        return CW_NONE;
    }
    size_t shared = 0; // so that long names are compared where they differ
    while (wanted[shared] && wanted[shared] == candidate[shared]) {
        shared++;
    }
    uint32_t distance = edit_distance(wanted + shared, candidate + shared);
    return distance <= allowed ? distance : CW_NONE;
}

void cw_nearest_offer(cw_nearest *nearest, const char *candidate) {
    uint32_t distance = near_distance(nearest->wanted, candidate);
    if (distance != CW_NONE && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}
