// The transport of the JSON-RPC port: one message to a line, over TCP.
#pragma once

#include "server/net/listener.h"

void cw_tcp_accept(cw_listener *listener);
