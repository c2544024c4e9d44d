// Kernels are the loops that are compiled once for each instruction set, and give the same bits in
// all. A module keeps a table of them for each set, and picks one by the CPU at run time.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// From the narrowest. Another set needs a row here, its two macros below, its packs in pack.h, and
// a file like maths_avx2.c beside each of those.
#define CW_INSTRUCTION_SETS(X, ...) X(baseline, __VA_ARGS__) X(avx2, __VA_ARGS__)

#define CW_TARGET_baseline
#define CW_CPU_HAS_baseline true
#ifdef __x86_64__
#define CW_TARGET_avx2 __attribute__((target("avx2")))
#define CW_CPU_HAS_avx2 __builtin_cpu_supports("avx2")
#else
#define CW_TARGET_avx2
#define CW_CPU_HAS_avx2 false
#endif

// A function that is compiled as part of each caller, and so for the caller's instruction set.
#define CW_KERNEL static inline __attribute__((always_inline))

// NOLINTBEGIN(bugprone-macro-parentheses): these make declarations, and lists bring their own
#define CW_COUNT_SET(set, count) count += CW_CPU_HAS_##set ? 1 : 0;

// The row of the widest set that the CPU has, or with `portable` of the baseline.
static inline size_t cw_instruction_set(bool portable) {
    size_t usable = 0;
    CW_INSTRUCTION_SETS(CW_COUNT_SET, usable)
    return portable ? 0 : usable - 1;
}

#define CW_DECLARE_TABLE(set, type) extern const type type##_##set;
#define CW_ADDRESS_OF(set, name) &name##_##set,

// For a struct `type` of function pointers, declares `type_SET` for each set, and defines
// `type_for(portable)`, which picks one.
#define CW_KERNEL_TABLES(type)                                                                     \
    CW_INSTRUCTION_SETS(CW_DECLARE_TABLE, type)                                                    \
    static inline const type *type##_for(bool portable) {                                          \
        static const type *const tables[] = {CW_INSTRUCTION_SETS(CW_ADDRESS_OF, type)};            \
        return tables[cw_instruction_set(portable)];                                               \
    }

#define CW_UNWRAP(...) __VA_ARGS__
#define CW_COMPILE_FOR(set, name, kernel, parameters, arguments)                                   \
    CW_TARGET_##set static void name##_##set parameters {                                          \
        kernel arguments;                                                                          \
    }

// For one plain loop that the compiler vectorises. Defines
// `static void name(bool portable, PARAMETERS)`:
//     CW_DISPATCH(scale, scale_kernel, (double *values, double by), (values, by))
#define CW_DISPATCH(name, kernel, parameters, arguments)                                           \
    CW_INSTRUCTION_SETS(CW_COMPILE_FOR, name, kernel, parameters, arguments)                       \
    static void name(bool portable, CW_UNWRAP parameters) {                                        \
        static void(*const table[]) parameters = {CW_INSTRUCTION_SETS(CW_ADDRESS_OF, name)};       \
        table[cw_instruction_set(portable)] arguments;                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
