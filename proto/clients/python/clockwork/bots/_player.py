"""The life of one bot: its connection, and a task for each of its running actions."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any, Optional

from .._client import Event
from ._bot import Action, Bot
from ._tally import CONNECT, Tally
from ._world import World


@dataclass
class Running:
    action: Action
    channel: str
    intended: float
    counted: bool = False
    task: "asyncio.Task[None]" = field(init=False)


class Player:
    def __init__(self, bot: Bot, world: World, tally: Tally, timeout: float) -> None:
        self.bot, self._world, self._tally, self._timeout = bot, world, tally, timeout
        self.connected = False
        self._running: dict[str, Running] = {}  # by run token
        self._last_tasks: dict[str, "asyncio.Task[None]"] = {}  # by channel
        self._leaving = asyncio.Event()

    @property
    def busy(self) -> bool:
        return any(not running.counted for running in self._running.values())

    def leave(self) -> None:
        self._leaving.set()

    async def live(self, intended: float) -> None:
        """Connects, plays until it has to leave or is lost, and closes."""
        bot = self.bot
        self._world.expect(bot.id)
        try:
            if await self._connect(intended):
                self._world.spawn(bot.id, bot.brain)
                await self._play()
        finally:
            self._world.remove(bot.id)

    async def _connect(self, intended: float) -> bool:
        try:
            await asyncio.wait_for(self.bot.connect(), self._timeout)
        except Exception as error:
            self._tally.error(CONNECT, error)
        else:
            self.connected = True
        self._tally.end(CONNECT, "done" if self.connected else "failed",
                        time.monotonic() - intended)
        return self.connected

    async def _play(self) -> None:
        listening = asyncio.ensure_future(self.bot.listen())
        leaving = asyncio.ensure_future(self._leaving.wait())
        await asyncio.wait([listening, leaving], return_when=asyncio.FIRST_COMPLETED)
        if listening.done():
            cause = None if listening.cancelled() else listening.exception()
            self._tally.error("listen", cause or ConnectionError("the connection has ended"))
        self.connected = False
        for running in self._running.values():
            self._count(running, "unfinished")
        tasks = [listening, leaving, *self._last_tasks.values()]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=self._timeout)
        try:
            await asyncio.wait_for(self.bot.close(), self._timeout)
        except Exception as error:
            self._tally.error("close", error)

    def hear(self, event: Event, intended: float) -> None:
        if event["type"] == "action.start":
            self._start(event, intended)
        elif event["type"] == "action.end":
            self._end(event)
        elif event["type"] == "action.update":
            if running := self._running.get(event["run"]):
                running.action.position = event["position"]
        else:
            try:
                self.bot.on_event(event)
            except Exception as error:
                self._tally.error("on_event", error)

    def _start(self, event: Event, intended: float) -> None:
        action = Action(event["action"], event.get("target"), event.get("position"),
                        event.get("params", {}))
        running = Running(action, event.get("channel", "main"), intended)
        previous = self._last_tasks.get(running.channel)
        running.task = asyncio.ensure_future(self._perform(event["run"], running, previous))
        self._running[event["run"]], self._last_tasks[running.channel] = running, running.task

    def _end(self, event: Event) -> None:
        """The brain has dropped the action, unless the bot's own report ended it."""
        running = self._running.pop(event["run"], None)
        if not running or running.counted:
            return
        if event["result"] == "timeout":
            self._tally.error(running.action.name, TimeoutError("its brain's timeout has passed"))
        results = {"done": "done", "failed": "failed", "timeout": "failed"}
        self._count(running, results.get(event["result"], "cancelled"))
        running.task.cancel()

    def _count(self, running: Running, result: str) -> None:
        if not running.counted:
            running.counted = True
            self._tally.end(running.action.name, result, time.monotonic() - running.intended)

    async def _perform(self, run: str, running: Running,
                       previous: Optional["asyncio.Task[None]"]) -> None:
        if previous and not previous.done():  # a cancelled action may still be cleaning up
            try:
                await asyncio.wait([previous])
            except asyncio.CancelledError:
                await asyncio.wait([previous])
                raise
        try:
            outcome = await self._call(running.action)
        except Exception as error:
            self._tally.error(running.action.name, error)
            outcome = False
        if not running.counted:
            self._count(running, "failed" if outcome is False else "done")
            facts = outcome if isinstance(outcome, dict) else None
            self._world.report(self.bot.id, run, outcome is not False, facts)

    async def _call(self, action: Action) -> Any:
        method = getattr(self.bot, action.name, None)
        if method is None or not hasattr(method, "is_action"):
            raise NotImplementedError(
                f"{type(self.bot).__name__} has no method {action.name} marked with @action")
        return await method(action)
