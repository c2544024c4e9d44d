extends "channel.gd"
## Lines over TCP, with or without TLS.

const CHUNK := 1 << 16

var _host: String
var _port: int
var _trust: TLSOptions
var _lookup := IP.RESOLVER_INVALID_ID
var _untried: Array
var _tcp: StreamPeerTCP
var _tls: StreamPeerTLS
var _stream: StreamPeer  # once it is open
var _output: PackedByteArray
var _written := 0
var _input: PackedByteArray


func _init(host: String, port: int, trust: TLSOptions) -> void:
	_host = host
	_port = port
	_trust = trust
	if host.is_valid_ip_address():
		_untried = [host]
	else:
		_lookup = IP.resolve_hostname_queue_item(host)


func send(line: String) -> void:
	_output.append_array(line.to_utf8_buffer())
	_output.append(10)


func exchange() -> PackedStringArray:
	if not _stream:
		_open()
	if not _stream:
		return PackedStringArray()
	_flush()
	return _receive()


func close() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_lookup)
	if _tcp:
		_tcp.disconnect_from_host()


func _open() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		if IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_WAITING:
			return
		_untried = IP.get_resolve_item_addresses(_lookup)
		IP.erase_resolve_item(_lookup)
		_lookup = IP.RESOLVER_INVALID_ID
	if _tls:
		_shake_hands()
	elif _tcp and _tcp.poll() == OK and _tcp.get_status() != StreamPeerTCP.STATUS_NONE:
		_finish_connecting()
	elif _untried:
		_tcp = StreamPeerTCP.new()
		_tcp.connect_to_host(_untried.pop_front(), _port)
	else:
		failure = "the connection was refused" if _tcp else "cannot find the host"


func _finish_connecting() -> void:
	if _tcp.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return
	_tcp.set_no_delay(true)
	if _trust:
		_tls = StreamPeerTLS.new()
		_tls.connect_to_stream(_tcp, _host, _trust)
	else:
		_stream = _tcp


func _shake_hands() -> void:
	if _tls.get_status() == StreamPeerTLS.STATUS_HANDSHAKING:
		_tls.poll()
	if _tls.get_status() == StreamPeerTLS.STATUS_CONNECTED:
		_stream = _tls
	elif _tls.get_status() != StreamPeerTLS.STATUS_HANDSHAKING:
		failure = "TLS failed, as it does when the certificate is not trusted"


func _flush() -> void:
	while _written < _output.size():
		var outcome := _stream.put_partial_data(_output.slice(_written, _written + CHUNK))
		if outcome[0] != OK or outcome[1] == 0:
			return
		_written += outcome[1]
	_output.clear()
	_written = 0


func _is_open() -> bool:
	if _tls:
		return _tls.get_status() == StreamPeerTLS.STATUS_CONNECTED
	return _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTED


func _receive() -> PackedStringArray:
	var end := _input.size()
	while _is_open():
		_stream.poll()
		var count := _stream.get_available_bytes() if _is_open() else 0
		if count <= 0:
			break
		_input.append_array(_stream.get_partial_data(count)[1])
	if not _is_open():
		failure = "the daemon closed the connection"
	if _input.find(10, end) < 0:
		return PackedStringArray()
	end = _input.rfind(10)
	var lines := _input.slice(0, end).get_string_from_utf8().split("\n")
	_input = _input.slice(end + 1)
	return lines
