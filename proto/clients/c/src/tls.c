#include "tls.h"

#include "json.h"

#ifdef CLOCKWORK_CLIENT_TLS

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>

struct cwc_tls {
    SSL_CTX *context;
    BIO_METHOD *method; // OpenSSL's own sockets would raise SIGPIPE
    SSL *session;       // NULL for want of memory
    cwc_socket peer;
    int problem; // the socket's
    char host[256], failure[200];
};

static int write_socket(BIO *bio, const char *bytes, size_t size, size_t *count) {
    cwc_tls *tls = BIO_get_data(bio);
    *count = size;
    tls->problem = cwc_send(tls->peer, bytes, count);
    BIO_clear_retry_flags(bio);
    if (!*count && !tls->problem) {
        BIO_set_retry_write(bio);
    }
    return *count > 0;
}

static int read_socket(BIO *bio, char *bytes, size_t size, size_t *count) {
    cwc_tls *tls = BIO_get_data(bio);
    *count = size;
    tls->problem = cwc_receive(tls->peer, bytes, count);
    BIO_clear_retry_flags(bio);
    if (!*count && !tls->problem) {
        BIO_set_retry_read(bio);
    }
    return *count > 0;
}

static long control_socket(BIO *bio, int command, long number, void *pointer) {
    (void)bio;
    (void)number;
    (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

static const char *take_reason(void) {
    const char *reason = ERR_reason_error_string(ERR_get_error());
    ERR_clear_error();
    return reason ? reason : "it cannot be read";
}

static bool trust(cwc_tls *tls, const char *authorities, clockwork_error *error) {
    SSL_CTX_set_verify(tls->context, SSL_VERIFY_PEER, NULL);
    if (!authorities) {
        SSL_CTX_set_default_verify_paths(tls->context);
    } else if (SSL_CTX_load_verify_locations(tls->context, authorities, NULL) != 1) {
        return cwc_fail(error, CLOCKWORK_INVALID,
                        "%s: cannot use it as PEM certificates to trust: %s", authorities,
                        take_reason());
    }
    return true;
}

cwc_tls *cwc_tls_create(const char *authorities, bool verify, clockwork_error *error) {
    cwc_tls *tls = calloc(1, sizeof *tls);
    if (!tls || !(tls->context = SSL_CTX_new(TLS_client_method())) ||
        !(tls->method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "clockwork"))) {
        cwc_tls_destroy(tls);
        cwc_fail(error, CLOCKWORK_NO_MEMORY, "out of memory");
        return NULL;
    }
    BIO_meth_set_write_ex(tls->method, write_socket);
    BIO_meth_set_read_ex(tls->method, read_socket);
    BIO_meth_set_ctrl(tls->method, control_socket);
    SSL_CTX_set_min_proto_version(tls->context, TLS1_2_VERSION);
    SSL_CTX_set_mode(tls->context,
                     SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    if (verify && !trust(tls, authorities, error)) {
        cwc_tls_destroy(tls);
        return NULL;
    }
    return tls;
}

void cwc_tls_destroy(cwc_tls *tls) {
    if (tls) {
        SSL_free(tls->session);
        SSL_CTX_free(tls->context);
        BIO_meth_free(tls->method);
        free(tls);
    }
}

static bool name_peer(SSL *session, char *host) {
    return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) ||
           (SSL_set1_host(session, host) && SSL_set_tlsext_host_name(session, host));
}

void cwc_tls_begin(cwc_tls *tls, cwc_socket peer, const char *place) {
    cwc_split_address(place, tls->host, sizeof tls->host);
    SSL_free(tls->session);
    tls->peer = peer;
    tls->problem = 0;
    tls->session = SSL_new(tls->context);
    BIO *bio = tls->session && name_peer(tls->session, tls->host) ? BIO_new(tls->method) : NULL;
    if (!bio) {
        SSL_free(tls->session);
        tls->session = NULL;
        return;
    }
    BIO_set_data(bio, tls);
    BIO_set_init(bio, 1);
    SSL_set_bio(tls->session, bio, bio);
}

static int outcome(cwc_tls *tls, int result) {
    int kind = SSL_get_error(tls->session, result);
    if (kind == SSL_ERROR_NONE || kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE) {
        return 0;
    }
    const char *reason = take_reason();
    long verdict = SSL_get_verify_result(tls->session);
    if (verdict != X509_V_OK && SSL_get_verify_mode(tls->session) != SSL_VERIFY_NONE) {
        snprintf(tls->failure, sizeof tls->failure, "its certificate is not trusted: %s",
                 X509_verify_cert_error_string(verdict));
    } else if (tls->problem || kind != SSL_ERROR_SSL) {
        return tls->problem ? tls->problem : CWC_CLOSED;
    } else {
        snprintf(tls->failure, sizeof tls->failure, "TLS failed: %s", reason);
    }
    return CWC_TLS_FAILED;
}

int cwc_tls_shake_hands(cwc_tls *tls, double wait, bool *done) {
    *done = false;
    if (!tls->session) {
        snprintf(tls->failure, sizeof tls->failure, "out of memory");
        return CWC_TLS_FAILED;
    }
    if (SSL_want(tls->session) != SSL_NOTHING) {
        cwc_await(tls->peer, SSL_want_write(tls->session), wait);
    }
    ERR_clear_error(); // the game may use OpenSSL too
    int result = SSL_connect(tls->session);
    *done = result == 1;
    return outcome(tls, result);
}

int cwc_tls_send(cwc_tls *tls, const char *bytes, size_t *count) {
    size_t size = *count;
    *count = 0;
    ERR_clear_error();
    return outcome(tls, SSL_write_ex(tls->session, bytes, size, count));
}

int cwc_tls_receive(cwc_tls *tls, char *bytes, size_t *count) {
    size_t size = *count;
    *count = 0;
    ERR_clear_error();
    return outcome(tls, SSL_read_ex(tls->session, bytes, size, count));
}

const char *cwc_tls_failure(const cwc_tls *tls) {
    return tls->failure;
}

#else

cwc_tls *cwc_tls_create(const char *authorities, bool verify, clockwork_error *error) {
    (void)authorities;
    (void)verify;
    cwc_fail(error, CLOCKWORK_INVALID,
             "tls:// needs a client that was built with CLOCKWORK_CLIENT_TLS");
    return NULL;
}

#endif
