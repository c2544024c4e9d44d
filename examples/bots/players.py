"""Bots that log in to mock_server.py, walk, chat and flee when they are hit.

    python3 players.py --bots 2000 --ramp 10 --seconds 20 --threshold 'chat.p99 < 500'
"""

import argparse
import asyncio
import itertools
import json
from pathlib import Path
from typing import Any

from clockwork import bots


class Player(bots.Bot):
    brain = "player"

    def __init__(self) -> None:
        self.numbers = itertools.count()
        self.replies: dict[int, "asyncio.Future[None]"] = {}

    async def connect(self) -> None:
        host, _, port = self.options.server.rpartition(":")
        self.reader, self.writer = await asyncio.open_connection(host, int(port))

    async def close(self) -> None:
        self.writer.close()

    async def listen(self) -> None:
        """What the server says goes back to the brain."""
        async for line in self.reader:
            message = json.loads(line)
            self.set(position=message["position"])
            if "hit_from" in message:
                self.send("hit", **{"from": message["hit_from"]})
            elif (reply := self.replies.pop(message["number"], None)) and not reply.done():
                reply.set_result(None)

    def write(self, **request: Any) -> None:
        self.writer.write(json.dumps(request).encode() + b"\n")

    async def ask(self, **request: Any) -> None:
        number = next(self.numbers)
        self.replies[number] = asyncio.get_running_loop().create_future()
        self.write(number=number, **request)
        try:
            await self.replies[number]
        finally:
            self.replies.pop(number, None)

    @bots.action
    async def log_in(self, action: bots.Action) -> None:
        await self.ask(do="log_in", name=self.id)

    @bots.action
    async def chat(self, action: bots.Action) -> None:
        await self.ask(do="chat", line=action.params["line"])

    @bots.action
    async def walk(self, action: bots.Action) -> None:
        try:
            await self.ask(do="move", to=action.position, run=False)
        except asyncio.CancelledError:  # the brain has changed its mind
            self.write(do="halt")
            raise

    @bots.action
    async def flee(self, action: bots.Action) -> None:
        await self.ask(do="move", to=action.position, run=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Plays bots against mock_server.py.")
    parser.add_argument("--server", default="127.0.0.1:7900", metavar="HOST:PORT")
    bots.main(Player, Path(__file__).with_name("town.json"), parser)
