class_name ClockworkReply
extends RefCounted
## The answer to a call: [code]await reply.finished[/code], and then read one of its two members.

signal finished

var result: Dictionary
## Null if it succeeded.
var error: ClockworkError
var is_finished := false
