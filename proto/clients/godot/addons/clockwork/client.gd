class_name ClockworkClient
extends RefCounted
## A connection to a daemon, made when it is first needed and again when it breaks.
##
## Nothing blocks unless it is told to wait, which a web export must never ask for. Methods that
## return a bool return false on failure, and [member error] then says why. An id is a String or an
## int.

## For what a call of "subscribe" asked for.
signal notified(method: String, params: Dictionary)

const Addresses := preload("internal/addresses.gd")
const Changes := preload("internal/changes.gd")
const Game := preload("internal/game.gd")
const Link := preload("internal/link.gd")
const Wire := preload("internal/wire.gd")
const Write := preload("internal/write.gd")

const POLL_MICROSECONDS := 100  # Godot cannot wait on a socket

## Why the last method failed. [method frame] sets it to null when it succeeds.
var error: ClockworkError
## Whether it is connected, and its world's game, as far as it knows.
var attached: bool:
	get:
		return _game.attached
## Why it is not connected; null while it is, and until it has first failed.
var failure: ClockworkError:
	get:
		return _link.failure
## The last tick of its world that it has heard of.
var tick: int:
	get:
		return _game.tick
## How often it could not resume. Events other than those of open actions were lost.
var gaps: int:
	get:
		return _game.gaps

var _link: Link
var _game: Game
var _closed: ClockworkError  # why it can do no more
var _callbacks: Array[Callable] = []  # they wait until the link is done, so that they can use it


## [param address] is HOST:PORT, perhaps after tls://, ws:// or wss://; or several, with commas.
## The options are token, timeout, tls_ca and tls_verify. A bad address sets [member error].
func _init(address: String = "127.0.0.1:7700", options: Dictionary = {}) -> void:
	var addresses := Addresses.new(
		address, options.get("tls_ca", ""), options.get("tls_verify", true)
	)
	var token: String = options.get("token", OS.get_environment("CLOCKWORK_TOKEN"))
	_link = Link.new(addresses, token, options.get("timeout", 10.0))
	_game = Game.new(_link)
	_game.notified.connect(_queue_notification)
	if addresses.fault:
		_closed = ClockworkError.new(ClockworkError.INVALID, addresses.fault)
		error = _closed


## Fails the requests that are open, and drops what no frame has sent.
func close() -> void:
	if not _closed:
		_closed = ClockworkError.new(ClockworkError.DISCONNECTED, "the client is closed")
		_link.drop(_closed)
		_run_callbacks()


## Queues a call behind the writes so far. It is never sent twice: after DISCONNECTED or TIMEOUT,
## it may or may not have been applied. A frame or [method poll] brings its answer.
func request(method: String, params: Dictionary = {}) -> ClockworkReply:
	var reply := ClockworkReply.new()
	if _closed or not _check(params):
		_finish(_closed if _closed else error, reply)
	else:
		_game.outbox.hold(method, params, _finish.bind(reply))
	return reply


## The same, but it blocks until the answer is there.
func request_and_wait(method: String, params: Dictionary = {}) -> ClockworkReply:
	poll()  # so that a connection that broke while idle does not fail this call
	var reply := request(method, params)
	while not reply.is_finished:
		poll(_link.timeout)
	return reply


## Sends, receives and emits signals, waiting at most so long for anything. A frame does so too.
func poll(seconds: float = 0.0) -> void:
	var deadline := _link.now() + seconds
	while not _closed and not _exchange() and not _callbacks and _link.now() < deadline:
		OS.delay_usec(POLL_MICROSECONDS)
	_run_callbacks()


## Becomes the world's game, now and after every reconnect. [param roster] is asked each time for
## every id that the game has: the world's other agents are removed, and each id that it lacks gives
## an "agent.missing" event. [param types] limits the events besides those that start and end
## actions. Without [param wait], frames go on with it.
func attach(
	world: String = "default", roster := Callable(), types: Array = [], wait: bool = false
) -> bool:
	if not _game.detached:
		var message := "already the game of world '%s'" % _game.outbox.batch.world
		return _fail(ClockworkError.WRONG_STATE, message)
	_game.attach(world, roster, types)
	if _wait_until(func() -> bool: return not wait or _game.attached):
		return true
	if not _game.detached:
		_game.detach(error)
	return false


## Sends the writes so far and gives the world up. Once the reply has finished, with an error or
## not, the client can attach to another. Run no frame before then, but poll.
func detach() -> ClockworkReply:
	_game.stop_frames()
	var reply := request("world.detach", {"world": _game.outbox.batch.world})
	reply.finished.connect(_game.leave)
	return reply


## Sets a fact with the next frame. It refuses NaN and the infinities.
func set_fact(agent: Variant, fact: String, value: Variant) -> bool:
	if not _check(value):
		return false
	var is_shared := typeof(value) >= TYPE_DICTIONARY
	Changes.set_fact(_game.outbox.newest, agent, fact, value.duplicate() if is_shared else value)
	return true


