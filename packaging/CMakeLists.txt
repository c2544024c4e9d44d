# What `cmake --install` puts in place, and the .deb that CPack makes of it. The C client installs
# itself.
set(data ${CMAKE_INSTALL_DATADIR}/clockwork)
set(not_sources PATTERN __pycache__ EXCLUDE PATTERN *.egg-info EXCLUDE PATTERN build EXCLUDE
    PATTERN .* EXCLUDE PATTERN *.exe EXCLUDE REGEX /game_server/game_server$ EXCLUDE)

install(TARGETS clockwork RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(FILES clockwork.bash RENAME clockwork
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES clockwork.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
# As in a clone, so that the same relative paths hold in both.
install(DIRECTORY ../config ../docker ../examples DESTINATION ${data} ${not_sources})
install(DIRECTORY ../proto/clients ../proto/schema DESTINATION ${data}/proto ${not_sources})
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The rest depends on the prefix, which `cmake --install --prefix` and CPack choose later.
configure_file(finish_install.cmake.in finish_install.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/finish_install.cmake)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Clockwork maintainers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "daemon that thinks for a game's characters")
set(CPACK_PACKAGE_DESCRIPTION
    "Clockwork ticks the state machines, planners and utility brains of up to
hundreds of thousands of agents, and speaks JSON-RPC over TCP. With no game
attached it is a crowd simulator.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# libwebsockets loads its libuv support at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libwebsockets-evlib-uv)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, graphviz, python3")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
