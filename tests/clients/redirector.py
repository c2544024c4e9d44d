"""Stands for a node of a fleet that owns no world."""

import json
import socketserver
import threading


class Handler(socketserver.StreamRequestHandler):
    def answer(self, request):
        if request["method"].startswith("server."):
            return {"jsonrpc": "2.0", "id": request["id"], "result": {}}
        self.server.redirects += 1
        return {"jsonrpc": "2.0", "id": request["id"], "error": {
            "code": -32007, "message": "elsewhere", "data": {"address": self.server.owner}}}

    def handle(self):
        try:
            for line in self.rfile:
                message = json.loads(line)
                reply = (list(map(self.answer, message)) if isinstance(message, list)
                         else self.answer(message))
                self.wfile.write(json.dumps(reply, separators=(",", ":")).encode() + b"\n")
        except ConnectionError:
            pass


class Redirector(socketserver.ThreadingTCPServer):
    """Sends every request about a world to `owner`."""

    daemon_threads = True

    def __init__(self, owner):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.owner, self.redirects = owner or self.address, 0
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def close(self):
        self.shutdown()
        self.server_close()
