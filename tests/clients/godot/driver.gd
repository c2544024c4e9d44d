extends SceneTree
## Lets conformance.py use the Godot client: a command is a line of JSON, and so is its answer.

const Wire := preload("res://addons/clockwork/internal/wire.gd")

var client: ClockworkClient
var roster := Callable()
var ids := []
var error: ClockworkError


func _initialize() -> void:
	var line := read_line()
	while line:
		error = null
		var command: Dictionary = JSON.parse_string(line)
		var succeeded: bool = call("do_" + command.do, command)
		say("end", null if succeeded else describe(error if error else client.error))
		line = read_line()
	if client:
		client.close()
	quit()


func read_line() -> String:
	var line := OS.read_string_from_stdin(1 << 16)
	while line and not line.ends_with("\t"):
		line += OS.read_string_from_stdin(1 << 16)
	return line


func say(key: String, value: Variant) -> bool:
	print(Wire.encode({key: value}))
	return true


func describe(failure: ClockworkError) -> Dictionary:
	var is_own := failure.code == ClockworkError.INVALID and not failure.data
	var code := 0 if is_own else failure.code
	return {"code": code, "message": failure.message, "path": failure.path, "data": failure.data}


func id_of(value: Variant) -> Variant:
	return int(value) if value is float else value


func json_of(command: Dictionary) -> Dictionary:
	return JSON.parse_string(command.json) if command.get("json") else {}


func number_of(value: Variant) -> Variant:
	return NAN if value is String and value == "NaN" else value


func do_create(command: Dictionary) -> bool:
	if client:
		client.close()
	var options := {"timeout": command.timeout, "tls_verify": not command.get("tls_no_verify")}
	for key: String in ["token", "tls_ca"]:
		if command.get(key):
			options[key] = command[key]
	client = ClockworkClient.new(command.address, options)
	client.notified.connect(func(_method: String, params: Dictionary) -> void: say("heard", params))
	return not client.error


func do_call(command: Dictionary) -> bool:
	var reply := client.request_and_wait(command.method, json_of(command))
	error = reply.error
	return not error and say("value", reply.result)


func do_roster(command: Dictionary) -> bool:
	ids = command.ids.map(id_of)
	roster = func() -> Array: return ids
	return true


func do_attach(command: Dictionary) -> bool:
	return client.attach(command.world, roster, [command.type] if "type" in command else [], command.wait)


func do_detach(_command: Dictionary) -> bool:
	var reply := client.detach()
	while not reply.is_finished:
		client.poll(1)
	error = reply.error
	return not error


func do_set(command: Dictionary) -> bool:
	var value: Variant = number_of(command.value)
	if value is Array:
		value = Vector3(number_of(value[0]), number_of(value[1]), number_of(value[2]))
	return client.set_fact(id_of(command.agent), command.fact, value)


func do_write(command: Dictionary) -> bool:
	var agent: Variant = id_of(command.agent)
	var name: String = command.name
	var writes := {
		"spawn": client.spawn.bind(agent, name, json_of(command)),
		"remove": client.remove.bind(agent),
		"event": client.send_event.bind(agent, name, json_of(command)),
		"perceive": client.perceive.bind(agent, command.of, name, {"position": Vector3(1, 2, 3.5)}),
		"tag": client.tag.bind(agent, name),
		"untag": client.tag.bind(agent, name, false),
		"float": client.set_column.bind([agent], name, [command.value]),
		"json": client.set_fact.bind(agent, name, json_of(command)),
	}
	return writes[command.kind].call()


func do_report(command: Dictionary) -> bool:
	return client.report(id_of(command.agent), command.run, command.result, json_of(command))


func do_frame(command: Dictionary) -> bool:
	for event in client.frame(int(command.ticks), command.wait):
		var fields := [event]
		for key: String in ["type", "agent", "action", "run", "target", "result"]:
			fields.append(str(event.get(key, "")))
		fields.append(event.tick)
		if event.has("position"):
			fields += [event.position.x, event.position.y, event.position.z]
		say("event", fields)
	return not client.error


func do_poll(_command: Dictionary) -> bool:
	client.poll(0.01)
	return true


func do_failure(_command: Dictionary) -> bool:
	return not client.failure or say("value", describe(client.failure))


func do_state(_command: Dictionary) -> bool:
	return say("value", {"attached": client.attached, "tick": client.tick, "gaps": client.gaps})
