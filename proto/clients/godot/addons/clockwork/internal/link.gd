extends RefCounted
## One connection that is made again when it breaks, and the requests that wait on it.

signal notified(method: String, params: Dictionary)
signal lost(error: ClockworkError)

const Addresses := preload("addresses.gd")
const Channel := preload("channel.gd")
const Wire := preload("wire.gd")

const FIRST_PAUSE := 0.05
const LONGEST_PAUSE := 1.0
const LONGEST_GAP := 1.0
const MOVE_PAUSE := 0.01  # more for each redirect in a row, as while a world is handed over

var timeout: float
var keep_open := false
## Whether the daemon has accepted the greeting, and has not sent the client elsewhere since.
var ready := false
## Why it is not ready, or null.
var failure: ClockworkError
## Where to go once every request has its answer; empty unless it is moving.
var destination := {}

var _addresses: Addresses
var _greeting: String
var _channel: Channel
var _unsent := PackedStringArray()
var _pending: Array[Dictionary] = []  # each has a deadline, and what to call with the answer
var _has_next_address := false  # which the requests that wait have yet to try
var _moves := 0  # redirects since the last other answer
var _ready_by := 0.0
var _retry_at := 0.0
var _pause := FIRST_PAUSE
var _clock := 0.0
var _clock_read := Time.get_ticks_usec()


func _init(addresses: Addresses, token: String, seconds: float) -> void:
	_addresses = addresses
	timeout = seconds
	# Also without a token, since a daemon that is full answers whatever comes first.
	_greeting = Wire.request("server.info", "{}")
	if token:
		_greeting = Wire.request("server.auth", Wire.encode({"token": token}))


## Leaves out long gaps, so that a game that loads a level does not blame the daemon.
func now() -> float:
	var real := Time.get_ticks_usec()
	_clock += minf((real - _clock_read) / 1e6, LONGEST_GAP)
	_clock_read = real
	return _clock


## [param finish] is given the reply, or a ClockworkError if none will come.
func send(line: String, finish: Callable) -> void:
	_unsent.append(line)
	_pending.append({"deadline": now() + timeout, "finish": finish})


func has_unsent() -> bool:
	return not _unsent.is_empty()


func move(to: Dictionary) -> void:
	destination = to.merged({"address": ""})
	ready = false


## Does what can be done now. Returns whether anything arrived.
func pump() -> bool:
	if not _channel and not _connect_if_due():
		return false
	var channel := _channel
	if ready or destination:
		for line in _unsent:
			channel.send(line)
		_unsent.clear()
	var lines := channel.exchange()
	for line in lines:
		if _channel == channel:
			_dispatch(line)
	if _channel == channel:
		_check_connection()
	return not lines.is_empty()


## Closing leaves no late reply to be taken for that of another request.
func time_out() -> ClockworkError:
	var is_caused := failure and failure.code != ClockworkError.TIMEOUT
	var cause := " (%s)" % failure if is_caused else ""
	drop(_fault(ClockworkError.TIMEOUT, "no answer in %s s%s" % [timeout, cause]))
	return failure


## With [param patient], requests that were never sent may wait for another address.
func drop(error: ClockworkError, patient: bool = false) -> void:
	if _channel:
		_channel.close()
	_channel = null
	_has_next_address = _choose_next(patient and not ready and not destination)
	ready = false
	failure = error
	if _has_next_address:
		return
	var failed := _pending
	_pending = []
	_unsent.clear()
	for request in failed:
		request.finish.call(error)
	lost.emit(error)


func _fault(code: int, reason: String) -> ClockworkError:
	return ClockworkError.new(code, "%s: %s" % [_addresses.current, reason])


func _connect_if_due() -> bool:
	var is_urgent := _has_next_address or (not _pending.is_empty() and _moves == 0)
	if not is_urgent and not ((keep_open or _pending) and now() >= _retry_at):
		return false
	_has_next_address = false
	_ready_by = now() + timeout
	_channel = _addresses.open()
	_channel.send(_greeting)
	return true


func _check_connection() -> void:
	if destination and not _pending:
		drop(_fault(ClockworkError.MOVED, "the world has moved"))
	elif _channel.failure:
		drop(_fault(ClockworkError.DISCONNECTED, _channel.failure), true)
	elif _pending and now() >= _pending[0].deadline:
		time_out()
	elif not ready and not destination and now() >= _ready_by:
		time_out()


func _dispatch(line: String) -> void:
	var parser := JSON.new()
	var message: Variant = parser.data if parser.parse(line) == OK else null
	var is_single: bool = message is Dictionary and message.has("jsonrpc")
	var is_greeted := ready or not destination.is_empty()
	if is_single and message.has("method"):
		notified.emit(message.method, message.get("params", {}))
	elif is_single and not is_greeted:
		_end_greeting(ClockworkError.within(message))
	elif (is_single or (message is Array and message)) and is_greeted and _pending:
		_answer(message)
	else:
		drop(_fault(ClockworkError.DISCONNECTED, "what it sent is not Clockwork's protocol"), true)


func _end_greeting(refusal: ClockworkError) -> void:
	if refusal:
		drop(refusal, true)
		return
	ready = true
	failure = null
	_pause = FIRST_PAUSE
	_addresses.connected()


func _answer(reply: Variant) -> void:
	var error := ClockworkError.within(reply)
	var is_redirect := error and error.code == ClockworkError.MOVED
	if is_redirect:
		move(error.data)
	elif ready:
		_moves = 0
	_pending.pop_front().finish.call(error if is_redirect else reply)


# Chooses the address and the time of the next connection. True if waiting requests may use it.
func _choose_next(patient: bool) -> bool:
	var has_moved := not destination.is_empty() and _addresses.redirect(destination)
	destination = {}
	if has_moved:
		_retry_at = now() + minf(_moves * MOVE_PAUSE, LONGEST_PAUSE / 4)
		_moves += 1
		return false
	_moves = 0
	if _addresses.fall_back() and patient:
		return true
	_retry_at = now() + _pause
	_pause = minf(2 * _pause, LONGEST_PAUSE)
	return false
