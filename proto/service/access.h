// Who may do what. A keyring holds a grant for each token, and a session has the grant of the token
// that it gave. Everything here is safe from any thread.
#pragma once

#include "base/error.h"
#include "base/memory.h"

#include <stdatomic.h>

// In the order of how much they allow. GAME changes its worlds, but not the library.
typedef enum { CW_RIGHTS_NONE, CW_RIGHTS_READ, CW_RIGHTS_GAME, CW_RIGHTS_FULL } cw_rights;
// From CW_RIGHTS_READ on; ends with NULL.
extern const char *const cw_access_names[];

// A token, as a config describes it.
typedef struct {
    const char *name, *secret;
    cw_rights rights;
    const char *const *worlds; // names, and prefixes that end with `*`; NULL for all
    size_t world_count;
} cw_token;

typedef CW_VECTOR(cw_token) cw_token_list;

// Whether they are the same but for white space and a byte-order mark, and not empty. Its time
// depends only on the guess.
bool cw_secret_matches(const char *secret, const char *guess);

// Counted. Where one is asked about, NULL allows everything.
typedef struct cw_grant {
    cw_token token;
    // Set once: the same secret now allows at least as much.
    _Atomic(struct cw_grant *) successor;
    atomic_bool revoked;
    atomic_size_t references;
} cw_grant;

// Both take NULL.
cw_grant *cw_grant_retain(cw_grant *grant);
void cw_grant_release(cw_grant *grant);

// The grant itself, or the last of its successors, which it keeps alive.
cw_grant *cw_grant_latest(cw_grant *grant);

static inline bool cw_grant_has_all_worlds(const cw_grant *grant) {
    return !grant || !grant->token.worlds;
}

bool cw_grant_allows_world(const cw_grant *grant, const char *world);
// Fails alike whether or not there is such a world. `error` may be NULL.
bool cw_grant_check_world(const cw_grant *grant, const char *world, cw_error *error);

// A daemon that needs no token has none.
typedef struct cw_keyring cw_keyring;

cw_keyring *cw_keyring_create(void);
void cw_keyring_destroy(cw_keyring *keyring);
// Copies the tokens. A grant is revoked if its secret is gone, or now allows less.
void cw_keyring_replace(cw_keyring *keyring, const cw_token_list *tokens);
// That token's grant, which the caller releases, or NULL.
cw_grant *cw_keyring_find(cw_keyring *keyring, const char *secret);
