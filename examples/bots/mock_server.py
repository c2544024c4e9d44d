"""A small game server for the bots to play against. It speaks one JSON object to a line.

    python3 mock_server.py [PORT]

Each request has a number, which its reply repeats. A move is answered when the player arrives.
"""

import asyncio
import json
import math
import random
import resource
import sys
from typing import Any, Optional

Message = dict[str, Any]
WALK, RUN = 4.0, 8.0  # metres a second
MEAN_SECONDS_BETWEEN_HITS = 15


class Player:
    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self.writer = writer
        self.loop = asyncio.get_running_loop()
        self.start = self.end = [random.uniform(0, 200), 0, random.uniform(0, 200)]
        self.departs, self.seconds = 0.0, 0.0
        self.arrival: Optional[asyncio.TimerHandle] = None
        self.ambush: Optional[asyncio.TimerHandle] = None

    def position(self) -> list[float]:
        share = min(1, (self.loop.time() - self.departs) / self.seconds) if self.seconds else 1
        return [start + (end - start) * share for start, end in zip(self.start, self.end)]

    def tell(self, **message: Any) -> None:
        self.writer.write(json.dumps({**message, "position": self.position()}).encode() + b"\n")

    def halt(self) -> None:
        self.start = self.end = self.position()
        if self.arrival:
            self.arrival.cancel()

    def move(self, request: Message) -> None:
        self.halt()
        self.end, self.departs = request["to"], self.loop.time()
        self.seconds = math.dist(self.start, self.end) / (RUN if request["run"] else WALK)
        self.arrival = self.loop.call_later(self.seconds,
                                            lambda: self.tell(number=request["number"]))

    def await_hit(self) -> None:
        seconds = random.expovariate(1 / MEAN_SECONDS_BETWEEN_HITS)
        self.ambush = self.loop.call_later(seconds, self.hit)

    def hit(self) -> None:
        x, y, z = self.position()
        angle = random.uniform(0, math.tau)
        self.tell(hit_from=[x + 2 * math.cos(angle), y, z + 2 * math.sin(angle)])
        self.await_hit()

    def handle(self, request: Message) -> None:
        if request["do"] == "move":
            self.move(request)
            return
        if request["do"] == "log_in":
            self.await_hit()
        elif request["do"] == "halt":
            self.halt()
        self.tell(number=request.get("number"))


async def serve_player(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    player = Player(writer)
    try:
        async for line in reader:
            player.handle(json.loads(line))
    except ConnectionError:
        pass
    finally:
        player.halt()
        if player.ambush:
            player.ambush.cancel()
        writer.close()


async def serve(port: int) -> None:
    server = await asyncio.start_server(serve_player, "127.0.0.1", port, backlog=4096)
    print(f"listening on 127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    try:
        asyncio.run(serve(int(sys.argv[1]) if sys.argv[1:] else 7900))
    except KeyboardInterrupt:
        pass
