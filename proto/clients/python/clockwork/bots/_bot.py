"""What a user derives a bot from."""

import asyncio
import inspect
from dataclasses import dataclass
from typing import Any, Awaitable, Callable, ClassVar, Optional, TypeVar

from .._client import Event, Id
from ._world import World

Method = TypeVar("Method", bound=Callable[..., Awaitable[Any]])


def action(method: Method) -> Method:
    """Marks an `async def` as the brain's action of the same name. It is given an `Action`.

    Returning reports `done`, and a returned dict sets those facts. Returning False reports
    `failed`. So does an exception, which also counts as an error.
    """
    is_async: bool = inspect.iscoroutinefunction(method)
    if not is_async:
        raise TypeError(f"the action {method.__name__} must be an `async def`")
    setattr(method, "is_action", True)
    return method


@dataclass
class Action:
    """One run of an action. `position` follows a target that moves."""

    name: str
    target: Optional[Id]
    position: Optional[list[float]]
    params: dict[str, Any]


class Bot:
    """One player: an agent in Clockwork, and a connection to the server under test."""

    #: The brain of its agent.
    brain: ClassVar[str]

    # The runner sets these after it has called the constructor, which takes no arguments.
    #: Counts from 1, in the order in which the bots join.
    number: int
    #: Its agent's id.
    id: str
    #: The parsed command line, or the `options` that `run` was given.
    options: Any
    _world: World

    async def connect(self) -> None:
        """Opens its connection. The agent is spawned when this returns."""

    async def listen(self) -> None:
        """Reads the connection until it is cancelled. If it ends first, the bot is lost."""
        await asyncio.Event().wait()

    async def close(self) -> None:
        """Closes its connection. It is called whenever `connect` has returned."""

    def on_event(self, event: Event) -> None:
        """Is given its agent's other events, such as `emit` and `state`."""

    def set(self, **facts: Any) -> None:
        """Sets facts of its agent with the next frame."""
        self._world.set(self.id, facts)

    def send(self, event: str, /, **data: Any) -> None:
        """Sends its agent an event with the next frame, after the facts that were set before."""
        self._world.send(self.id, event, data)
