// A merge sort, since qsort may allocate and is not stable.
#include "world/eval/ranking.h"

static void merge(const cw_value *from, cw_value *to, size_t left, size_t middle, size_t end) {
    size_t right = middle;
    for (size_t at = left; at < end; at++) {
        bool from_left = right == end ||
                         (left < middle && from[2 * left + 1].number <= from[2 * right + 1].number);
        size_t taken = from_left ? left++ : right++;
        to[2 * at] = from[2 * taken];
        to[2 * at + 1] = from[2 * taken + 1];
    }
}

const cw_value *cw_sort_ranked(cw_value *pairs, size_t count) {
    cw_value *spare = count ? pairs + 2 * count : pairs;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t left = 0; left < count; left += 2 * width) {
            size_t middle = left + width < count ? left + width : count;
            merge(pairs, spare, left, middle, middle + width < count ? middle + width : count);
        }
        cw_value *merged = spare;
        spare = pairs;
        pairs = merged;
    }
    return pairs;
}
