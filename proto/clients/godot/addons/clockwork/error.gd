class_name ClockworkError
extends RefCounted
## A refusal with the daemon's message, or a connection that failed.

## Values of [member code]. The first two are the client's own.
enum {
	DISCONNECTED = -1,
	TIMEOUT = -2,
	INVALID = -32602,
	INTERNAL = -32603,
	NOT_FOUND = -32001,
	EXISTS = -32002,
	FORBIDDEN = -32003,
	OVER_LIMIT = -32004,
	FENCED = -32005,
	WRONG_STATE = -32006,
	MOVED = -32007,
}

var code: int
var message: String
## For bad writes, [code]rejected[/code] lists them all.
var data: Dictionary
## The place in the parameters, or "".
var path: String


func _init(its_code: int, its_message: String, its_data: Dictionary = {}) -> void:
	code = its_code
	message = its_message
	data = its_data
	path = data.get("path", "")


func _to_string() -> String:
	return "%s: %s" % [path, message] if path else message


## The error of a reply, or of one request of a batch, which may be refused as a whole.
static func within(reply: Variant, index: int = 0) -> ClockworkError:
	if reply is ClockworkError:
		return reply
	var error: Variant = (reply[index] if reply is Array else reply).get("error")
	return new(int(error.code), error.message, error.get("data", {})) if error else null
