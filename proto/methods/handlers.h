// The methods of this layer, by the file that holds each with its handler. Only the table needs
// them.
#pragma once

#include "service/method.h"

// server/server_info.c
extern const cw_rpc_method cw_method_server_info, cw_method_server_stats, cw_method_server_auth;
// server/discover.c
extern const cw_rpc_method cw_method_rpc_discover;
// brains/brains.c, brains/check.c
extern const cw_rpc_method cw_method_brain_put, cw_method_brain_patch, cw_method_brain_apply,
    cw_method_brain_get, cw_method_brain_list, cw_method_brain_delete, cw_method_brain_check;
// levels/levels.c, levels/questions.c
extern const cw_rpc_method cw_method_level_put, cw_method_level_get, cw_method_level_list,
    cw_method_level_delete, cw_method_level_path, cw_method_level_trace, cw_method_level_nearest,
    cw_method_level_view;
// planning/plans.c
extern const cw_rpc_method cw_method_plan_solve, cw_method_agent_plan;
// worlds/worlds.c
extern const cw_rpc_method cw_method_world_create, cw_method_world_get, cw_method_world_set,
    cw_method_world_pause, cw_method_world_resume, cw_method_world_list, cw_method_world_delete;
// worlds/fleet.c
extern const cw_rpc_method cw_method_fleet_nodes, cw_method_world_move, cw_method_server_drain;
// worlds/attach.c
extern const cw_rpc_method cw_method_world_attach, cw_method_world_detach;
// worlds/subscribe.c
extern const cw_rpc_method cw_method_subscribe, cw_method_unsubscribe;
// worlds/rewind.c
extern const cw_rpc_method cw_method_world_rewind;
// worlds/saves.c
extern const cw_rpc_method cw_method_world_save, cw_method_world_load;
// agents/spawn.c
extern const cw_rpc_method cw_method_agent_spawn, cw_method_agent_remove, cw_method_agent_set_brain;
// agents/set.c
extern const cw_rpc_method cw_method_agent_set, cw_method_action_report;
// agents/export.c
extern const cw_rpc_method cw_method_agent_export, cw_method_agent_import;
// agents/get.c
extern const cw_rpc_method cw_method_agent_get, cw_method_agent_list;
// worlds/view.c
extern const cw_rpc_method cw_method_world_view;
// agents/explain.c, agents/history.c
extern const cw_rpc_method cw_method_agent_explain, cw_method_agent_history;
// agents/machines.c
extern const cw_rpc_method cw_method_agent_event, cw_method_agent_transition,
    cw_method_machine_set_list;
// agents/perceive.c
extern const cw_rpc_method cw_method_agent_perceive, cw_method_agent_forget;
// agents/control.c
extern const cw_rpc_method cw_method_agent_override, cw_method_agent_activate,
    cw_method_agent_update_goals, cw_method_agent_replan, cw_method_agent_bias;
