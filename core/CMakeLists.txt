set(layer_root ${CMAKE_CURRENT_SOURCE_DIR})
add_layer(base m)
add_layer(expr cw_base)
add_layer(brain cw_expr)
add_layer(machine cw_brain)
add_layer(utility cw_brain)
add_layer(space cw_base)

add_layer(planner/api cw_brain)
add_layer(planner/model cw_planner_api)
add_layer(planner/compile cw_planner_model)
add_layer(planner/input cw_planner_compile)
add_layer(planner/heuristic cw_planner_input)
add_layer(planner/search cw_planner_heuristic)

# What the layers above get of the planner: all of its code, and the headers of planner/api alone.
add_library(cw_planner INTERFACE)
target_link_libraries(cw_planner INTERFACE cw_planner_api $<LINK_ONLY:cw_planner_search>)

add_layer(world/api cw_machine cw_planner cw_utility cw_space)
add_layer(world/store cw_world_api cw_world_inspect)
add_layer(world/eval cw_world_store)
add_layer(world/pass cw_world_eval)
add_layer(world/motion cw_world_pass)
add_layer(world/tasks cw_world_motion)
add_layer(world/tick cw_world_tasks)
add_layer(world/brains cw_world_tick)
add_layer(world/requests cw_world_brains)
add_layer(world/save cw_world_requests)
add_layer(world/inspect cw_world_save)

# What the layers above get of a world: all of its code, and the headers of world/api alone.
add_library(cw_world INTERFACE)
target_link_libraries(cw_world INTERFACE cw_world_api $<LINK_ONLY:cw_world_inspect>)
