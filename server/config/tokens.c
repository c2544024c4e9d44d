#include "server/config/tokens.h"

#include "server/os/files.h"

enum { LARGEST_TOKEN_FILE = 16 << 20 };

const cw_rpc_param cw_token_keys[] = {
    {"name", CW_IS_TEXT, "Stands for it in the log. Several tokens may have one name.",
     .required = true},
    {"token", CW_IS_TEXT, "The secret.", .required = true},
    {"access", CW_IS_TEXT, "`game` may do everything in its worlds, but not change the library.",
     .required = true, .choices = cw_access_names},
    {"worlds", CW_IS_ARRAY, "Names, or prefixes such as `eu-*`; by default all.",
     .items = CW_IS_TEXT},
    {"description", CW_IS_TEXT, "A note for people.", .required = false},
    {0},
};

static bool read_worlds(const cJSON *list, cw_arena *arena, cw_token *token, cw_error *error) {
    if (!cJSON_IsArray(list)) {
        cw_fail(error, CW_INVALID, "expected a list of names or prefixes, such as [\"eu-*\"]");
        return cw_fail_within(error, "worlds");
    }
    const char **worlds = CW_NEW(arena, const char *, cw_json_count(list) + 1);
    token->worlds = worlds;
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, list) {
        const char *pattern = cJSON_GetStringValue(item);
        const char *star = pattern ? strchr(pattern, '*') : NULL;
        if (!pattern || !*pattern || (star && star[1])) {
            cw_fail(error, CW_INVALID, "expected a world's name, or a prefix that ends with '*'");
            return cw_fail_within(error, "worlds[%zu]", token->world_count);
        }
        worlds[token->world_count++] = pattern;
    }
    return true;
}

static bool read_text(const cJSON *json, const char *key, const char **text, cw_error *error) {
    *text = cJSON_GetStringValue(cw_json_member(json, key));
    if (*text && cw_secret_matches(*text, *text)) {
        return true;
    }
    cw_fail(error, CW_INVALID, "a token needs '%s', a string that is more than white space", key);
    return cw_fail_within(error, "%s", key);
}

static bool read_token(const cJSON *json, cw_arena *arena, cw_token *token, cw_error *error) {
    if (!cJSON_IsObject(json)) {
        return cw_fail(error, CW_INVALID, "expected an object with 'name', 'token' and 'access'");
    }
    const cJSON *worlds = cw_json_member(json, "worlds");
    uint32_t access = 0;
    bool valid =
        cw_check_declared_keys(json, cw_token_keys, error) &&
        read_text(json, "name", &token->name, error) &&
        read_text(json, "token", &token->secret, error) && cw_json_require(json, "access", error) &&
        (cw_json_as_choice(cw_json_member(json, "access"), cw_access_names, &access, error) ||
         cw_fail_within(error, "access")) &&
        (!worlds || read_worlds(worlds, arena, token, error));
    token->rights = (cw_rights)(CW_RIGHTS_READ + access);
    return valid;
}

static bool add_token(cw_token_list *tokens, cw_token token, cw_error *error) {
    for (size_t i = 0; i < tokens->count; i++) {
        if (cw_secret_matches(tokens->items[i].secret, token.secret)) {
            return cw_fail(error, CW_INVALID, "the token '%s' must differ from the token '%s'",
                           token.name, tokens->items[i].name);
        }
    }
    CW_PUSH(*tokens, token);
    return true;
}

bool cw_tokens_read(const cJSON *list, cw_arena *arena, cw_token_list *tokens, cw_error *error) {
    if (!cJSON_IsArray(list)) {
        return cw_fail(error, CW_INVALID, "expected a list of {name, token, access, worlds}");
    }
    size_t index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++) {
        cw_token token = {0};
        if (!read_token(item, arena, &token, error) || !add_token(tokens, token, error)) {
            return cw_fail_within(error, "[%zu]", index);
        }
    }
    return true;
}

bool cw_needs_token(const cw_config *config) {
    return config->tokens.full || config->tokens.read || config->tokens.has_list ||
           config->tokens.file;
}

static bool add_plain(cw_token_list *tokens, const char *secret, cw_rights rights,
                      cw_error *error) {
    if (secret && !cw_secret_matches(secret, secret)) {
        return cw_fail(error, CW_INVALID, "a token must be more than white space");
    }
    cw_token token = {cw_access_names[rights - CW_RIGHTS_READ], secret, .rights = rights};
    return !secret || add_token(tokens, token, error);
}

// The parser says what it found, which may be a token.
static bool fail_to_parse(cw_error *error) {
    char *found = strstr(error->message, ", found");
    if (found) {
        *found = '\0';
    }
    return false;
}

static bool read_list(const cw_writer *text, cw_arena *arena, cw_token_list *tokens,
                      cw_error *error) {
    const cJSON *json =
        cw_json_parse(arena, text->bytes, text->length, (cw_json_options){.file = true}, error);
    if (!json) {
        return fail_to_parse(error);
    }
    const cJSON *member = cw_json_count(json) == 1 ? cw_json_member(json, "tokens") : NULL;
    if (cw_tokens_read(member ? member : json, arena, tokens, error)) {
        return true;
    }
    if (member) {
        cw_fail_within(error, "tokens");
    }
    cw_json_locate(text->bytes, text->length, error);
    return false;
}

static bool read_file(const char *path, cw_arena *arena, cw_token_list *tokens, cw_error *error) {
    cw_writer text = {0};
    bool valid = (cw_read_file(path, LARGEST_TOKEN_FILE, &text, error) ||
                  cw_fail(error, CW_INVALID, "%s: %s", path, error->message)) &&
                 (read_list(&text, arena, tokens, error) ||
                  cw_fail(error, CW_INVALID, "%s:%d:%d: %s", path, (int)error->line,
                          (int)error->column, error->message));
    cw_writer_free(&text);
    return valid;
}

bool cw_tokens_load(const cw_config *config, cw_keyring *keyring, cw_error *error) {
    const cw_token_settings *settings = &config->tokens;
    cw_token_list tokens = {0};
    cw_arena arena = {0};
    bool valid = add_plain(&tokens, settings->full, CW_RIGHTS_FULL, error) &&
                 add_plain(&tokens, settings->read, CW_RIGHTS_READ, error);
    for (size_t i = 0; valid && i < settings->list.count; i++) {
        valid = add_token(&tokens, settings->list.items[i], error);
    }
    valid = valid && (!settings->file || read_file(settings->file, &arena, &tokens, error));
    if (valid) {
        cw_keyring_replace(keyring, &tokens);
    }
    CW_FREE_VECTOR(tokens);
    cw_arena_free(&arena);
    return valid;
}
