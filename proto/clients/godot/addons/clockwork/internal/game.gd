extends RefCounted
## Being a world's game: attaching, frames, and taking both up again on a new connection.

signal notified(method: String, params: Dictionary)

const Changes := preload("changes.gd")
const Inbox := preload("inbox.gd")
const Link := preload("link.gd")
const Outbox := preload("outbox.gd")
const Wire := preload("wire.gd")
const Write := preload("write.gd")

const MOST_TICKS_BEHIND := 60

var inbox := Inbox.new()
var outbox: Outbox
## Why it is no world's game, nor about to be one again.
var detached := _not_attached()
## Of a frame, not yet reported.
var refusal: ClockworkError
## On this connection.
var attached := false
var tick := 0
var gaps := 0

var _link: Link
var _roster: Callable
var _types: Variant
var _lease: Variant  # so that a reconnect cannot oust a later game
var _cursor: Variant
var _subscription := 0
var _busy := false  # an attach or a frame awaits its reply
var _due := false  # a frame waits to be sent
var _gap := false  # the cursor was refused
var _owed := 0  # ticks not yet asked for
var _asked := 0  # ticks asked for without an answer
var _goal := 0  # where those lead
var _first_attach := false  # since the game called `attach`
var _gathered := false  # the due frame's writes are being sent in parts
var _withheld := false  # the last frame failed for a bad write, and kept events back


func _init(link: Link) -> void:
	_link = link
	outbox = Outbox.new(link)
	outbox.refused.connect(_refused)
	link.notified.connect(_notified)
	link.lost.connect(_lost)


func is_answered() -> bool:
	return not _due and not _busy


func attach(world: String, roster: Callable, types: Array) -> void:
	outbox.batch.world = world
	_roster = roster
	_types = null
	if types:
		_types = types + ["action.start", "action.end"]
	_lease = null
	_first_attach = true
	_gathered = false
	detached = null
	refusal = null
	_link.keep_open = true


## Attaching again by itself would take the world back from the game that replaced it.
func detach(reason: ClockworkError) -> void:
	detached = reason
	attached = false
	_link.keep_open = false
	_owed = 0
	_asked = 0
	if _subscription:
		var params := '{"subscription":%d}' % _subscription
		_link.send(Wire.request("unsubscribe", params), _unsubscribed)


func stop_frames() -> void:
	_due = false
	_owed = 0


## Detaches, and forgets the world with its writes and events.
func leave() -> void:
	if not detached:
		detach(_not_attached())
	stop_frames()
	outbox.clear()
	inbox = Inbox.new()
	refusal = null
	tick = 0
	_cursor = null
	_gap = false
	_withheld = false


func ask(ticks: int) -> void:
	if _due:
		Changes.keep_last_values(outbox.newest, not attached)
	if not detached:
		var behind := mini(_owed + ticks, MOST_TICKS_BEHIND) if attached else 0
		_owed = maxi(maxi(_owed, ticks), behind)
		_due = true


## Sends the calls, and the attach or the frame, that are due.
func advance() -> void:
	# Writes need the attach, which finds a fence, so a call behind some waits for it.
	if attached or detached or not outbox.calls_are_behind_writes():
		outbox.send_calls(attached)
	if not _link.ready or _busy or detached:
		return
	if not attached:
		_send_attach()
	elif _due and not refusal and not outbox.is_waiting():
		_send_frame()


## A game that makes a bad write in every frame must still get its events.
func take_rejection() -> ClockworkError:
	var error := null if _withheld or _first_attach else outbox.take_rejection()
	_withheld = error and inbox.has_events()
	return error


static func _not_attached() -> ClockworkError:
	return ClockworkError.new(ClockworkError.WRONG_STATE, "call attach before frame")


# One batch, so that no tick falls between `running` and the subscription.
func _send_attach() -> void:
	var world := outbox.batch.world
	var roster: Variant = _roster.call() if _roster else null
	var first := Wire.encode({"world": world, "roster": roster, "lease": _lease})
	var second := Wire.encode({"world": world, "types": _types, "since": _cursor})
	var requests := [Wire.request("world.attach", first), Wire.request("subscribe", second)]
	_link.send("[%s,%s]" % requests, _attach_answered)
	_busy = true


