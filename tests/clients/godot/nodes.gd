extends SceneTree
## Plays with the nodes against the daemon at the first argument, and prints what their signals say.

var world := ClockworkWorld.new()


class Worker:
	extends Node3D
	var health := 100.0
	var awake := false


func add_worker(id: Variant) -> ClockworkAgent:
	var body := Worker.new()
	var agent := ClockworkAgent.new()
	body.position = Vector3(1, 2, 3.5)
	agent.id = id
	agent.brain = "worker"
	agent.tags = ["staff"]
	agent.properties = ["health", "awake"]
	body.add_child(agent)
	root.add_child(body)
	return agent


func _initialize() -> void:
	world.address = OS.get_cmdline_user_args()[0]
	world.options = {"timeout": 120}
	root.add_child(world)
	await process_frame
	var ada := add_worker("ada")
	var action: ClockworkAction = await ada.action_started
	print("started ", action.name, " ", action.position)
	action.done()
	var ending: Array = await ada.action_ended
	print("ended ", ending[0] == action, " ", ending[1])
	print("emitted ", (await ada.emitted)[0])
	var seven := add_worker(7)
	await seven.action_started
	seven.set_fact("friend", "ada")
	seven.body.health = 10.5
	print("state ", await seven.state_changed)
	action = await seven.action_started
	print("target ", world.find(action.target) == ada)
	ada.body.queue_free()
	print("ended ", (await seven.action_ended)[1])
	quit()
