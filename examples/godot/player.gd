extends CharacterBody3D
## The intruder. Its ClockworkAgent sends its position and `health`, and that is all.

const SPEED := 3.0
const STROLL_TO := Vector3(10, 0, 2)  # where it walks when nobody plays

var health := 10


func _physics_process(_delta: float) -> void:
	$Label.text = "you: %d" % health
	var keys := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	var way := Vector3(keys.x, 0, keys.y)
	if DisplayServer.get_name() == "headless":
		way = (STROLL_TO - position).limit_length()
	if health > 0 and way.length() > 0.1:
		look_at(global_position + way)
		velocity = way * SPEED
		move_and_slide()


func hurt() -> void:
	health = maxi(health - 1, 0)
	print("the player has %d health" % health)