## Sets one fact of many agents, which is far faster. [param values] is an array of any kind.
func set_column(agents: Array, fact: String, values: Variant) -> bool:
	if agents.size() != values.size():
		var message := "%d agents cannot take %d values" % [agents.size(), values.size()]
		return _fail(ClockworkError.INVALID, message)
	if agents:
		var ids := agents if agents.is_read_only() else agents.duplicate()
		_game.outbox.newest.append(Write.new(Write.Kind.COLUMN, fact, ids, values.duplicate()))
	return true


## Ends an action with the next frame, as "done" or "failed", and then sets [param facts]. It is
## sent until the daemon has it. A report of an action that has ended is ignored.
func report(agent: Variant, run: String, result: String = "done", facts: Dictionary = {}) -> bool:
	if result not in ["done", "failed"]:
		return _fail(ClockworkError.INVALID, "a result is 'done' or 'failed', not '%s'" % result)
	if facts and not _check(facts):
		return false
	if _game.inbox.is_open(agent, run) and not _game.inbox.reports.has(run):
		var write := Write.new(Write.Kind.REPORT, run, [agent])
		write.members = '"agent":%s,"run":"%s","result":"%s"' % [Wire.encode(agent), run, result]
		write.facts = Wire.encode(facts) if facts else ""
		_game.inbox.reports[run] = write
		_game.outbox.newest.append(write)
	return true


## Like the next four, it goes with the next frame, in order, and applies exactly once.
func spawn(agent: Variant, brain: String, facts: Dictionary = {}, tags: Array = []) -> bool:
	return _command(
		"agent.spawn", agent, {"ids": [agent], "brain": brain, "facts": facts, "tags": tags}
	)


func remove(agent: Variant) -> bool:
	return _command("agent.remove", agent, {"ids": [agent]})


func send_event(agent: Variant, event: String, data: Dictionary = {}) -> bool:
	return _command("agent.event", agent, {"ids": [agent], "event": event, "data": data})


## [param details] may have the perception's position, and the pair's facts.
func perceive(agent: Variant, of: Variant, sense: String, details: Dictionary = {}) -> bool:
	var perception := details.merged({"id": agent, "of": of, "sense": sense})
	return _command("agent.perceive", agent, {"perceptions": [perception]})


func tag(agent: Variant, name: String, held: bool = true) -> bool:
	var row := {"id": agent, "add_tags" if held else "remove_tags": [name]}
	return _command("agent.set", agent, {"agents": [row]})


## Sends the writes, runs [param ticks] ticks (0 for a real-time world), and returns the new events.
## Without [param wait] they are what has arrived so far, and a daemon that is away is no error. If
## it sets [member error], the events are kept for the next frame.
func frame(ticks: int = 1, wait: bool = false) -> Array[Dictionary]:
	if ticks < 0:
		_fail(ClockworkError.INVALID, "cannot run %d ticks" % ticks)
		return []
	_game.ask(ticks)
	if _wait_until(func() -> bool: return not wait or _game.is_answered()):
		error = _game.take_rejection()
	if error:
		return []
	return _game.inbox.take()


func _fail(code: int, message: String) -> bool:
	error = ClockworkError.new(code, message)
	return false


func _check(value: Variant) -> bool:
	return (
		Wire.is_encodable(value)
		or _fail(ClockworkError.INVALID, "JSON cannot hold NaN or an infinity")
	)


func _command(method: String, agent: Variant, params: Dictionary) -> bool:
	if not _check(params):
		return false
	return (
		_game.outbox.command(method, agent, params)
		or _fail(ClockworkError.OVER_LIMIT, "too many writes are waiting for the daemon")
	)


# Returns whether anything arrived, or the connection ended.
func _exchange() -> bool:
	var before := _link.failure
	var arrived := _link.pump()
	_game.advance()
	if _link.has_unsent():
		arrived = _link.pump() or arrived
	return arrived or _link.failure != before


func _wait_until(is_done: Callable) -> bool:
	var deadline := _link.now() + _link.timeout
	poll()
	while not (_closed or _game.detached or _game.refusal or is_done.call()):
		if _link.now() >= deadline:
			error = _link.time_out()
			return false
		poll(deadline - _link.now())
	error = _game.refusal if _game.refusal else _game.detached
	error = _closed if _closed else error
	_game.refusal = null
	return not error


func _finish(answer: Variant, reply: ClockworkReply) -> void:
	reply.error = ClockworkError.within(answer)
	reply.result = {} if reply.error else answer.result
	_callbacks.append(_announce.bind(reply))


func _announce(reply: ClockworkReply) -> void:
	reply.is_finished = true
	reply.finished.emit()


func _queue_notification(method: String, params: Dictionary) -> void:
	_callbacks.append(notified.emit.bind(method, params))


func _run_callbacks() -> void:
	while _callbacks:
		_callbacks.pop_front().call()
