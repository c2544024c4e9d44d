option(CLOCKWORK_JEMALLOC "Link the program with jemalloc (never in sanitizer builds)" ON)

add_layer(server . cw_methods PkgConfig::uv PkgConfig::xxhash PkgConfig::zstd Threads::Threads m)

add_executable(clockwork)
file(GLOB commands CONFIGURE_DEPENDS commands/*.c commands/*.h)
target_sources(clockwork PRIVATE ${commands})
target_link_libraries(clockwork PRIVATE cw_server)
if(CLOCKWORK_JEMALLOC)
    target_link_libraries(clockwork PRIVATE cw_allocator)
endif()
