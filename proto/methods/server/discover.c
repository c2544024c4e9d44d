#include "describe/openrpc.h"
#include "methods/handlers.h"

static bool rpc_discover(cw_call *call, cw_error *error) {
    (void)error;
    cw_put_openrpc(call->result, call->service->options.methods);
    return true;
}

const cw_rpc_method cw_method_rpc_discover = {
    .name = "rpc.discover",
    .description = "Describes the protocol, as an OpenRPC document.",
    .handler = rpc_discover,
    .of_node = true,
    .access = CW_READS,
    .result = CW_PARAMS({"openrpc", CW_IS_TEXT, "The version of OpenRPC.", .required = true},
                        {"info", CW_IS_OBJECT, "The daemon's name and release.", .required = true},
                        {"methods", CW_IS_ARRAY, "With their parameters and results.",
                         .required = true, .items = CW_IS_OBJECT},
                        {"x-notifications", CW_IS_ARRAY, "What subscribers are sent, as methods.",
                         .required = true, .items = CW_IS_OBJECT},
                        {"components", CW_IS_OBJECT, "The `schemas` of an event and of a brain.",
                         .required = true}),
};
