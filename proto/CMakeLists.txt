find_library(CJSON_LIBRARY cjson REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

add_layer(json json cw_base ${CJSON_LIBRARY})
add_layer(reader reader cw_json cw_brain)
add_layer(rpc rpc cw_reader cw_world)
add_layer(methods methods cw_rpc ${XXHASH_LIBRARY} ${ZSTD_LIBRARY})
target_compile_definitions(cw_rpc PRIVATE CW_VERSION="${PROJECT_VERSION}")
