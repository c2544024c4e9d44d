extends RefCounted
## A game's writes and calls on their way to the daemon. Writes are sent until the daemon has them;
## a call is sent once, after the writes before it. The order is [member older], then each held call
## behind its writes, then [member newest].

signal refused(error: ClockworkError)

const Batch := preload("batch.gd")
const Changes := preload("changes.gd")
const Link := preload("link.gd")
const Wire := preload("wire.gd")
const Write := preload("write.gd")

const MOST_REJECTIONS := 10_000
const MOST_COMMANDS := 100_000  # that wait for the daemon
const MOST_REDIRECTS := 20  # of one call

var batch := Batch.new()
var older: Array[Write] = []
var newest: Array[Write] = []
## Bad writes that the game has yet to hear of.
var rejected := []

var _link: Link
var _held: Array[Call] = []
var _most := 0  # writes that a line may have, once one has been refused whole; or 0
var _part_is_out := false  # the rest of `older` waits for its answer
var _lines_out := 0
var _sequence := 0  # of the last command made
var _settled := 0  # of the last that was answered


class Call:
	var before: Array[Write] = []
	var method: String
	var params: Dictionary
	var finish: Callable
	var redirects := 0


func _init(link: Link) -> void:
	_link = link


func is_waiting() -> bool:
	return not _held.is_empty() or _part_is_out


func calls_are_behind_writes() -> bool:
	return not _held.is_empty() and unsent().size() > newest.size()


func unsent() -> Array[Write]:
	var writes := older.duplicate()
	for held in _held:
		writes.append_array(held.before)
	writes.append_array(newest)
	return writes


## False if too many are waiting.
func command(method: String, agent: Variant, params: Dictionary) -> bool:
	if _sequence - _settled >= MOST_COMMANDS:
		return false
	var write := Write.new(Write.Kind.COMMAND, method, [agent])
	_sequence += 1
	write.sequence = _sequence
	write.members = Wire.members(params)
	newest.append(write)
	return true


## On a new connection, given the last command that the daemon has applied.
func resume(applied: int) -> void:
	Changes.drop_applied(older, applied)
	_settled = maxi(_settled, mini(applied, _sequence))
	batch.id_lists.clear()


func clear() -> void:
	older = []
	newest = []
	rejected = []
	_settled = _sequence


func hold(method: String, params: Dictionary, finish: Callable) -> void:
	var held := Call.new()
	held.before = newest
	held.method = method
	held.params = params.duplicate(true)
	held.finish = finish
	_held.append(held)
	newest = []


## Adds the newest writes to those that go next. No call may be held.
func gather() -> void:
	older.append_array(newest)
	newest = []


## Without the writes, as when there is no world for them, a call overtakes them.
func send_calls(with_writes: bool) -> void:
	while _held and not _link.destination and not (with_writes and _part_is_out):
		var held := _held[0]
		older.append_array(held.before)
		held.before = []
		if with_writes and send_part():
			return
		if with_writes and older:
			send_older(0, Callable())
		_held.pop_front()
		_link.send(Wire.request(held.method, Wire.encode(held.params)), _call_answered.bind(held))


func fail_calls(error: ClockworkError) -> void:
	while _held:
		older.append_array(_held[0].before)
		_held.pop_front().finish.call(error)


## Sends the first of [member older], if they are too many for one line.
func send_part() -> bool:
	if _most and Changes.count(older) > _most:
		_part_is_out = true
		_send(Changes.take(older, _most), 0, true, Callable())
	return _part_is_out


## [param finish] gets the reply, and whether the line must be sent again in parts.
func send_older(ticks: int, finish: Callable) -> void:
	var sent := older
	older = []
	_send(sent, ticks, false, finish)


func take_rejection() -> ClockworkError:
	if not rejected:
		return null
	var first: Dictionary = rejected[0]
	var data := {"path": first.path, "rejected": rejected}
	rejected = []
	return ClockworkError.new(int(first.code), first.message, data)


func _call_answered(reply: Variant, held: Call) -> void:
	var is_redirect: bool = reply is ClockworkError and reply.code == ClockworkError.MOVED
	if is_redirect and held.redirects < MOST_REDIRECTS:
		held.redirects += 1
		_held.insert(_held.filter(func(other: Call) -> bool: return other.redirects).size(), held)
		return
	# Answers come in order, so `older` now has only writes that were made before the call.
	var may_have_applied: bool = reply is ClockworkError or not ClockworkError.within(reply)
	if may_have_applied and batch.world in ["", held.params.get("world", "default")]:
		Changes.drop_overwritten(older, held.method, held.params)
	held.finish.call(reply)


func _send(sent: Array[Write], ticks: int, is_part: bool, finish: Callable) -> void:
	var line := batch.line(sent, ticks, _lines_out == 0)
	_lines_out += 1
	_link.send(line, _line_answered.bind(sent, is_part, finish))


func _line_answered(reply: Variant, sent: Array[Write], is_part: bool, finish: Callable) -> void:
	_lines_out -= 1
	if reply is not Array:
		batch.id_lists.clear()
	# The daemon may refuse a batch whole, for its length or for something in it.
	var whole := ClockworkError.within(reply) if reply is Dictionary else null
	var again := whole and whole.code != ClockworkError.INTERNAL and not sent.is_empty()
	if again:
		_narrow(sent, whole)
	elif whole:
		refused.emit(whole)
	elif reply is Array:
		sent = _settle(sent, reply)
	older.assign(sent + older if is_part else older + sent)
	_part_is_out = _part_is_out and not is_part
	if finish:
		finish.call(reply, again)


# Halving finds the size that fits in a line, or the one write that spoils it.
func _narrow(sent: Array[Write], error: ClockworkError) -> void:
	_most = Changes.count(sent) >> 1
	if _most:
		return
	_reject(sent[0], error)
	if sent[0].facts:
		sent[0].facts = ""
	else:
		sent.clear()


func _reject(write: Write, error: ClockworkError) -> void:
	_settled = maxi(_settled, write.sequence)
	if rejected.size() < MOST_REJECTIONS:
		rejected.append(
			{"code": error.code, "message": error.message, "path": error.path, "id": write.ids[0]}
		)


# Returns what has to be sent again.
func _settle(sent: Array[Write], reply: Array) -> Array[Write]:
	var again: Array[Write] = []
	var start := 0
	for answer: Dictionary in reply:
		var end := int(answer.id) - Batch.FIRST_ID
		if end < start:
			break  # at world.step
		if _must_repeat(sent[start] if start < end else null, answer):
			again.append_array(sent.slice(start, end))
		start = end
	return again


func _must_repeat(first: Write, answer: Dictionary) -> bool:
	var error := ClockworkError.within(answer)
	if not error:
		_settled = maxi(_settled, first.sequence if first else 0)
		if rejected.size() < MOST_REJECTIONS:
			rejected.append_array(answer.result.get("rejected", []).map(Wire.decode_event))
		return false
	# An unknown brain, unlike an unknown world, is the fault of one write.
	var is_gone := error.code == ClockworkError.NOT_FOUND and error.path == "world"
	var is_passing := is_gone or error.code in [ClockworkError.INTERNAL, ClockworkError.FENCED]
	if first and first.sequence and not is_passing:
		_reject(first, error)
		return false
	batch.id_lists.clear()
	refused.emit(error)
	return is_passing
