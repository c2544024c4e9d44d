extends "channel.gd"
## Messages over a WebSocket, which is all that a web export has.

const BUFFER_BYTES := 1 << 25  # above the daemon's default for one message

var _peer := WebSocketPeer.new()
var _unsent := PackedStringArray()


func _init(url: String, trust: TLSOptions) -> void:
	_peer.inbound_buffer_size = BUFFER_BYTES
	_peer.outbound_buffer_size = BUFFER_BYTES
	_peer.connect_to_url(url, trust)


func send(line: String) -> void:
	_unsent.append(line)


func exchange() -> PackedStringArray:
	_peer.poll()
	if _peer.get_ready_state() == WebSocketPeer.STATE_OPEN:
		for line in _unsent:
			if _peer.send_text(line) != OK:
				failure = "the WebSocket could not take a message"
				break
		_unsent.clear()
	var lines := PackedStringArray()
	while _peer.get_available_packet_count() > 0:
		lines.append(_peer.get_packet().get_string_from_utf8())
	if _peer.get_ready_state() == WebSocketPeer.STATE_CLOSED:
		failure = "the WebSocket was refused or closed"
	return lines


func close() -> void:
	_peer.close(-1)
