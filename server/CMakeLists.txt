add_subdirectory(inspector)
file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/config
     ${PROJECT_SOURCE_DIR}/config/*/*.json ${PROJECT_SOURCE_DIR}/config/levels/*)
list(REMOVE_DUPLICATES examples)
add_embedded(cw_examples cw_example_files ${PROJECT_SOURCE_DIR}/config ${examples})

set(layer_root ${PROJECT_SOURCE_DIR})
add_layer(server/os cw_service Threads::Threads m)
add_layer(server/config cw_server_os cw_methods cw_examples PkgConfig::xxhash)
add_layer(server/storage cw_server_config PkgConfig::xxhash PkgConfig::zstd)
add_layer(server/sim cw_server_config PkgConfig::xxhash)
add_layer(server/net cw_server_sim PkgConfig::uv PkgConfig::ssl)
add_layer(server/http cw_server_net cw_inspector PkgConfig::websockets PkgConfig::xxhash)
add_layer(server/daemon cw_server_http cw_server_storage)
add_layer(server/page cw_server_config)
add_layer(server/report cw_server_page)
add_layer(server/experiment cw_server_report)
add_layer(server/testing cw_server_config)
add_layer(server/load cw_server_report cw_server_net)
add_library(cw_server INTERFACE)
target_link_libraries(cw_server INTERFACE cw_server_daemon cw_server_load cw_server_experiment
                      cw_server_testing)

add_executable(clockwork)
file(GLOB commands CONFIGURE_DEPENDS commands/*.c commands/*.h)
target_sources(clockwork PRIVATE ${commands})
target_link_libraries(clockwork PRIVATE cw_server cw_allocator)
# What `cmake --install` puts in place is built with the program.
add_dependencies(clockwork clockwork_client)
