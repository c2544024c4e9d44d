# Each of core/NAME, proto/NAME and server becomes the program test_NAME, with the folders beneath it.
# The target unit_tests builds them all.
add_compile_options(-O1 -UNDEBUG)
add_compile_definitions(CLOCKWORK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# Criterion comes first, so that its main() is the one linked. Tests may see inside a world.
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(cw_test_support STATIC ${support})
target_link_libraries(cw_test_support PUBLIC PkgConfig::criterion cw_server cw_world_inspect cw_planner_search)

add_custom_target(unit_tests)
file(GLOB folders CONFIGURE_DEPENDS core/* proto/* server)
foreach(folder ${folders})
    get_filename_component(name ${folder} NAME)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE PkgConfig::criterion cw_test_support)
    add_dependencies(unit_tests test_${name})
endforeach()
