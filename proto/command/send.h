// Sending an event to agents. Brains may declare different fields for one event, so a command is
// read once for each brain.
#pragma once

#include "command/command.h"

typedef struct {
    const cw_brain *brain;
    uint32_t event; // CW_NONE if the brain does not name it
    cw_value *fields;
} cw_send_command;

// Some brain of the world must name the event. An error's path is "event".
bool cw_send_check_event(const cw_world *world, const char *name, cw_error *error);
// Some brain must declare each member of `data`, which may be NULL. An error's path is "data.KEY".
bool cw_send_check_data(const cw_world *world, const char *name, const cJSON *data,
                        cw_error *error);

bool cw_send_read(cw_command_context context, const cw_brain *brain, const char *name,
                  const cJSON *data, cw_send_command *command, cw_error *error);
// For an agent of the command's brain. False if that brain does not name the event.
bool cw_send_apply(cw_world *world, cw_handle agent, const cw_send_command *command);
