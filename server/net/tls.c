#include "server/net/tls.h"

#include <openssl/err.h>
#include <string.h>

const char *cw_tls_take_reason(void) {
    unsigned long code = ERR_get_error();
    ERR_clear_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    return reason ? reason : "the connection ended";
}

static SSL_CTX *create(const SSL_METHOD *method) {
    SSL_CTX *context = SSL_CTX_new(method);
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // Messages carry their own ends, so a connection that is cut short forges nothing.
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                  SSL_MODE_RELEASE_BUFFERS);
    return context;
}

static SSL_CTX *refuse(SSL_CTX *context, const char *path, const char *wanted, cw_error *error) {
    cw_fail(error, CW_INVALID, "%s: cannot use it as %s: %s", path, wanted, cw_tls_take_reason());
    SSL_CTX_free(context);
    return NULL;
}

SSL_CTX *cw_tls_server_context(const char *certificate, const char *key, cw_error *error) {
    SSL_CTX *context = create(TLS_server_method());
    // Given a passphrase, OpenSSL does not ask the terminal for one.
    SSL_CTX_set_default_passwd_cb_userdata(context, "");
    if (SSL_CTX_use_certificate_chain_file(context, certificate) != 1) {
        return refuse(context, certificate, "a PEM certificate", error);
    }
    if (SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1) {
        return refuse(context, key, "the certificate's key, in PEM with no passphrase", error);
    }
    // Connections are long, so resuming saves little, and would outlive a replaced certificate.
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_set_num_tickets(context, 0);
    return context;
}

SSL_CTX *cw_tls_client_context(const char *authorities, bool verify, cw_error *error) {
    SSL_CTX *context = create(TLS_client_method());
    if (!verify) {
        return context;
    }
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    if (!authorities) {
        SSL_CTX_set_default_verify_paths(context);
    } else if (SSL_CTX_load_verify_file(context, authorities) != 1) {
        return refuse(context, authorities, "PEM certificates to trust", error);
    }
    return context;
}
