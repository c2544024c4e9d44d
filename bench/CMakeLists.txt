# The programs that the benchmark driver runs beside clockwork.
add_executable(sentry_baseline sentry_baseline.c)
target_link_libraries(sentry_baseline PRIVATE m)
target_compile_options(sentry_baseline PRIVATE -O2)

add_executable(round_trips round_trips.c)

add_custom_target(benchmarks DEPENDS sentry_baseline round_trips)
