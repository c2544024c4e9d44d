#include "service/caller.h"

#include "service/service.h"

const cw_grant *cw_service_grant(const cw_service *service) {
    return service->caller ? service->caller->grant : NULL;
}

static void write_line(const cw_service_host *host, cw_log_level level, const cw_caller *caller,
                       const char *event, const char *world, const char *detail) {
    if (!host->log_fields || level > host->log_level) {
        return;
    }
    const char *token = caller->grant ? caller->grant->token.name : NULL;
    cw_writer message = {0};
    cw_write_format(&message, "%s from %s", event, caller->peer);
    if (token) {
        cw_write_format(&message, " with the token '%s'", token);
    }
    if (world) {
        cw_write_format(&message, ": world '%s'", world);
    }
    if (detail) {
        cw_write_format(&message, ": %s", detail);
    }
    host->log_fields(level, cw_writer_text(&message),
                     (const char *const[]){"event", event, "peer", caller->peer, "token", token,
                                           "world", world, "detail", detail, NULL});
    cw_writer_free(&message);
}

void cw_audit(const cw_service_host *host, const cw_caller *caller, const char *event,
              const char *world, const char *detail) {
    write_line(host, CW_LOG_INFO, caller, event, world, detail);
}

void cw_audit_wrong_token(const cw_service_host *host, const cw_caller *caller, const char *event) {
    write_line(host, CW_LOG_WARN, caller, event, NULL, "wrong token");
}
