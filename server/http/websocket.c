#include "server/http/websocket.h"

// Fragments that one socket may write before the others have their turn.
enum { FRAGMENTS_IN_A_ROW = 64, BYTES_IN_A_ROW = 256 << 10 };
enum { FINAL_CLOSE_FRAME = 0x88, TRY_AGAIN_LATER = 1013 }; // from RFC 6455 and its registry

typedef struct {
    cw_connection connection;
    cw_http *http;
    struct lws *socket; // NULL once libwebsockets has closed it
    bool mid_message;   // of output
    bool sent_close, received_close;
} websocket;

static websocket *websocket_of(cw_connection *connection) {
    return (websocket *)connection;
}

static void set_reading(cw_connection *connection, bool reading) {
    struct lws *socket = websocket_of(connection)->socket;
    if (!socket) {
        return;
    }
    lws_rx_flow_control(socket, reading);
    if (reading) {
        lws_cancel_service_pt(socket); // for the input that it has set aside
    }
}

static void write_output(cw_connection *connection) {
    if (websocket_of(connection)->socket) {
        lws_callback_on_writable(websocket_of(connection)->socket);
    } else {
        cw_connection_sent(connection, connection->unsent); // to nobody
    }
}

static bool shut(cw_connection *connection) {
    write_output(connection);
    return websocket_of(connection)->socket != NULL;
}

static void close_socket(cw_connection *connection) {
    if (websocket_of(connection)->socket) {
        cw_http_drop(websocket_of(connection)->socket);
    }
    cw_connection_release(connection);
}

// What a client sent before a close frame is still run, as it is over TCP.
void cw_websocket_lost(cw_connection *connection) {
    websocket *web = websocket_of(connection);
    lws_set_opaque_user_data(web->socket, NULL);
    web->socket = NULL;
    if (!web->received_close || connection->finished) {
        cw_connection_close(connection, "its WebSocket ended");
        return;
    }
    cw_connection_end_input(connection);
    write_output(connection);
    cw_connection_send(connection);
}

int cw_websocket_receive(cw_connection *connection, const char *piece, size_t length) {
    if (connection->ended) {
        return 0;
    }
    cw_network *network = connection->network;
    bool last = lws_is_final_fragment(websocket_of(connection)->socket);
    network->bytes_read += length;
    cw_message *message = cw_framer_take(connection->framer, length ? piece : "", length, last);
    if (message) {
        CW_PUSH(network->parsed, message);
    }
    cw_connection_deliver(connection);
    return 0;
}

// Sends the first line of `text`, or as much of it as fits a fragment. Returns the bytes that this
// used up, or 0 if the socket has failed.
static size_t write_fragment(websocket *web, const char *text, size_t length) {
    size_t most = length < CW_FRAGMENT_BYTES ? length : CW_FRAGMENT_BYTES;
    const char *end = memchr(text, '\n', most);
    size_t size = end ? (size_t)(end - text) : most;
    unsigned char *payload = memcpy(web->http->fragment + LWS_PRE, text, size);
    int kind = lws_write_ws_flags(LWS_WRITE_TEXT, !web->mid_message, end != NULL);
    web->mid_message = !end;
    bool written = lws_write(web->socket, payload, size, (enum lws_write_protocol)kind) >= 0;
    return written ? size + (end != NULL) : 0;
}

// Written here, because Debian's libwebsockets drops the close frame that it is asked to send.
static int send_close(websocket *web, uint16_t status, const char *reason) {
    unsigned char *frame = web->http->fragment + LWS_PRE;
    size_t length = strlen(reason);
    frame[0] = FINAL_CLOSE_FRAME;
    frame[1] = (unsigned char)(2 + length);
    lws_ser_wu16be(frame + 2, status);
    memcpy(frame + 4, reason, length + 1);
    web->sent_close = true;
    return lws_write(web->socket, frame, 4 + length, LWS_WRITE_RAW) < 0 ? -1 : 0;
}

int cw_websocket_receive_close(cw_connection *connection) {
    websocket_of(connection)->received_close = true;
    return websocket_of(connection)->sent_close; // otherwise libwebsockets answers it
}

int cw_websocket_write(cw_connection *connection) {
    websocket *web = websocket_of(connection);
    if (web->sent_close) {
        return 0;
    }
    if (connection->shut) {
        return connection->network->stopping
                   ? send_close(web, LWS_CLOSE_STATUS_GOINGAWAY, "the daemon is stopping")
                   : send_close(web, LWS_CLOSE_STATUS_POLICY_VIOLATION,
                                "the daemon ended the session");
    }
    const char *next = connection->output.bytes + (connection->output.length - connection->unsent);
    size_t sent = 0;
    for (int i = 0; i < FRAGMENTS_IN_A_ROW && sent < BYTES_IN_A_ROW && sent < connection->unsent &&
                    !lws_partial_buffered(web->socket);
         i++) {
        size_t size = write_fragment(web, next + sent, connection->unsent - sent);
        if (!size) {
            return -1;
        }
        sent += size;
    }
    cw_connection_sent(connection, sent);
    if (connection->unsent) {
        write_output(connection);
    } else {
        cw_connection_send(connection);
    }
    return 0;
}

int cw_websocket_open(cw_http_request *request) {
    static const cw_transport transport = {set_reading, write_output, shut, close_socket};
    struct lws *socket = request->parser;
    websocket *web = cw_allocate(1, sizeof *web);
    *web = (websocket){.http = request->http, .socket = socket};
    cw_connection *connection = &web->connection;
    cw_connection_init(connection, request->http->network, &transport);
    memcpy(connection->peer, request->peer, sizeof connection->peer);
    request->parser = NULL;
    cw_http_request_close(request);
    lws_set_opaque_user_data(socket, connection);
    if (!cw_connection_admit(connection)) {
        write_fragment(web, connection->output.bytes, connection->output.length);
        send_close(web, TRY_AGAIN_LATER, "too many connections");
        cw_connection_close(connection, "over the limit");
    }
    return 0;
}
