// Registers of floats. The headers of this folder are compiled once for each width of register
// (base/pack.h). Lanes never mix, so a body's result has the same bits at any width.
#pragma once

#include "base/pack.h"

enum { WIDTH = 2 * CW_PACK };

typedef float floats __attribute__((vector_size(4 * WIDTH), aligned(16)));
typedef int32_t ints __attribute__((vector_size(4 * WIDTH), aligned(16)));
// For arrays. GCC would split a memcpy in two, and then stall on reading the halves as one.
typedef float unaligned_floats __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef int32_t unaligned_ints __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef ints mask; // -1 where a condition holds, and otherwise 0

// A vector on the ground plane in each lane.
typedef struct {
    floats x, z;
} vectors;

#define STAGE CW_PACK_TARGET static inline

CW_PACKED floats all(float value) {
    return value - (floats){0};
}

CW_PACKED floats load(const float *values) {
    return *(const unaligned_floats *)values;
}

CW_PACKED ints lane_numbers(void) {
#if CW_PACK == 4
    return (ints){0, 1, 2, 3, 4, 5, 6, 7};
#else
    return (ints){0, 1, 2, 3};
#endif
}

CW_PACKED uint32_t bits_of(mask set) {
#if CW_PACK == 4
    return (uint32_t)_mm256_movemask_ps((__m256)set);
#elif defined(__x86_64__)
    return (uint32_t)_mm_movemask_ps((__m128)set);
#else
    return (uint32_t)((set[0] & 1) | (set[1] & 2) | (set[2] & 4) | (set[3] & 8));
#endif
}

CW_PACKED bool any(mask set) {
    return bits_of(set) != 0;
}

// Zero outside the mask.
CW_PACKED floats only(mask set, floats values) {
    return (floats)(set & (ints)values);
}

CW_PACKED floats pick(mask set, floats yes, floats no) {
#if CW_PACK == 4
    return _mm256_blendv_ps(no, yes, (__m256)set);
#else
    return (floats)((set & (ints)yes) | (~set & (ints)no));
#endif
}

CW_PACKED ints pick_ints(mask set, ints yes, ints no) {
    return (set & yes) | (~set & no);
}

CW_PACKED floats lesser(floats left, floats right) {
#if CW_PACK == 4
    return _mm256_min_ps(left, right);
#elif defined(__x86_64__)
    return _mm_min_ps(left, right);
#else
    return pick(left < right, left, right);
#endif
}

CW_PACKED floats greater(floats left, floats right) {
#if CW_PACK == 4
    return _mm256_max_ps(left, right);
#elif defined(__x86_64__)
    return _mm_max_ps(left, right);
#else
    return pick(left > right, left, right);
#endif
}

CW_PACKED floats root(floats values) {
#if CW_PACK == 4
    return _mm256_sqrt_ps(values);
#elif defined(__x86_64__)
    return _mm_sqrt_ps(values);
#else
    return (floats){sqrtf(values[0]), sqrtf(values[1]), sqrtf(values[2]), sqrtf(values[3])};
#endif
}

CW_PACKED floats at_least(floats values, float low) {
    return greater(values, all(low));
}

CW_PACKED floats at_most(floats values, float high) {
    return lesser(values, all(high));
}

CW_PACKED floats clamp(floats values, float low, float high) {
    return at_most(at_least(values, low), high);
}

CW_PACKED floats magnitude(floats values) {
    return (floats)((ints)values & INT32_MAX);
}

// Reads four consecutive floats at each lane's address: the first of each go to `columns[0]`.
CW_PACKED void transpose(const float *const rows[WIDTH], size_t offset, floats columns[4]) {
#if CW_PACK == 4
    __m256 a = _mm256_loadu2_m128(rows[4] + offset, rows[0] + offset);
    __m256 b = _mm256_loadu2_m128(rows[5] + offset, rows[1] + offset);
    __m256 c = _mm256_loadu2_m128(rows[6] + offset, rows[2] + offset);
    __m256 d = _mm256_loadu2_m128(rows[7] + offset, rows[3] + offset);
    __m256 low[] = {_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)};
    __m256 high[] = {_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)};
    columns[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
    columns[1] = _mm256_shuffle_ps(low[0], low[1], 0xEE);
    columns[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
    columns[3] = _mm256_shuffle_ps(high[0], high[1], 0xEE);
#else
    floats a = load(rows[0] + offset);
    floats b = load(rows[1] + offset);
    floats c = load(rows[2] + offset);
    floats d = load(rows[3] + offset);
    columns[0] = (floats){a[0], b[0], c[0], d[0]};
    columns[1] = (floats){a[1], b[1], c[1], d[1]};
    columns[2] = (floats){a[2], b[2], c[2], d[2]};
    columns[3] = (floats){a[3], b[3], c[3], d[3]};
#endif
}

CW_PACKED floats dot(vectors left, vectors right) {
    return left.x * right.x + left.z * right.z;
}

// The sine of the turn from one unit vector to another.
CW_PACKED floats cross(vectors from, vectors to) {
    return from.x * to.z - from.z * to.x;
}

CW_PACKED vectors scaled(vectors vector, floats by) {
    return (vectors){vector.x * by, vector.z * by};
}

// `base` + `vector` * `by`
CW_PACKED vectors added(vectors base, vectors vector, floats by) {
    return (vectors){base.x + vector.x * by, base.z + vector.z * by};
}

CW_PACKED vectors turned(vectors vector, floats cosine, floats sine) {
    return (vectors){vector.x * cosine - vector.z * sine, vector.x * sine + vector.z * cosine};
}

// Turned by a right angle.
CW_PACKED vectors across(vectors vector) {
    return (vectors){-vector.z, vector.x};
}

// Zero stays zero.
CW_PACKED vectors unit(vectors vector) {
    return scaled(vector, 1 / at_least(root(dot(vector, vector)), 1e-15F));
}

CW_PACKED vectors pick_vectors(mask set, vectors yes, vectors no) {
    return (vectors){pick(set, yes.x, no.x), pick(set, yes.z, no.z)};
}
