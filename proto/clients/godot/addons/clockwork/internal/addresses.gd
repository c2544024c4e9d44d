extends RefCounted
## The daemons that a client may connect to, and which of them comes next.

const Channel := preload("channel.gd")
const TcpChannel := preload("tcp_channel.gd")
const WebSocketChannel := preload("websocket_channel.gd")

static var _form := RegEx.create_from_string(
	"(?i)^(?<scheme>tls://|wss?://|)\\[?(?<host>[^/\\s]+?)\\]?:(?<port>\\d{1,5})(?<path>/\\S*|)$"
)

var current: String
## What is wrong with the list, or "".
var fault := ""

var _listed := PackedStringArray()
var _scheme: String
var _trust: TLSOptions
var _index := 0
var _untried := 0  # before the requests that wait are failed


func _init(list: String, tls_ca: String, tls_verify: bool) -> void:
	for text in list.split(","):
		_listed.append(text.strip_edges())
	current = _listed[0]
	connected()
	for address in _listed:
		if not _is_valid(address):
			fault = "expected HOST:PORT, found '%s'" % address
			return
		if _scheme_of(address) != _scheme_of(current):
			fault = "expected the same scheme on every address, found '%s'" % list
	_scheme = _scheme_of(current)
	if _scheme in ["tls://", "wss://"]:
		_choose_trust(tls_ca if tls_ca else OS.get_environment("CLOCKWORK_TLS_CA"), tls_verify)
	elif tls_ca or not tls_verify:
		fault = "expected tls://HOST:PORT, found '%s'" % list


func open() -> Channel:
	var parts := _form.search(current)
	if _scheme.begins_with("ws"):
		var has_path := parts.get_string("path").length() > 1
		return WebSocketChannel.new(current if has_path else current.path_join("rpc"), _trust)
	return TcpChannel.new(parts.get_string("host"), int(parts.get_string("port")), _trust)


func connected() -> void:
	_untried = _listed.size() - 1


## False if the node gave no address that it can use. A node cannot turn TLS off.
func redirect(to: Dictionary) -> bool:
	var place := str(to.get("address"))
	if _scheme.begins_with("ws"):
		place = str(to.get("http")).get_slice("://", 1)
	if not _is_valid(_scheme + place):
		return false
	current = _scheme + place
	_untried = _listed.size()
	return true


## Moves on to the next of the list. False once each has had its turn.
func fall_back() -> bool:
	_index = (_index + 1) % _listed.size()
	current = _listed[_index]
	var more := _untried > 0
	_untried = (_untried if more else _listed.size()) - 1
	return more


func _is_valid(address: String) -> bool:
	var parts := _form.search(address)
	var port := int(parts.get_string("port")) if parts else 0
	return port > 0 and port < 65536


func _scheme_of(address: String) -> String:
	return _form.search(address).get_string("scheme").to_lower()


func _choose_trust(authorities: String, verify: bool) -> void:
	var chain: X509Certificate = X509Certificate.new() if authorities and verify else null
	if chain and chain.load(authorities) != OK:
		fault = "%s: cannot use it as PEM certificates to trust" % authorities
	_trust = TLSOptions.client(chain) if verify else TLSOptions.client_unsafe()
