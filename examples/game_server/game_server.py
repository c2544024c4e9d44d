"""A game server that owns its NPCs' positions and health, and lets Clockwork decide.

    clockwork serve arena.json --data arena-data
    PYTHONPATH=/usr/share/clockwork/proto/clients/python python3 game_server.py [HOST:PORT]
"""

import math
import sys
import time
from dataclasses import dataclass
from typing import Optional

import clockwork

FRAME_SECONDS = 1 / 30
STRIDE, REACH, SWING_FRAMES, DAMAGE = 0.4, 1.0, 8, 25


@dataclass
class Npc:
    position: list[float]
    health: float = 100
    order: Optional[clockwork.Event] = None  # the action.start that it is carrying out
    frames_in_reach: int = 0


npcs = {"ada": Npc([-4, 0, 3]), "bo": Npc([4, 0, 3]), "zoë": Npc([0, 0, 8])}


def walk(npc: Npc, goal: list[float]) -> bool:
    """Takes one stride, unless the goal is in reach."""
    distance = math.dist(npc.position, goal)
    if distance > REACH:
        npc.position = [at + (to - at) * STRIDE / distance for at, to in zip(npc.position, goal)]
    return distance <= REACH


def perform(client: clockwork.Client, name: str, npc: Npc, order: clockwork.Event) -> None:
    rival = npcs.get(order.get("target", ""))
    npc.frames_in_reach += walk(npc, rival.position if rival else order["position"])
    if npc.frames_in_reach < SWING_FRAMES:
        return
    if rival:
        rival.health = max(0, rival.health - DAMAGE)
    else:
        npc.health = 100
    client.report(name, order["run"], "done")
    npc.order = None


def handle(client: clockwork.Client, event: clockwork.Event) -> None:
    name = event["agent"]
    if not (npc := npcs.get(name)):
        return
    if event["type"] == "agent.missing":
        client.spawn(name, "duellist", {"position": npc.position, "health": npc.health})
    elif event["type"] == "action.start":
        npc.order, npc.frames_in_reach = event, 0
        print(f"{name} starts {event['action']} {event['run']} health {npc.health:g}", flush=True)
    elif event["type"] == "action.end":
        npc.order = None
        print(f"{name} ends {event['action']} {event['run']} {event['result']}", flush=True)


def play(client: clockwork.Client) -> None:
    client.attach("arena", roster=npcs.keys)
    while True:
        for name, npc in npcs.items():
            if npc.order:
                perform(client, name, npc, npc.order)
        for name, npc in npcs.items():
            client.set(name, position=npc.position, health=npc.health)
        # While the daemon is away this gives no events, and the game goes on.
        for event in client.frame(wait=False):
            handle(client, event)
        time.sleep(FRAME_SECONDS)


def main() -> None:
    try:
        with clockwork.Client(*sys.argv[1:2]) as client:
            play(client)
    except clockwork.Error as error:
        sys.exit(f"game_server: {error}")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
