extends NavigationRegion3D
## Builds the level from boxes, and bakes its navigation mesh. A real game would use the editor.

const CELL := 2.0
const ROWS: Array[String] = [
	"................",
	"................",
	"..##......######",
	"..##......#....#",
	"...............#",
	"......#...#....#",
	"......#...######",
	"................",
	"...##...........",
	"................",
]
const DOOR := {"from": [21, 8], "to": [21, 10], "open_when": "store_open"}

var _door: Node3D


func _ready() -> void:
	for z in range(-1, ROWS.size() + 1):
		for x in range(-1, ROWS[0].length() + 1):
			var centre := Vector3(x + 0.5, 0, z + 0.5) * CELL
			if x < 0 or z < 0 or z == ROWS.size() or x == ROWS[0].length():
				_add_box(centre + Vector3.UP / 4, Vector3(CELL, 0.5, CELL), Color.DIM_GRAY)
			elif ROWS[z][x] == "#":
				_add_box(centre + Vector3.UP, Vector3(CELL, 2, CELL), Color.BURLYWOOD)
			else:
				_add_box(centre + Vector3.DOWN / 2, Vector3(CELL, 1, CELL), Color.SLATE_GRAY)
	navigation_mesh = NavigationMesh.new()
	navigation_mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	navigation_mesh.agent_radius = 0.25
	navigation_mesh.filter_baking_aabb = AABB(Vector3.DOWN, Vector3(32, 2, 20))
	bake_navigation_mesh(false)
	_door = _add_box(Vector3(21, 1, 9), Vector3(0.2, 2, CELL), Color.SADDLE_BROWN)


func open_door() -> void:
	if is_instance_valid(_door):
		_door.queue_free()


func _add_box(centre: Vector3, size: Vector3, colour: Color) -> Node3D:
	var box := StaticBody3D.new()
	var shape := CollisionShape3D.new()
	var looks := MeshInstance3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = size
	looks.mesh = BoxMesh.new()
	looks.mesh.size = size
	looks.material_override = StandardMaterial3D.new()
	looks.material_override.albedo_color = colour
	box.position = centre
	box.add_child(shape)
	box.add_child(looks)
	add_child(box)
	return box
