// The sub-commands. Each takes the arguments after its name, in a list that ends with NULL, and
// returns the exit status.
#pragma once

#include "server/config/config.h"
#include "server/os/log.h"
#include "server/os/thread_pool.h"

int cw_command_serve(char **arguments);
int cw_command_run(char **arguments);
int cw_command_test(char **arguments);
int cw_command_plan(char **arguments);
int cw_command_check(char **arguments);
int cw_command_graph(char **arguments);
int cw_command_level(char **arguments);
int cw_command_path(char **arguments);
int cw_command_call(char **arguments);
int cw_command_load(char **arguments);
int cw_command_replay(char **arguments);
int cw_command_init(char **arguments);
int cw_command_schema(char **arguments);

// What every command starts from.
typedef struct {
    cw_config config;
    const char *config_path;
    cw_sources sources;
    cw_texts operands;
} cw_invocation;

// Fills in the invocation: the defaults, then the file that `config_path` names, the environment
// and the flags. The usage's flags may point into it. If all is well it calls `perform`. Either way
// it prints what reports are left, frees the invocation and returns the exit status.
int cw_invoke(cw_invocation *invocation, const cw_cli_usage *usage, char **arguments,
              int (*perform)(cw_invocation *invocation, void *options), void *options);

// The flags that several commands share.
cw_cli_flag cw_config_flag(cw_invocation *invocation);
cw_cli_flag cw_workers_flag(cw_invocation *invocation);
cw_cli_flag cw_log_level_flag(cw_invocation *invocation);
cw_cli_flag cw_tls_ca_flag(const char **path);
cw_cli_flag cw_tls_no_verify_flag(bool *on);

// Prints the writer's bytes and a line feed, and frees it.
void cw_print_line(cw_writer *writer);
