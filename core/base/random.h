// Hash mixing and random streams. A draw is a pure function of a stream's key and its number, so
// no generator is shared and the order in which agents think cannot matter.
#pragma once

#include <stdint.h>

// The SplitMix64 finaliser.
static inline uint64_t cw_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static inline uint64_t cw_hash_combine(uint64_t hash, uint64_t value) {
    return cw_mix(hash + (value + 1) * 0x9E3779B97F4A7C15U);
}

static inline uint64_t cw_hash_text(const char *text) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (; *text; text++) {
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
    }
    return cw_mix(hash);
}

// The stream's draw of that number, in [0, 1).
static inline double cw_random(uint64_t key, uint64_t draw) {
    return (double)(int64_t)(cw_hash_combine(key, draw) >> 11) * 0x1p-53;
}
