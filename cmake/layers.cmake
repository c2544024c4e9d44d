# add_layer(NAME FOLDER [DEPENDENCY...]) builds FOLDER as the library cw_NAME.
#
# A layer's include path holds one link, to its own folder, so "NAME/header.h" resolves only in
# the layer and in targets that depend on it: an include against the layering does not compile.
function(add_layer name folder)
    get_filename_component(folder ${folder} ABSOLUTE)
    set(include_root ${PROJECT_BINARY_DIR}/include/${name})
    file(MAKE_DIRECTORY ${include_root})
    file(CREATE_LINK ${folder} ${include_root}/${name} SYMBOLIC)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
    add_library(cw_${name} STATIC ${sources})
    set_target_properties(cw_${name} PROPERTIES LINKER_LANGUAGE C)
    target_include_directories(cw_${name} PUBLIC ${include_root})
    target_link_libraries(cw_${name} PUBLIC ${ARGN})
endfunction()
