// The daemon's tokens: from the environment, the config and the token file. No error quotes one.
#pragma once

#include "server/config/config.h"
#include "service/method.h"

extern const cw_rpc_param cw_token_keys[];

// Appends a config's `tokens`, which borrow from the list and the arena.
bool cw_tokens_read(const cJSON *list, cw_arena *arena, cw_token_list *tokens, cw_error *error);
// Whether connections must give a token.
bool cw_needs_token(const cw_config *config);
// Reads the token file, and gives the keyring its tokens and the config's. A failure changes
// nothing.
bool cw_tokens_load(const cw_config *config, cw_keyring *keyring, cw_error *error);
