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
add_library(race OBJECT race.c)
target_link_libraries(race PUBLIC cw_server)
find_library(DETOUR_LIBRARY Detour)
find_library(DETOUR_CROWD_LIBRARY DetourCrowd)
find_program(CXX_COMPILER c++)
if(DETOUR_LIBRARY AND CXX_COMPILER)
    enable_language(CXX)
endif()
foreach(program path_race crowd_race)
    add_library(${program}_main OBJECT ${program}.c)
    target_link_libraries(${program}_main PUBLIC cw_server)
    if(DETOUR_LIBRARY AND CXX_COMPILER)
        add_executable(${program} detour_peer.cpp)
        target_link_libraries(${program} PRIVATE ${program}_main race cw_allocator
                              ${DETOUR_CROWD_LIBRARY} ${DETOUR_LIBRARY})
        add_dependencies(benchmarks ${program})
    endif()
endforeach()
