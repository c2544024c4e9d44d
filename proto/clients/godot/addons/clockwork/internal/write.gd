extends RefCounted
## One write of a frame: a column of facts, a report, or a command. A command must apply exactly
## once, so the daemon remembers the last one's sequence number.

enum Kind { COLUMN, REPORT, COMMAND }

var kind: Kind
## A column's fact, a report's run, or a command's method.
var name: String
## A column's agents, or the one agent of the others.
var ids: Array
## A column's values, as an array of any kind.
var values: Variant
## Whether single facts may be added to the column.
var is_open := false
## Of a report or a command, as JSON.
var members: String
## A report's, as JSON; or "".
var facts := ""
var sequence := 0


func _init(its_kind: Kind, its_name: String, its_ids: Array, its_values: Variant = null) -> void:
	kind = its_kind
	name = its_name
	ids = its_ids
	values = its_values


## Keeps the cells of a column whose agents pass the test, in order from the last to the first.
func filter(keeps: Callable) -> void:
	var kept_ids := []
	var kept_values := []
	for index in range(ids.size() - 1, -1, -1):
		if keeps.call(str(ids[index])):
			kept_ids.append(ids[index])
			kept_values.append(values[index])
	kept_ids.reverse()
	kept_values.reverse()
	ids = kept_ids
	values = kept_values
