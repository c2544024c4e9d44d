# add_layer(PATH [RECURSE] [DEPENDENCY...]) builds the folder PATH as a library, named like
# cw_world_store for world/store. PATH is what includes call the folder, and is relative to
# `layer_root`. With RECURSE, its subfolders are subjects within the layer, not layers of their own.
#
# A layer's include path holds one link, to its own folder, so "PATH/header.h" resolves only in the
# layer and in targets that depend on it: an include against the layering does not compile.
function(add_layer path)
    cmake_parse_arguments(layer RECURSE "" "" ${ARGN})
    string(REPLACE / _ name ${path})
    set(folder ${layer_root}/${path})
    set(include_root ${PROJECT_BINARY_DIR}/layers/${name})
    get_filename_component(link_parent ${include_root}/${path} DIRECTORY)
    file(MAKE_DIRECTORY ${link_parent})
    file(CREATE_LINK ${folder} ${include_root}/${path} SYMBOLIC)
    set(glob GLOB)
    if(layer_RECURSE)
        set(glob GLOB_RECURSE)
    endif()
    file(${glob} sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
    if(sources MATCHES "\\.c(;|$)")
        add_library(cw_${name} STATIC ${sources})
        set(scope PUBLIC)
    else()
        add_library(cw_${name} INTERFACE)
        set(scope INTERFACE)
    endif()
    target_include_directories(cw_${name} ${scope} ${include_root})
    target_link_libraries(cw_${name} ${scope} ${layer_UNPARSED_ARGUMENTS})
endfunction()
