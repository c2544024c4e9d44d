extends RefCounted
## A daemon on a free loopback port, which ends with the game.

const READY := "listening on "
# The editor stops a game by killing it, so the shell watches for the end of the daemon's input.
const SCRIPT := 'exec 3<&0; (cat <&3; kill $$) >/dev/null 2>&1 & exec "$@" 2>&1'

## Where it listens, or "" if it did not start.
var address := ""
## What it printed before then.
var output := ""

var _pipe: FileAccess


func _init(program: String, arguments: PackedStringArray) -> void:
	var words := PackedStringArray(["-c", SCRIPT, "sh", program, "serve"]) + arguments
	words += PackedStringArray(["--listen", "127.0.0.1:0", "--log-level", "warn"])
	_pipe = OS.execute_with_pipe("/bin/sh", words).get("stdio")
	if not _pipe:
		output = "a local daemon needs Linux"
	while _pipe and not address:
		var line := _pipe.get_line()
		if line.begins_with(READY):
			address = line.trim_prefix(READY)
		elif _pipe.get_error() != OK:
			return
		else:
			output += line + "\n"


## What it has logged since the last call.
func read_log() -> String:
	var count := _pipe.get_length() if _pipe else 0
	return _pipe.get_buffer(count).get_string_from_utf8() if count > 0 else ""


func stop() -> void:
	if _pipe:
		_pipe.close()
	_pipe = null
