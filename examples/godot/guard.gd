extends CharacterBody3D
## A guard's body. The brain chooses what it does, and this performs it.

const SPEED := 2.0
const SECONDS := {"look_round": 0.5, "shoot": 0.5, "reload": 2.0, "kick": 1.0}
const REACH := {"walk": 0.5, "take_cover": 0.2, "close_in": 4.0}

var _path: Array[Vector3] = []

@onready var agent: ClockworkAgent = $ClockworkAgent


func _physics_process(delta: float) -> void:
	$Label.text = "%s: %s" % [name, " + ".join(agent.actions.values().map(_name_of))]
	var action: ClockworkAction = agent.actions.get("main")
	if not action or action.name not in REACH:
		return
	if _offset_to(_goal_of(action)).length() <= REACH[action.name]:
		action.done()
	elif _path:
		var way := _offset_to(_path[0])
		velocity = way.limit_length(SPEED * delta) / delta
		if not agent.actions.has("arms"):
			_face(way)
		move_and_slide()
		if way.length() < 0.1:
			_path.pop_front()


func _on_action_started(action: ClockworkAction) -> void:
	if action.name in REACH:
		_find_ways(action)
		return
	if action.name == "look_round":
		rotate_y(PI / 2)
	elif action.name == "shoot":
		_face(_offset_to(_goal_of(action)))
	_after(SECONDS[action.name], _finish.bind(action))


func _finish(action: ClockworkAction) -> void:
	if action.name == "shoot" and _is_running(action):
		agent.world.find(action.target).body.hurt()
	action.done()


func _on_action_ended(action: ClockworkAction, result: String) -> void:
	print("%s: %s %s" % [name, action.name, result])
	if action.channel == "main":
		_path.clear()


func _on_emitted(event: String, _data: Dictionary) -> void:
	print("%s says %s" % [name, event])


# Clockwork knows which doors are open. The way is found again each second, since a target may move.
func _find_ways(action: ClockworkAction) -> void:
	if not _is_running(action):
		return
	_after(1.0, _find_ways.bind(action))
	var question := {"from": global_position, "to": _goal_of(action), "radius": 0.3}
	var reply := agent.world.request("level.path", question)
	await reply.finished
	if reply.result.get("status") == "unreachable":
		action.fail()
	elif not reply.error and _is_running(action):
		_path.clear()
		for point: Array in reply.result.points.slice(1):
			_path.append(Vector3(point[0], point[1], point[2]))


func _after(seconds: float, then: Callable) -> void:
	get_tree().create_timer(seconds, false, true).timeout.connect(then)


func _is_running(action: ClockworkAction) -> bool:
	return agent.actions.get(action.channel) == action


func _goal_of(action: ClockworkAction) -> Vector3:
	var other := agent.world.find(action.target)
	return other.body.global_position if other else action.position


func _offset_to(point: Vector3) -> Vector3:
	return (point - global_position).slide(Vector3.UP)


func _face(way: Vector3) -> void:
	if way.length() > 0.01:
		look_at(global_position + way)


static func _name_of(action: ClockworkAction) -> String:
	return action.name
