class_name ClockworkAction
extends RefCounted
## An action that the brain wants the game to perform.

var name: String
var channel: String
## The id of the agent that it aims at, or null.
var target: Variant
var has_position: bool
var position: Vector3
var params: Dictionary

var _start: Dictionary
var _client: ClockworkClient


func _init(start: Dictionary, client: ClockworkClient) -> void:
	_start = start
	_client = client
	name = start.action
	channel = start.get("channel", "main")
	target = start.get("target")
	has_position = start.has("position")
	position = start.get("position", Vector3.ZERO)
	params = start.get("params", {})


## Its effects apply, and then [param facts] are set. It is ignored once the action has ended.
func done(facts: Dictionary = {}) -> void:
	_client.report(_start.agent, _start.run, "done", facts)


func fail(facts: Dictionary = {}) -> void:
	_client.report(_start.agent, _start.run, "failed", facts)
