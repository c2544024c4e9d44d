using System;

namespace Clockwork
{
    /// <summary>Why something failed. The first two are the client's own.</summary>
    public enum ErrorCode
    {
        Disconnected = -1,
        Timeout = -2,
        NotJson = -32700,
        NotARequest = -32600,
        UnknownMethod = -32601,
        Invalid = -32602,
        Internal = -32603,
        NotFound = -32001,
        Exists = -32002,
        Forbidden = -32003,
        OverLimit = -32004,
        Fenced = -32005,
        WrongState = -32006,
        Moved = -32007,
    }

    /// <summary>A refusal with the daemon's message, or a connection that failed.</summary>
    public sealed class ClockworkException : Exception
    {
        internal ClockworkException(ErrorCode code, string message, JsonValue details = null)
            : base(message)
        {
            Code = code;
            Details = details ?? JsonValue.Null;
        }

        /// <summary>The kind of error.</summary>
        public ErrorCode Code { get; }

        /// <summary>The error's <c>data</c>.</summary>
        public JsonValue Details { get; }

        /// <summary>The place in the parameters, or "".</summary>
        public string Path => Details["path"].Text;

        // The error of a reply, or of one request of a batch, which may be refused as a whole.
        internal static ClockworkException In(JsonView reply, int index = 0)
        {
            JsonView error = (reply.Kind == JsonKind.Array ? reply[index] : reply)["error"];
            if (error.Kind == JsonKind.Null)
                return null;
            return new ClockworkException((ErrorCode)(int)error["code"].Number,
                                          error["message"].ToValue().Text, error["data"].ToValue());
        }
    }
}
