extends RefCounted
## Writes a frame's line. A request's id, less FIRST_ID, is the index after its last write.

const Wire := preload("wire.gd")
const Write := preload("write.gd")

const FIRST_ID := 2
const LONG_COLUMN := 16  # shorter ones are not worth a stored list of ids
const MOST_ID_LISTS := 16
const LONGEST_SAFE_ID := 64  # in characters, each of which may take four bytes

var world := ""
## The lists of ids that the world keeps: one for each long request of the last frame.
var id_lists := {}

var _next_list := 0


## Unless the line is [param alone], it is not known which lists the world will have when it comes.
func line(writes: Array[Write], ticks: int, alone: bool) -> String:
	_next_list = 0 if alone else MOST_ID_LISTS
	var opening := '{"world":%s,' % Wire.encode(world)
	var requests := PackedStringArray()
	if not writes:  # this finds a dead connection, and a fence
		requests.append(Wire.request("agent.set", opening + '"agents":[]}', FIRST_ID))
	var start := 0
	while start < writes.size():
		var end := _end_of_request(writes, start)
		requests.append(_request(writes.slice(start, end), opening, FIRST_ID + end))
		start = end
	if ticks:
		requests.append(Wire.request("world.step", opening + '"ticks":%d,"events":false}' % ticks))
	return "[%s]" % ",".join(requests)


# Reports share a request, and so do different columns of the same agents.
func _end_of_request(writes: Array[Write], start: int) -> int:
	var first := writes[start]
	var names := {first.name: true}
	var end := start + 1
	while first.kind != Write.Kind.COMMAND and end < writes.size():
		var next := writes[end]
		if next.kind != first.kind or names.has(next.name):
			break
		if first.kind == Write.Kind.COLUMN and next.ids != first.ids:
			break
		names[next.name] = true
		end += 1
	return end


func _request(writes: Array[Write], opening: String, id: int) -> String:
	var first := writes[0]
	if first.kind == Write.Kind.COMMAND:
		var members := '"sequence":%d,%s}' % [first.sequence, first.members]
		return Wire.request(first.name, opening + members, id)
	var items := PackedStringArray()
	if first.kind == Write.Kind.REPORT:
		for write in writes:
			items.append("{%s%s}" % [write.members, ',"facts":' + write.facts if write.facts else ""])
		var reports := '"partial":true,"reports":[%s]}' % ",".join(items)
		return Wire.request("action.report", opening + reports, id)
	for write in writes:
		items.append("%s:%s" % [Wire.encode(write.name), _column(write.values)])
	var columns := '"partial":true,%s,"columns":{%s}}' % [_ids(first.ids), ",".join(items)]
	return Wire.request("agent.set", opening + columns, id)


func _ids(ids: Array) -> String:
	var slot := _next_list
	if ids.size() >= LONG_COLUMN and slot < MOST_ID_LISTS:
		_next_list += 1
		if id_lists.get(slot) == ids:
			return '"id_list":"client.%d"' % slot
		if ids.all(_is_safe_id):  # one bad id would fail a stored list as a whole
			id_lists[slot] = ids if ids.is_read_only() else ids.duplicate()
			return '"id_list":"client.%d","ids":%s' % [slot, Wire.encode(ids)]
	return '"ids":' + Wire.encode(ids)


static func _is_safe_id(id: Variant) -> bool:
	return absi(id) < 1e15 if id is int else id and str(id).length() <= LONGEST_SAFE_ID


static func _column(values: Variant) -> String:
	var packed: Variant = _packed(values) if values is Array else values
	match typeof(packed):
		TYPE_PACKED_VECTOR3_ARRAY:  # of doubles, in a build of the engine with those
			var bytes: PackedByteArray = packed.to_byte_array()
			return _base64("f32" if bytes.size() == 12 * packed.size() else "f64", bytes)
		TYPE_PACKED_FLOAT64_ARRAY:
			return _base64("f64", packed.to_byte_array())
		TYPE_PACKED_FLOAT32_ARRAY:
			return _base64("f32", packed.to_byte_array())
		TYPE_PACKED_INT32_ARRAY:
			return _base64("i32", packed.to_byte_array())
	return Wire.encode(values)


# Comparing is quicker than a look at each value's type.
static func _packed(values: Array) -> Variant:
	var packed: Variant = values
	match typeof(values[0]):
		TYPE_FLOAT:
			packed = PackedFloat64Array(values)
		TYPE_INT:
			packed = PackedInt32Array(values)
		TYPE_VECTOR3:
			packed = PackedVector3Array(values)
	return packed if Array(packed) == values else values


static func _base64(type: String, bytes: PackedByteArray) -> String:
	return '{"%s":"%s"}' % [type, Marshalls.raw_to_base64(bytes)]
