"""The bots' side of their world. The client blocks, so it lives on a thread of its own."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Callable, Optional, TypeVar

from .._client import Client, Event
from .._errors import Code, Error

Result = TypeVar("Result")
Write = Callable[[], object]


class World:
    """Writes wait for the next frame, and then apply in the order in which they were made."""

    def __init__(self, client: Client, name: Optional[str]) -> None:
        self.name = name or ""
        self.tick_rate = 0.0
        self.lock_step = True
        self._client = client
        self._thread = ThreadPoolExecutor(1, "clockwork-client")
        self._writes: list[Write] = []
        self._joining: dict[str, list[Write]] = {}  # of agents that are not spawned yet
        self._present: set[str] = set()

    async def _call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)

    async def open(self, brain: str) -> None:
        await self._call(self._open, brain)

    def _open(self, brain: str) -> None:
        self.name = self.name or self._only_world()
        world = self._client.call("world.get", world=self.name, hash=False)
        if world["actions"] != "external":
            raise Error(Code.WRONG_STATE, f"world '{self.name}' simulates its actions, but the "
                        "bots must perform them: give it \"actions\": \"external\"")
        if brain not in world["brains"]:
            self._client.call("brain.get", name=brain)
        self.tick_rate = world["tick_rate"]
        self.lock_step = world["clock"] == "manual" or world["paused"]
        self._client.attach(self.name)

    def _only_world(self) -> str:
        names = [world["world"] for world in self._client.call("world.list")["worlds"]]
        if len(names) != 1:
            raise Error(Code.INVALID, f"the daemon has {len(names)} worlds: name one with --world")
        return str(names[0])

    async def close(self) -> None:
        await self._call(self._client.close)
        self._thread.shutdown()

    @property
    def tick(self) -> int:
        return self._client.tick

    def _queue(self, agent: str, write: Write) -> None:
        if agent in self._present:
            self._writes.append(write)
        elif agent in self._joining:
            self._joining[agent].append(write)

    def expect(self, agent: str) -> None:
        """Keeps the agent's writes until it is spawned."""
        self._joining[agent] = []

    def spawn(self, agent: str, brain: str) -> None:
        self._present.add(agent)
        self._writes += [partial(self._client.spawn, agent, brain), *self._joining.pop(agent)]

    def remove(self, agent: str) -> None:
        if self._joining.pop(agent, None) is None:
            self._queue(agent, partial(self._client.remove, agent))
        self._present.discard(agent)

    def set(self, agent: str, facts: dict[str, Any]) -> None:
        self._queue(agent, partial(self._client.set, agent, **facts))

    def send(self, agent: str, event: str, data: dict[str, Any]) -> None:
        self._queue(agent, partial(self._client.event, agent, event, data))

    def report(self, agent: str, run: str, done: bool, facts: Optional[dict[str, Any]]) -> None:
        self._queue(agent, partial(self._client.report, agent, run, "done" if done else "failed"))
        if facts:
            self.set(agent, facts)

    async def frame(self, ticks: int) -> tuple[list[Event], list[Exception]]:
        """The events, and the writes that were refused."""
        writes, self._writes = self._writes, []
        return await self._call(self._frame, writes, ticks if self.lock_step else 0)

    def _frame(self, writes: list[Write], ticks: int) -> tuple[list[Event], list[Exception]]:
        refused: list[Exception] = []
        for write in writes:
            try:
                write()
            except (TypeError, ValueError, Error) as error:
                refused.append(error)
        try:
            return self._client.frame(ticks), refused
        except Error as error:
            if "rejected" not in error.data:
                raise
            return [], [*refused, error]
