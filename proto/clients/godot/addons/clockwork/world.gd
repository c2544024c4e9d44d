class_name ClockworkWorld
extends Node
## Plays one world, with a frame in each physics step. [ClockworkAgent] nodes find it by themselves.

## Every event that it hears, also those of agents that have no node.
signal event_received(event: Dictionary)
## A frame's error. If nothing is connected, it is pushed as an error.
signal failed(error: ClockworkError)

const Daemon := preload("internal/daemon.gd")

const GROUP := &"clockwork_worlds"
const FATAL := [ClockworkError.FENCED, ClockworkError.FORBIDDEN, ClockworkError.NOT_FOUND]

## HOST:PORT, perhaps after tls://, ws:// or wss://; or several, with commas.
@export var address := "127.0.0.1:7700"
@export var world_name := "default"
## Whether each physics step runs a tick. Turn it off for a real-time world.
@export var lock_step := true
## Whether a step waits for its tick, so that runs repeat exactly. Not for web exports.
@export var waits := false
## The events to hear besides the starts and ends of actions. Empty means all, which costs more.
@export var event_types: Array[String] = ["action.update", "state", "emit"]

@export_group("Local daemon")
## If set, a daemon is started with this scenario, in place of the one at the address.
@export_file("*.json") var scenario := ""
## The variable CLOCKWORK overrides it.
@export var program := "clockwork"

## For [ClockworkClient]. Set them before the node enters the tree.
var options := {}
## For everything that the nodes do not do.
var client: ClockworkClient

var _daemon: Daemon
var _agents := {}  # by id, as text
var _columns := {}  # by fact: the ids that send it, and their nodes. Empty when it is out of date
var _has_listed_agents := false  # until then, the roster settles who exists
var _is_playing := false


func _init() -> void:
	add_to_group(GROUP)
	process_physics_priority = -100  # so that a step's events come before the agents move


func _enter_tree() -> void:
	var place := _start_daemon() if scenario else address
	client = ClockworkClient.new(place, options)
	_has_listed_agents = false
	_is_playing = place and client.attach(world_name, _roster, event_types)
	if place and not _is_playing:
		_fail.call_deferred(client.error)


func _exit_tree() -> void:
	client.close()
	if _daemon:
		_daemon.stop()


func _physics_process(_delta: float) -> void:
	if _daemon:
		printraw(_daemon.read_log())
	if not _is_playing:
		client.poll()
		return
	_send_facts()
	var events := client.frame(int(lock_step), waits)
	if client.error:
		_is_playing = client.error.code not in FATAL or client.error.data.has("rejected")
		_fail(client.error)
	for event in events:
		var agent: ClockworkAgent = _agents.get(str(event.get("agent")))
		if agent:
			agent.hear(event)
		event_received.emit(event)


## The agent with that id, or null.
func find(id: Variant) -> ClockworkAgent:
	return _agents.get(str(id))


## A call about this world.
func request(method: String, params: Dictionary = {}) -> ClockworkReply:
	return client.request(method, params.merged({"world": world_name}))


## Makes the region's baked mesh this world's level. [param keys] adds others, such as doors.
func send_level(region: NavigationRegion3D, keys: Dictionary = {}) -> ClockworkReply:
	var baked := region.navigation_mesh
	var mesh := {
		"vertices": region.global_transform * baked.get_vertices(),
		"polygons": range(baked.get_polygon_count()).map(baked.get_polygon),
		"inset": baked.agent_radius,
	}
	var level := keys.merged({"name": world_name, "mesh": mesh})
	return client.request("level.put", {"level": level, "worlds": [world_name]})


## For [ClockworkAgent]. False if the id is taken.
func add_agent(agent: ClockworkAgent) -> bool:
	if _agents.has(str(agent.id)):
		return false
	_agents[str(agent.id)] = agent
	_columns.clear()
	if _has_listed_agents:
		agent.spawn()
	return true


## For [ClockworkAgent].
func remove_agent(agent: ClockworkAgent) -> void:
	_agents.erase(str(agent.id))
	_columns.clear()
	if _has_listed_agents:
		client.remove(agent.id)


func _start_daemon() -> String:
	var chosen := OS.get_environment("CLOCKWORK") if OS.has_environment("CLOCKWORK") else program
	_daemon = Daemon.new(chosen, [ProjectSettings.globalize_path(scenario)])
	if not _daemon.address:
		var message := "the daemon did not start: " + _daemon.output.strip_edges()
		_fail.call_deferred(ClockworkError.new(ClockworkError.DISCONNECTED, message))
	return _daemon.address


func _fail(error: ClockworkError) -> void:
	if failed.get_connections():
		failed.emit(error)
	else:
		push_error("Clockwork: %s" % error)


func _roster() -> Array:
	_has_listed_agents = true
	return _agents.values().map(func(agent: ClockworkAgent) -> Variant: return agent.id)


func _gather_columns() -> void:
	for agent: ClockworkAgent in _agents.values():
		for fact in agent.sent_facts():
			var column: Array = _columns.get_or_add(fact, [[], []])
			column[0].append(agent.id)
			column[1].append(agent.body)
	var lists := {}  # equal lists become one, which the client neither copies nor compares
	for column: Array in _columns.values():
		column[0] = lists.get_or_add(column[0], column[0])
		column[0].make_read_only()


# Column by column, since a call for each agent would cost more than everything else.
func _send_facts() -> void:
	if not _columns:
		_gather_columns()
	for fact: String in _columns:
		var column: Array = _columns[fact]
		client.set_column(column[0], fact, values_of(fact, column[1]))


## What those nodes send as that fact.
static func values_of(fact: String, bodies: Array) -> Variant:
	if fact == "position" or fact == "facing":
		return _vectors_of(Array(bodies, TYPE_OBJECT, &"Node3D", null), fact == "facing")
	var property := StringName(fact)
	var values := []
	for body: Variant in bodies:
		values.append(body[property])
	return values


# The indexes spare a check of each node's class.
static func _vectors_of(bodies: Array[Node3D], forwards: bool) -> PackedVector3Array:
	var vectors := PackedVector3Array()
	vectors.resize(bodies.size())
	if forwards:
		for index in bodies.size():
			vectors[index] = bodies[index].get_global_transform().basis * Vector3.FORWARD
	else:
		for index in bodies.size():
			vectors[index] = bodies[index].get_global_position()
	return vectors
