cmake_minimum_required(VERSION 3.18)
project(clockwork VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A fused multiply-add rounds differently, so runs would depend on the CPU.
add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno)

include(cmake/layers.cmake)
add_subdirectory(core)
