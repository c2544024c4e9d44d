#include "methods/table.h"

#include "methods/handlers.h"
#include "session/session.h"

const cw_rpc_method *const cw_methods[] = {
    &cw_method_server_info,        &cw_method_server_stats,
    &cw_method_server_auth,        &cw_method_rpc_discover,
    &cw_method_brain_put,          &cw_method_brain_patch,
    &cw_method_brain_apply,        &cw_method_brain_get,
    &cw_method_brain_list,         &cw_method_brain_delete,
    &cw_method_brain_check,        &cw_method_level_put,
    &cw_method_level_get,          &cw_method_level_list,
    &cw_method_level_delete,       &cw_method_level_path,
    &cw_method_level_trace,        &cw_method_level_nearest,
    &cw_method_level_view,         &cw_method_plan_solve,
    &cw_method_world_create,       &cw_method_world_step,
    &cw_method_world_get,          &cw_method_world_view,
    &cw_method_world_set,          &cw_method_world_pause,
    &cw_method_world_resume,       &cw_method_world_list,
    &cw_method_world_delete,       &cw_method_world_attach,
    &cw_method_world_detach,       &cw_method_world_save,
    &cw_method_world_load,         &cw_method_world_rewind,
    &cw_method_agent_spawn,        &cw_method_agent_set,
    &cw_method_agent_get,          &cw_method_agent_list,
    &cw_method_agent_remove,       &cw_method_agent_export,
    &cw_method_agent_import,       &cw_method_agent_plan,
    &cw_method_agent_explain,      &cw_method_agent_history,
    &cw_method_agent_event,        &cw_method_agent_transition,
    &cw_method_agent_override,     &cw_method_agent_activate,
    &cw_method_agent_update_goals, &cw_method_agent_replan,
    &cw_method_agent_bias,         &cw_method_agent_perceive,
    &cw_method_agent_forget,       &cw_method_agent_set_brain,
    &cw_method_machine_set_list,   &cw_method_action_report,
    &cw_method_subscribe,          &cw_method_unsubscribe,
    &cw_method_fleet_nodes,        &cw_method_world_move,
    &cw_method_server_drain,       NULL,
};
