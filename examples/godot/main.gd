extends Node3D
## Two guards and a player in a warehouse. Arrow keys move, and Space has a guard breach the store.
##
## With --headless it is a dedicated server, and the player walks by itself. After `--`, the
## argument --seconds=N ends the game, and --connect=HOST:PORT uses a daemon that is running.

const Guard := preload("guard.tscn")
const Player := preload("player.tscn")
const Warehouse := preload("warehouse.gd")

const ROUTES := {
	"ada": [Vector3(17, 0, 2), Vector3(17, 0, 15), Vector3(2, 0, 15), Vector3(2, 0, 2)],
	"ben": [Vector3(18, 0, 19), Vector3(30, 0, 19), Vector3(30, 0, 15)],
}

@onready var world: ClockworkWorld = $ClockworkWorld
@onready var warehouse: Warehouse = $Warehouse


func _enter_tree() -> void:
	$ClockworkWorld.waits = DisplayServer.get_name() == "headless"
	for argument in OS.get_cmdline_user_args():
		var value := argument.get_slice("=", 1)
		if argument.begins_with("--seconds="):
			get_tree().create_timer(float(value)).timeout.connect(get_tree().quit)
		elif argument.begins_with("--connect="):
			$ClockworkWorld.scenario = ""
			$ClockworkWorld.address = value


func _ready() -> void:
	var reply := world.send_level(warehouse, {"doors": {"store": Warehouse.DOOR}})
	await reply.finished
	if reply.error:
		printerr("Cannot send the level: ", reply.error)
		get_tree().quit(1)
		return
	for id: String in ROUTES:
		var guard: Node3D = Guard.instantiate()
		guard.name = id
		guard.position = ROUTES[id].back()
		guard.get_node("ClockworkAgent").facts = {"route": ROUTES[id]}
		add_child(guard)
	var player: Node3D = Player.instantiate()
	player.position = Vector3(31, 0, 1)
	add_child(player)
	world.event_received.connect(_on_event)
	if world.waits:
		get_tree().create_timer(40).timeout.connect(_order_breach)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_select") and world.find("ada"):
		_order_breach()


func _order_breach() -> void:
	var order := {"to": "breach", "door": Vector3(20, 0, 9), "post": Vector3(26, 0, 9)}
	world.find("ada").send_event("order", order)


func _on_event(event: Dictionary) -> void:
	if event.type == "action.end" and event.action == "kick" and event.result == "done":
		warehouse.open_door()
