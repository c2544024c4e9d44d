"""Runs a test: lets bots join and leave on a fixed schedule, and plays their world's frames."""

import asyncio
import itertools
import time
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator, NamedTuple, Optional

from .._client import Client, Event
from .._errors import Error
from ._bot import Bot
from ._player import Player
from ._tally import Tally
from ._thresholds import Threshold, with_default
from ._world import World

MOST_TICKS_A_FRAME = 60
Progress = Callable[[dict[str, Any]], None]


class Stage(NamedTuple):
    """Over `seconds`, the number of bots goes evenly to `bots`."""

    seconds: float
    bots: int


@dataclass
class Plan:
    stages: list[Stage]
    thresholds: list[Threshold] = field(default_factory=list)
    #: Seconds for `connect` and `close`, and at the end for the actions that still run.
    timeout: float = 10.0
    #: The bots' ids are this and their numbers.
    prefix: str = "bot"

    def changes(self) -> Iterator[tuple[float, bool]]:
        """The second at which each bot joins (true) or leaves."""
        begins, bots = 0.0, 0
        for stage in self.stages:
            count = abs(stage.bots - bots)
            for index in range(count):
                yield begins + stage.seconds * index / count, stage.bots > bots
            begins, bots = begins + stage.seconds, stage.bots


class Test:
    def __init__(self, kind: type[Bot], world: World, plan: Plan, options: Any,
                 stop: asyncio.Event) -> None:
        self.kind, self.world, self.plan, self.options, self.stop = kind, world, plan, options, stop
        self.tally = Tally()
        self.players: dict[str, Player] = {}  # that have not been told to leave, oldest first
        self.lives: list["asyncio.Task[None]"] = []
        self.numbers = itertools.count(1)
        self.first_tick = world.tick
        self.ticks = 0  # that have been due
        self.ending = False

    def connected(self) -> int:
        return sum(player.connected for player in self.players.values())

    def join(self, intended: float) -> None:
        bot = self.kind()
        bot.number, bot.options, bot._world = next(self.numbers), self.options, self.world
        bot.id = f"{self.plan.prefix}{bot.number}"
        self.players[bot.id] = player = Player(bot, self.world, self.tally, self.plan.timeout)
        self.lives.append(asyncio.ensure_future(player.live(intended)))

    async def follow_stages(self) -> None:
        for second, joins in self.plan.changes():
            await self.sleep_until(second)
            if joins:
                self.join(self.tally.start + second)
            else:
                self.players.popitem()[1].leave()
        await self.sleep_until(sum(stage.seconds for stage in self.plan.stages))

    async def sleep_until(self, second: float) -> None:
        if (left := self.tally.start + second - time.monotonic()) > 0:
            await asyncio.sleep(left)

    def due(self, tick: int) -> float:
        return self.tally.start + tick / self.world.tick_rate

    async def play_frames(self) -> None:
        """The ticks' times are fixed in advance. A late frame runs all the ticks that are due."""
        while True:
            await self.sleep_until((self.ticks + 1) / self.world.tick_rate)
            first = self.ticks + 1
            owed = int((time.monotonic() - self.tally.start) * self.world.tick_rate) - self.ticks
            ticks = max(1, min(owed, MOST_TICKS_A_FRAME))
            self.ticks += ticks
            events, refused = await self.world.frame(ticks)
            for tick in range(first, self.ticks + 1):
                self.tally.lag.add(time.monotonic() - self.due(tick))
            for error in refused:
                self.tally.error("clockwork", error)
            for event in events:
                self.deliver(event, first)

    def deliver(self, event: Event, first_due: int) -> None:
        player = self.players.get(str(event["agent"]))
        if player and player.connected and not (self.ending and event["type"] == "action.start"):
            tick = event["tick"] - self.first_tick if self.world.lock_step else first_due
            player.hear(event, self.due(tick))

    async def sample(self, progress: Optional[Progress]) -> None:
        for second in itertools.count(1):
            await self.sleep_until(second)
            sample = self.tally.sample(self.connected())
            if progress:
                progress(sample)

    async def play(self) -> None:
        await self.follow_stages()
        self.ending = True
        deadline = time.monotonic() + self.plan.timeout
        while time.monotonic() < deadline and any(each.busy for each in self.players.values()):
            await asyncio.sleep(0.05)

    async def run(self, progress: Optional[Progress]) -> Optional[str]:
        """Returns why the test was cut short, if it was."""
        playing = asyncio.ensure_future(self.play())
        tasks: list["asyncio.Task[Any]"] = [
            playing, asyncio.ensure_future(self.stop.wait()),
            asyncio.ensure_future(self.play_frames()), asyncio.ensure_future(self.sample(progress))]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
            return None if playing in done else "it was interrupted"
        except Error as error:
            return f"Clockwork failed: {error}"
        finally:
            for task in tasks:
                task.cancel()
            await self.clear_up()

    async def clear_up(self) -> None:
        bots = self.connected()
        for player in self.players.values():
            player.leave()
        await asyncio.gather(*self.lives)
        self.tally.sample(bots)
        try:
            await self.world.frame(0)  # which removes their agents
        except Error as error:
            self.tally.error("clockwork", error)


async def run(kind: type[Bot], client: Client, plan: Plan, *, world: Optional[str] = None,
              options: Any = None, progress: Optional[Progress] = None,
              stop: Optional[asyncio.Event] = None) -> dict[str, Any]:
    """Plays bots of one class in a world, by default the daemon's only one, and closes `client`.

    `progress` is given each second's entry of the timeline. Setting `stop` ends the test early.
    Returns the report, and raises `clockwork.Error` if the test cannot begin.
    """
    played = World(client, world)
    try:
        await played.open(kind.brain)
        test = Test(kind, played, plan, options, stop or asyncio.Event())
        cut_short = await test.run(progress)
    finally:
        await played.close()
    summary = test.tally.summary()
    verdicts = [threshold.judge(summary) for threshold in with_default(plan.thresholds)]
    return {"passed": not cut_short and all(verdict["passed"] for verdict in verdicts),
            "cut_short": cut_short, "thresholds": verdicts, "bots": len(test.lives), **summary}
