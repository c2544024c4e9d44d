# libFuzzer targets: each source becomes fuzz_NAME, and the target `fuzzers` builds them all.
# Configure with clang and -DCLOCKWORK_SANITIZE=address,undefined,fuzzer-no-link.
add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(fuzz_${name} ${source})
    target_link_libraries(fuzz_${name} PRIVATE cw_server)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
endforeach()
