# The programs that the benchmark driver runs beside clockwork.
add_executable(sentry_baseline sentry_baseline.c)
target_link_libraries(sentry_baseline PRIVATE m)
target_compile_options(sentry_baseline PRIVATE -O2)

add_executable(trooper_baseline trooper_baseline.c)
target_link_libraries(trooper_baseline PRIVATE m)
target_compile_options(trooper_baseline PRIVATE -O2)

add_executable(round_trips round_trips.c)

add_custom_target(benchmarks DEPENDS sentry_baseline trooper_baseline round_trips)

# Detour is the only C++ here, and only the benchmarks need it.
add_library(path_race_main OBJECT path_race.c)
target_link_libraries(path_race_main PUBLIC cw_server)
find_library(DETOUR_LIBRARY Detour)
find_program(CXX_COMPILER c++)
if(DETOUR_LIBRARY AND CXX_COMPILER)
    enable_language(CXX)
    add_executable(path_race detour_peer.cpp)
    target_link_libraries(path_race PRIVATE path_race_main cw_allocator ${DETOUR_LIBRARY})
    add_dependencies(benchmarks path_race)
endif()
