extends RefCounted
## Operations on lists of writes, which are in the order of their making.

const Write := preload("write.gd")

const MOST_OPEN_COLUMNS := 32


## A column counts once for each of its agents.
static func count(writes: Array[Write]) -> int:
	var total := 0
	for write in writes:
		total += write.ids.size()
	return total


static func set_fact(writes: Array[Write], agent: Variant, fact: String, value: Variant) -> void:
	var column := _open_column(writes, fact)
	if not column:
		column = Write.new(Write.Kind.COLUMN, fact, [], [])
		column.is_open = true
		writes.append(column)
	column.ids.append(agent)
	column.values.append(value)


## Removes the first so many, and returns them.
static func take(writes: Array[Write], most: int) -> Array[Write]:
	var taken: Array[Write] = []
	while most > 0 and most >= writes[0].ids.size():
		most -= writes[0].ids.size()
		taken.append(writes.pop_front())
	if most > 0:
		var rest := writes[0]
		taken.append(
			Write.new(rest.kind, rest.name, rest.ids.slice(0, most), rest.values.slice(0, most))
		)
		rest.ids = rest.ids.slice(most)
		rest.values = rest.values.slice(most)
	return taken


## Also across reports, so that they stay few while the daemon is slow or away.
static func keep_last_values(writes: Array[Write], across_commands: bool) -> void:
	var last := {}  # by fact, its last column
	var seen := {}  # by fact, the agents of the columns so far; made only if those differ
	for index in range(writes.size() - 1, -1, -1):
		var write := writes[index]
		if write.kind == Write.Kind.COMMAND and not across_commands:
			break
		if write.kind != Write.Kind.COLUMN or last.get_or_add(write.name, write) == write:
			continue
		if write.ids == last[write.name].ids:
			write.ids = []
			continue
		var later: Dictionary = seen.get_or_add(write.name, {})
		for agent: Variant in [] if later else last[write.name].ids:
			later[str(agent)] = true
		write.filter(func(agent: String) -> bool: return not later.has(agent))
		for agent: Variant in write.ids:
			later[str(agent)] = true
	_drop_empty(writes)


## What came before a command that the daemon has applied, has been applied too.
static func drop_applied(writes: Array[Write], sequence: int) -> void:
	for index in range(writes.size() - 1, -1, -1):
		if writes[index].sequence > 0 and writes[index].sequence <= sequence:
			writes.assign(writes.slice(index + 1))
			return


## Drops the facts that must not be sent after that call, because it replaces them.
static func drop_overwritten(writes: Array[Write], method: String, params: Dictionary) -> void:
	if method not in ["agent.remove", "agent.spawn", "agent.set"]:
		return
	for write in writes:
		if write.kind != Write.Kind.COLUMN:
			continue
		var lost := {}
		if method != "agent.set" or params.get("columns", {}).has(write.name):
			for agent: Variant in params.get("ids", []):
				lost[_key_of(agent)] = true
		for row: Dictionary in params.get("agents", []):
			if row.get("facts", {}).has(write.name):
				lost[_key_of(row.get("id"))] = true
		write.filter(func(agent: String) -> bool: return not lost.has(agent))
	_drop_empty(writes)


static func _key_of(agent: Variant) -> String:
	return str(int(agent) if agent is float else agent)


static func _drop_empty(writes: Array[Write]) -> void:
	writes.assign(writes.filter(func(write: Write) -> bool: return not write.ids.is_empty()))


# A fact cannot pass a report or a command, nor a map its own entry.
static func _open_column(writes: Array[Write], fact: String) -> Write:
	for index in range(writes.size() - 1, maxi(writes.size() - MOST_OPEN_COLUMNS, 0) - 1, -1):
		var write := writes[index]
		if write.kind == Write.Kind.COLUMN and write.name == fact:
			return write if write.is_open else null
		var overlaps := write.name.begins_with(fact + ".") or fact.begins_with(write.name + ".")
		if write.kind != Write.Kind.COLUMN or overlaps:
			break
	return null
