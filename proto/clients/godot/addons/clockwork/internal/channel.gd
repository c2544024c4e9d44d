extends RefCounted
## One connection's messages. Nothing here waits.

## Why no more will come, or "".
var failure := ""


func send(_line: String) -> void:
	pass


## Moves what bytes it can, and returns the messages that have arrived.
func exchange() -> PackedStringArray:
	return PackedStringArray()


func close() -> void:
	pass
