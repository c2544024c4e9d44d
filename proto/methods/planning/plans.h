// An agent's plan, as agent.plan and agent.list give it.
#pragma once

#include "service/method.h"

extern const cw_rpc_param cw_agent_plan_fields[];

// Into the object that the result has open.
void cw_put_agent_plan(cw_call *call, cw_handle agent);
