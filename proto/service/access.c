#include "service/access.h"

#include <pthread.h>
#include <string.h>

const char *const cw_access_names[] = {"read", "game", "full", NULL};

typedef CW_VECTOR(cw_grant *) grant_list;

struct cw_keyring {
    pthread_mutex_t lock;
    grant_list grants;
};

// A token that comes from a file often has a line break after it, or a byte-order mark before it.
// Moves `*token` past those and past white space, and returns the length that is left.
static size_t trim(const char **token) {
    static const char mark[] = "\xEF\xBB\xBF";
    *token += strncmp(*token, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    *token += strspn(*token, " \t\r\n");
    size_t length = strlen(*token);
    while (length && strchr(" \t\r\n", (*token)[length - 1])) {
        length--;
    }
    return length;
}

bool cw_secret_matches(const char *secret, const char *guess) {
    size_t secret_length = trim(&secret);
    if (!secret_length) {
        return false;
    }
    size_t length = trim(&guess);
    volatile size_t difference = length ^ secret_length;
    for (size_t i = 0; i < length; i++) {
        difference |= (unsigned char)(guess[i] ^ secret[i % secret_length]);
    }
    return !difference;
}

static cw_grant *create_grant(const cw_token *token) {
    cw_grant *grant = cw_allocate(1, sizeof *grant);
    const char **worlds =
        token->worlds ? (const char **)cw_allocate(token->world_count, sizeof *worlds) : NULL;
    for (size_t i = 0; worlds && i < token->world_count; i++) {
        worlds[i] = cw_copy_text(token->worlds[i]);
    }
    grant->token = (cw_token){cw_copy_text(token->name), cw_copy_text(token->secret), token->rights,
                              worlds, token->world_count};
    atomic_init(&grant->references, 1);
    return grant;
}

cw_grant *cw_grant_retain(cw_grant *grant) {
    if (grant) {
        grant->references++;
    }
    return grant;
}

static void free_grant(cw_grant *grant) {
    for (size_t i = 0; i < grant->token.world_count; i++) {
        free((void *)grant->token.worlds[i]);
    }
    free((void *)grant->token.worlds);
    free((void *)grant->token.name);
    free((void *)grant->token.secret);
    free(grant);
}

void cw_grant_release(cw_grant *grant) {
    while (grant && !--grant->references) {
        cw_grant *successor = grant->successor;
        free_grant(grant);
        grant = successor;
    }
}

cw_grant *cw_grant_latest(cw_grant *grant) {
    while (grant && grant->successor) {
        grant = grant->successor;
    }
    return grant;
}

static bool matches(const char *pattern, const char *world) {
    size_t length = strcspn(pattern, "*");
    return (pattern[length] ? strncmp(pattern, world, length) : strcmp(pattern, world)) == 0;
}

bool cw_grant_allows_world(const cw_grant *grant, const char *world) {
    bool allowed = cw_grant_has_all_worlds(grant);
    for (size_t i = 0; !allowed && i < grant->token.world_count; i++) {
        allowed = matches(grant->token.worlds[i], world);
    }
    return allowed;
}

bool cw_grant_check_world(const cw_grant *grant, const char *world, cw_error *error) {
    return cw_grant_allows_world(grant, world) ||
           (error && cw_fail(error, CW_FORBIDDEN, "the token '%s' may not use the world '%s'",
                             grant->token.name, world));
}

cw_keyring *cw_keyring_create(void) {
    cw_keyring *keyring = cw_allocate(1, sizeof *keyring);
    pthread_mutex_init(&keyring->lock, NULL);
    return keyring;
}

static void release_all(grant_list *grants) {
    for (size_t i = 0; i < grants->count; i++) {
        cw_grant_release(grants->items[i]);
    }
    CW_FREE_VECTOR(*grants);
}

void cw_keyring_destroy(cw_keyring *keyring) {
    if (keyring) {
        release_all(&keyring->grants);
        pthread_mutex_destroy(&keyring->lock);
        free(keyring);
    }
}

// A name has no `*`, so only a prefix can match a prefix.
static bool covers(const cw_grant *grant, const cw_grant *old) {
    bool covered = grant->token.rights >= old->token.rights &&
                   (cw_grant_has_all_worlds(grant) || !cw_grant_has_all_worlds(old));
    for (size_t i = 0; covered && i < old->token.world_count; i++) {
        covered = cw_grant_allows_world(grant, old->token.worlds[i]);
    }
    return covered;
}

// Every grant is compared, so that the time does not tell which one matched.
static cw_grant *find(const grant_list *grants, const char *secret) {
    cw_grant *found = NULL;
    for (size_t i = 0; i < grants->count; i++) {
        found =
            cw_secret_matches(grants->items[i]->token.secret, secret) ? grants->items[i] : found;
    }
    return found;
}

void cw_keyring_replace(cw_keyring *keyring, const cw_token_list *tokens) {
    grant_list grants = {0};
    for (size_t i = 0; i < tokens->count; i++) {
        CW_PUSH(grants, create_grant(&tokens->items[i]));
    }
    pthread_mutex_lock(&keyring->lock);
    grant_list replaced = keyring->grants;
    keyring->grants = grants;
    for (size_t i = 0; i < replaced.count; i++) {
        cw_grant *old = replaced.items[i];
        cw_grant *grant = find(&grants, old->token.secret);
        if (grant && covers(grant, old)) {
            old->successor = cw_grant_retain(grant);
        } else {
            old->revoked = true;
        }
    }
    pthread_mutex_unlock(&keyring->lock);
    release_all(&replaced);
}

cw_grant *cw_keyring_find(cw_keyring *keyring, const char *secret) {
    pthread_mutex_lock(&keyring->lock);
    cw_grant *found = cw_grant_retain(find(&keyring->grants, secret));
    pthread_mutex_unlock(&keyring->lock);
    return found;
}
