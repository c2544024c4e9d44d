// The form of agent.set that has `columns`, each a list or packed.
#pragma once

#include "command/changes.h"
#include "service/method.h"

bool cw_set_columns(cw_call *call, cw_command_context context, cw_error *error);
