class_name ClockworkAgent
extends Node
## Makes its parent an agent of a [ClockworkWorld], for as long as it is in the tree.

## Perform it, and then call its done or fail.
signal action_started(action: ClockworkAction)
## The position that it aims at has changed.
signal action_updated(action: ClockworkAction)
## Stop it if it still runs. The result is "done", "failed", "cancelled", "timeout" or "unknown".
signal action_ended(action: ClockworkAction, result: String)
## [param from] is "" when the machine starts.
signal state_changed(machine: String, from: String, to: String)
signal emitted(event: String, data: Dictionary)

## A String or an int, unique in the world. Empty means the parent's name.
@export var id: Variant = ""
@export var brain := "marker"
## Values that it is spawned with.
@export var facts := {}
@export var tags := PackedStringArray()
## The parent's properties that are sent in each step, as the facts of the same names.
@export var properties := PackedStringArray()
## Whether a Node3D's forward direction, -Z, is sent as the fact "facing". Its position always is.
@export var sends_facing := true
## By default the one above it in the tree, or else the first.
@export var world: ClockworkWorld

var body: Node
## The running actions, by channel.
var actions := {}

var _is_added := false


func _ready() -> void:
	body = get_parent()
	if id is String and id == "":
		id = str(body.name)
	world = world if world else _find_world()
	_is_added = world and world.add_agent(self)
	if not _is_added:
		push_error("Clockwork: '%s' has no ClockworkWorld, or its id is taken" % id)


func _exit_tree() -> void:
	if _is_added and is_instance_valid(world):
		world.remove_agent(self)
	_is_added = false
	actions.clear()
	request_ready()


func set_fact(fact: String, value: Variant) -> void:
	world.client.set_fact(id, fact, value)


func send_event(event: String, data: Dictionary = {}) -> void:
	world.client.send_event(id, event, data)


## Tells it that it perceives another agent, where that is.
func perceive(other: ClockworkAgent, sense: String) -> void:
	world.client.perceive(id, other.id, sense)


## The facts that it sends in each step.
func sent_facts() -> PackedStringArray:
	var names := properties.duplicate()
	if body is Node3D:
		names += PackedStringArray(["position", "facing"] if sends_facing else ["position"])
	return names


## For [ClockworkWorld].
func spawn() -> void:
	var values := facts.duplicate()
	for fact in sent_facts():
		values[fact] = ClockworkWorld.values_of(fact, [body])[0]
	if not world.client.spawn(id, brain, values, tags):
		push_error("Clockwork: cannot spawn '%s': %s" % [id, world.client.error])


## For [ClockworkWorld].
func hear(event: Dictionary) -> void:
	var action: ClockworkAction = actions.get(event.get("channel", "main"))
	match event.type:
		"action.start":
			action = ClockworkAction.new(event, world.client)
			actions[action.channel] = action
			action_started.emit(action)
		"action.update" when action:
			action.position = event.position
			action_updated.emit(action)
		"action.end" when action:
			actions.erase(action.channel)
			action_ended.emit(action, event.result)
		"state":
			state_changed.emit(event.machine, event.from if event.get("from") else "", event.to)
		"emit":
			emitted.emit(event.name, event.get("data", {}))
		"agent.missing":
			spawn()


func _find_world() -> ClockworkWorld:
	var above := get_parent()
	while above and above is not ClockworkWorld:
		above = above.get_parent()
	return above if above else get_tree().get_first_node_in_group(ClockworkWorld.GROUP)
