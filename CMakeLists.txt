cmake_minimum_required(VERSION 3.18)
project(clockwork VERSION 0.1.0 LANGUAGES C)

option(CLOCKWORK_LTO "Optimise across source files when linking" OFF)
option(CLOCKWORK_JEMALLOC "Link the program with jemalloc (never in sanitizer builds)" ON)
option(CLOCKWORK_WERROR "Treat compiler warnings as errors" OFF)
set(CLOCKWORK_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# A fused multiply-add rounds differently, so runs would depend on the CPU.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno -fno-trapping-math)
# A switch over an enum names each value, so that a forgotten kind does not compile.
add_compile_options(-Werror=switch)
add_compile_definitions(_GNU_SOURCE CLOCKWORK_VERSION="${PROJECT_VERSION}")

add_link_options(LINKER:-z,relro,-z,now)

if(CLOCKWORK_WERROR)
    add_compile_options(-Werror)
endif()
if(CLOCKWORK_LTO)
    set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
    add_link_options(-ffp-contract=off $<$<C_COMPILER_ID:GNU>:-flto=auto>)
endif()
if(CLOCKWORK_SANITIZE)
    add_compile_options(-fsanitize=${CLOCKWORK_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer -g1 -O1 -UNDEBUG)
    add_compile_definitions(CLOCKWORK_ALWAYS_VALIDATE)
    add_link_options(-fsanitize=${CLOCKWORK_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(cjson REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(websockets REQUIRED IMPORTED_TARGET libwebsockets)
pkg_check_modules(criterion QUIET IMPORTED_TARGET criterion)

# The program's allocator. A sanitizer brings its own.
add_library(cw_allocator INTERFACE)
if(CLOCKWORK_JEMALLOC AND NOT CLOCKWORK_SANITIZE)
    pkg_check_modules(jemalloc REQUIRED jemalloc)
    # Link-time optimisation hides calls to malloc, so the linker would drop the library as unused.
    target_link_libraries(cw_allocator INTERFACE -Wl,--push-state,--no-as-needed
                          ${jemalloc_LINK_LIBRARIES} -Wl,--pop-state)
endif()

include(GNUInstallDirs)
include(cmake/embed.cmake)
include(cmake/layers.cmake)
add_subdirectory(core)
add_subdirectory(proto)
add_subdirectory(proto/clients/c)
add_subdirectory(server)
add_subdirectory(packaging)
add_subdirectory(bench EXCLUDE_FROM_ALL)
add_subdirectory(tests/clients EXCLUDE_FROM_ALL)
add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
if(criterion_FOUND)
    add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
