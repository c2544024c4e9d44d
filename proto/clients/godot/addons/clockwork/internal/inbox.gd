extends RefCounted
## Events on their way to the game, in which every action starts once and ends once.

const Wire := preload("wire.gd")

## By run, the reports of open actions.
var reports := {}
## From the last attach alone, so that none is listed twice.
var missing: Array[Dictionary] = []

var _open := {}  # each action.start, by run
var _busy := {}  # their channels and agents
var _events: Array[Dictionary] = []
var _whole := 0  # the events after these are of a tick that has more parts to come


func has_events() -> bool:
	return _whole > 0 or not missing.is_empty()


func is_open(agent: Variant, run: String) -> bool:
	return _open.has(run) and str(_open[run].agent) == str(agent)


## The tick after an attach can repeat what `running` said, which is left out here.
func add(event: Dictionary) -> void:
	if event.type == "action.start":
		var place := _place_of(event)
		if _busy.has(place):
			return
		_busy[place] = true
		_open[event.run] = event.duplicate()
	elif event.type == "action.end":
		if not is_open(event.agent, event.run):
			return
		_open.erase(event.run)
		_busy.erase(_place_of(event))
		reports.erase(event.run)
	_events.append(event)


## Makes up for events that are gone.
func reconcile(running: Array, tick: int) -> void:
	var runs := {}
	for start: Dictionary in running:
		runs[start.run] = Wire.decode_event(start)
	for start: Dictionary in _open.values():
		if not runs.has(start.run):
			add(_about(start, {"type": "action.end", "tick": tick, "result": "unknown"}))
	for start: Dictionary in running:
		if _open.has(start.run) and start.has("position") and not start.has("target"):
			add(_about(start, {"type": "action.update", "tick": tick, "position": start.position}))
		add(start)


func release() -> void:
	_whole = _events.size()


func take() -> Array[Dictionary]:
	var taken := missing
	taken.append_array(_events.slice(0, _whole))
	missing = []
	_events = _events.slice(_whole)
	_whole = 0
	return taken


static func _place_of(event: Dictionary) -> String:
	return str(event.get("channel", ""), "\n", event.agent)


static func _about(start: Dictionary, event: Dictionary) -> Dictionary:
	for key: String in ["agent", "action", "run", "channel"]:
		if start.has(key):
			event[key] = start[key]
	return event
