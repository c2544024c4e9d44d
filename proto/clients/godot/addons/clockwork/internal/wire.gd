extends RefCounted
## Values as JSON. Godot's own writer has no form for a vector, and leaves control characters raw.

const INTEGER_KEYS: Array[String] = ["agent", "target", "tick", "id"]

static var _control := RegEx.create_from_string("[\\x01-\\x1f]")


static func encode(value: Variant) -> String:
	match typeof(value):
		TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_FLOAT:
			return JSON.stringify(value, "", false, true)
		TYPE_VECTOR3, TYPE_VECTOR3I:
			return encode([value.x, value.y, value.z])
		TYPE_VECTOR2, TYPE_VECTOR2I:
			return encode([value.x, 0, value.y])
		TYPE_DICTIONARY:
			return "{%s}" % members(value)
	if typeof(value) < TYPE_ARRAY:
		return _quoted(str(value))
	var items := PackedStringArray()
	for item: Variant in value:
		items.append(encode(item))
	return "[%s]" % ",".join(items)


static func members(object: Dictionary) -> String:
	var items := PackedStringArray()
	for key: Variant in object:
		items.append("%s:%s" % [_quoted(str(key)), encode(object[key])])
	return ",".join(items)


## Whether it has no NaN and no infinity.
static func is_encodable(value: Variant) -> bool:
	match typeof(value):
		TYPE_FLOAT:
			return is_finite(value)
		TYPE_VECTOR2, TYPE_VECTOR3:
			return value.is_finite()
		TYPE_DICTIONARY:
			return value.values().all(is_encodable)
	return typeof(value) < TYPE_ARRAY or Array(value).all(is_encodable)


## Replies come in order, so [param id] is only for the caller's own use.
static func request(method: String, params: String, id: int = 1) -> String:
	return '{"jsonrpc":"2.0","id":%d,"method":%s,"params":%s}' % [id, _quoted(method), params]


## Godot reads every number as a float. This restores the integers and the position of an event,
## or of a rejected write.
static func decode_event(event: Dictionary) -> Dictionary:
	for key: String in INTEGER_KEYS:
		if event.get(key) is float:
			event[key] = int(event[key])
	if event.has("position"):
		var at: Array = event.position
		event.position = Vector3(at[0], at[1], at[2])
	return event


static func _quoted(text: String) -> String:
	if not _control.search(text):
		return JSON.stringify(text)
	var escaped := text.replace("\\", "\\\\").replace('"', '\\"')
	for found in _control.search_all(text):
		var letter := found.get_string()
		escaped = escaped.replace(letter, "\\u%04x" % letter.unicode_at(0))
	return '"%s"' % escaped