func _attach_answered(reply: Variant) -> void:
	_busy = false
	if reply is ClockworkError:
		return
	var unsubscribed := ClockworkError.within(reply, 1)
	if not unsubscribed:
		_subscription = int(reply[1].result.subscription)
	var error := ClockworkError.within(reply)
	if not error:
		_lease = int(reply[0].result.lease)
		error = null if _cursor else unsubscribed
	if error and error.code == ClockworkError.INTERNAL and not _first_attach:
		_link.drop(error)  # its store is away; it tries again after a pause
	elif error:
		detach(error)
	elif unsubscribed:
		_cursor = null
		_gap = true
	else:
		_begin(reply[0].result, reply[1].result.cursor)


func _begin(world: Dictionary, cursor: String) -> void:
	attached = true
	tick = int(world.tick)
	if _first_attach:  # any so far are of a world that it has left
		outbox.rejected = []
	_first_attach = false
	_owed += maxi(0, mini(_asked, _goal - tick))
	_asked = 0
	gaps += int(_gap)
	_gap = false
	if not _cursor:
		inbox.reconcile(world.running, tick)
		inbox.release()
	_cursor = cursor
	outbox.resume(int(world.sequence))
	_catch_up(world.get("missing", []))


func _catch_up(missing: Array) -> void:
	var queued := {}
	for write in outbox.unsent():
		queued[str(write.ids[0]) if write.name == "agent.spawn" else write] = true
	# After a power cut, the daemon may have forgotten a report that it acknowledged.
	for report: Write in inbox.reports.values():
		if not queued.has(report):
			outbox.newest.append(report)
	inbox.missing = []
	for agent: Variant in missing:
		var event := Wire.decode_event({"type": "agent.missing", "tick": tick, "agent": agent})
		if not queued.has(str(event.agent)):
			inbox.missing.append(event)


func _send_frame() -> void:
	if not _gathered:
		outbox.gather()
	_gathered = outbox.send_part()
	if _gathered:
		return
	_asked = _owed
	_goal = tick + _owed
	stop_frames()
	_busy = true
	outbox.send_older(_asked, _frame_answered)


func _frame_answered(reply: Variant, again: bool) -> void:
	_busy = false
	_due = _due or reply is ClockworkError or again
	if reply is ClockworkError:
		return
	if again:
		_owed += _asked
		_gathered = true
	elif _asked:
		_refused(ClockworkError.within(reply, -1))
	_asked = 0


func _refused(error: ClockworkError) -> void:
	if not error or not attached:  # the frame may be of a world that it has left
		return
	if error.code in [ClockworkError.FENCED, ClockworkError.NOT_FOUND]:
		detach(error)
	elif not refusal:
		refusal = error


func _unsubscribed(_reply: Variant) -> void:
	_subscription = 0


func _lost(error: ClockworkError) -> void:
	attached = false
	_gathered = false
	_subscription = 0
	if error.code != ClockworkError.MOVED:
		outbox.fail_calls(error)
	if error.code == ClockworkError.FORBIDDEN and not detached:
		detach(error)


func _notified(method: String, params: Dictionary) -> void:
	if not _subscription or int(params.get("subscription", 0)) != _subscription:
		notified.emit(method, params)
	elif attached and method == "unsubscribed" and params.has("address"):
		_link.move(params)
	elif attached and method == "unsubscribed":
		var message := "world '%s' was deleted" % outbox.batch.world
		detach(ClockworkError.new(ClockworkError.NOT_FOUND, message))
	elif attached and method == "tick":
		for event: Dictionary in params.events:
			inbox.add(Wire.decode_event(event))
		_cursor = params.cursor
		if not params.get("more"):
			tick = maxi(tick, int(params.tick))
			inbox.release()
