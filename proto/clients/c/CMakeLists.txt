# The C client, as the target Clockwork::client. This folder needs nothing from the rest.
cmake_minimum_required(VERSION 3.16)
project(clockwork_client VERSION 0.2.0 LANGUAGES C)

# A game that adds this folder does not want the client in its own installation.
if(CMAKE_PROJECT_NAME MATCHES "^clockwork(_client)?$")
    set(installed_by_default ON)
else()
    set(installed_by_default OFF)
endif()
option(CLOCKWORK_CLIENT_INSTALL "Install the C client" ${installed_by_default})
option(CLOCKWORK_CLIENT_TLS "Let the C client connect to tls:// addresses, with OpenSSL" OFF)

add_library(clockwork_client STATIC src/addresses.c src/buffer.c src/changes.c src/client.c
            src/columns.c src/game.c src/inbox.c src/json.c src/link.c src/outbox.c src/platform.c
            src/tls.c src/writes.c)
add_library(Clockwork::client ALIAS clockwork_client)
# It may go into a game's shared library, and be linked by another compiler.
set_target_properties(clockwork_client PROPERTIES
    OUTPUT_NAME clockwork-client EXPORT_NAME client C_STANDARD 99 C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF)
target_include_directories(clockwork_client PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set(system_libraries "")
if(WIN32)
    target_link_libraries(clockwork_client PRIVATE ws2_32)
    set(system_libraries " -lws2_32")
endif()
if(CLOCKWORK_CLIENT_TLS)
    find_package(OpenSSL 1.1.1 REQUIRED)
    target_compile_definitions(clockwork_client PRIVATE CLOCKWORK_CLIENT_TLS)
    # By their paths, so that the installed package need not look for OpenSSL again.
    target_include_directories(clockwork_client PRIVATE ${OPENSSL_INCLUDE_DIR})
    target_link_libraries(clockwork_client PRIVATE ${OPENSSL_LIBRARIES})
    string(PREPEND system_libraries " -lssl -lcrypto")
endif()

if(NOT CLOCKWORK_CLIENT_INSTALL)
    return()
endif()
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Clockwork)
install(TARGETS clockwork_client EXPORT Clockwork ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/clockwork.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT Clockwork NAMESPACE Clockwork:: FILE ClockworkConfig.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(ClockworkConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ClockworkConfigVersion.cmake DESTINATION ${package_folder})

# Paths start from the file's own folder, so that the installation can be moved.
file(RELATIVE_PATH path_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(clockwork-client.pc.in clockwork-client.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/clockwork-client.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
