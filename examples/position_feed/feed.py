"""Lets a simulated crowd drive the players of another server.

    clockwork serve market.json
    python3 feed.py [HOST:PORT] [--area X0 Z0 X1 Z1] [--every TICKS] [--ticks N]
"""

import argparse
import json
import os
import socket
import sys
from typing import Any, Iterator

Position = list[float]


class Players:
    """Stands in for the server under test. Have these three methods speak its protocol."""

    def __init__(self) -> None:
        self.positions: dict[int, Position] = {}
        self.moves = self.departures = 0

    def join(self, bot: int, position: Position) -> None:
        self.positions[bot] = position

    def move(self, bot: int, position: Position) -> None:
        self.positions[bot] = position
        self.moves += 1

    def leave(self, bot: int) -> None:
        del self.positions[bot]
        self.departures += 1


def notifications(address: str, subscription: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Subscribes, and yields the parameters of each `tick` notification."""
    token = os.environ.get("CLOCKWORK_READ_TOKEN") or os.environ.get("CLOCKWORK_TOKEN")
    requests = [("server.auth", {"token": token})] if token else []
    host, _, port = address.rpartition(":")
    with socket.create_connection((host.strip("[]"), int(port))) as connection:
        for method, params in [*requests, ("subscribe", subscription)]:
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            connection.sendall(json.dumps(request).encode() + b"\n")
        for line in connection.makefile("rb"):
            message = json.loads(line)
            if "error" in message:
                raise ConnectionError(message["error"]["message"])
            if message.get("method") == "unsubscribed":
                raise ConnectionError("the world was deleted")
            if message.get("method") == "tick":
                yield message["params"]
    raise ConnectionError("the daemon closed the connection")


def apply(tick: dict[str, Any], players: Players) -> None:
    """Departures come first, since an id may have been spawned again."""
    for bot in tick.get("gone", []):
        if bot in players.positions:
            players.leave(bot)
    column = tick.get("changes", {}).get("position", {"ids": [], "values": []})
    for bot, position in zip(column["ids"], column["values"]):
        if bot in players.positions:
            players.move(bot, position)
        elif isinstance(bot, int):  # not a stall
            players.join(bot, position)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Lets a simulated crowd drive another server.")
    parser.add_argument("address", nargs="?", default="127.0.0.1:7700", metavar="HOST:PORT")
    parser.add_argument("--world", default="market")
    parser.add_argument("--area", nargs=4, type=float, metavar=("X0", "Z0", "X1", "Z1"),
                        help="only the bots on this part of the ground")
    parser.add_argument("--every", type=int, metavar="TICKS", help="ticks between positions")
    parser.add_argument("--ticks", type=int, metavar="N", help="stop after so many")
    return parser.parse_args()


def follow(options: argparse.Namespace) -> None:
    subscription = {"world": options.world, "types": [], "watch": ["position"],
                    "every": options.every}
    if options.area:
        x0, z0, x1, z1 = options.area
        subscription["area"] = {"min": [x0, -1000, z0], "max": [x1, 1000, z1]}
    players, ticks = Players(), 0
    for tick in notifications(options.address, subscription):
        apply(tick, players)
        if tick.get("more"):  # a large tick comes in parts
            continue
        ticks += 1
        if ticks % 30 == 0 or ticks == options.ticks:
            print(f"tick {tick['tick']}: {len(players.positions)} bots, {players.moves} moves, "
                  f"{players.departures} left", flush=True)
        if ticks == options.ticks:
            return


if __name__ == "__main__":
    try:
        follow(parse_options())
    except KeyboardInterrupt:
        pass
    except (OSError, ValueError) as error:
        sys.exit(f"feed: {error}")
