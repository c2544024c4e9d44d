extends SceneTree
## Prints the milliseconds of each physics step that go to a ClockworkWorld of moving agents.
## The arguments are the daemon's address, the agents and the frames.

const WARM_UP := 30

var world := ClockworkWorld.new()
var bodies: Array[Miner] = []
var open: Array[ClockworkAction] = []
var times: Array[float] = []
var actions := 0


class Miner:
	extends Node3D
	var danger := 0.0


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	world.address = arguments[0]
	root.add_child(world)
	await process_frame
	world.set_physics_process(false)
	for id in int(arguments[1]):
		add_miner(id)
	for frame in WARM_UP + int(arguments[2]):
		await physics_frame
		move(frame)
		var began := Time.get_ticks_usec()
		# Each action takes about a second.
		for count in mini(ceili(bodies.size() / 30.0), open.size()):
			open.pop_front().done()
			actions += 1
		world._physics_process(0)
		times.append((Time.get_ticks_usec() - began) / 1000.0)
	var result := {"times": times.slice(WARM_UP), "ticks": world.client.tick, "actions": actions}
	print(JSON.stringify(result))
	quit()


func add_miner(id: int) -> void:
	var agent := ClockworkAgent.new()
	agent.id = "miner-%d" % id
	agent.brain = "miner"
	agent.properties = ["danger"]
	agent.action_started.connect(open.append)
	bodies.append(Miner.new())
	bodies[id].add_child(agent)
	root.add_child(bodies[id])


func move(frame: int) -> void:
	for id in bodies.size():
		bodies[id].position = Vector3(id % 25 * 4 + sin(frame / 50.0), 0, id / 5.0 + frame / 100.0)
		bodies[id].rotate_y(0.01)
		bodies[id].danger = pingpong(id / 100.0 + frame / 900.0, 1)
