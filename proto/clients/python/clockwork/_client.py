"""The client: calls, and the frames of a game that is attached to a world."""

import os
from typing import Any, Callable, Iterable, Optional, Sequence, Union

from ._columns import value_of
from ._errors import Code, Error, error_in
from ._ledger import Event as Event, Id as Id, Inbox
from ._link import Link, closed, encode, request
from ._outbox import Call, Outbox

MOST_TICKS_BEHIND = 60


class Client:
    """A connection to a daemon, made when it is first needed and again when it breaks.

    `address` may list several nodes of a fleet, as a sequence or with commas between them.
    `token` defaults to $CLOCKWORK_TOKEN. `timeout` is the seconds that a call or a frame may take.
    With tls://HOST:PORT, the daemon's certificate must be vouched for by the PEM file `tls_ca`, or
    else $CLOCKWORK_TLS_CA, or else the system's authorities.
    Use a client from one thread at a time.
    """

    def __init__(self, address: Union[str, Sequence[str]] = "127.0.0.1:7700", *,
                 token: Optional[str] = None, timeout: float = 10.0,
                 tls_ca: Optional[str] = None, tls_verify: bool = True) -> None:
        #: Is given the method and parameters of notifications that `call("subscribe")` asked for.
        self.on_notification: Optional[Callable[[str, dict[str, Any]], None]] = None
        token = os.environ.get("CLOCKWORK_TOKEN") if token is None else token
        self._link = Link(address, token, timeout, self._notified, self._lost, tls_ca, tls_verify)
        self._notifications: list[tuple[str, dict[str, Any]]] = []
        self._closed = False
        self._inbox, self._outbox = Inbox(), Outbox(self._link, self._refused)
        self._world = ""
        self._roster: Optional[Callable[[], Iterable[Id]]] = None
        self._types: Optional[list[str]] = None
        # Why it is no world's game; None while it is one, or is about to be one again.
        self._detached: Optional[Error] = _not_attached()
        self._refusal: Optional[Error] = None  # of a frame, not yet raised
        self._attached = False  # on this connection
        self._busy = False  # an attach or a frame awaits its reply
        self._due = False  # a frame waits to be sent
        self._lease: Optional[int] = None  # so that a reconnect cannot oust a later game
        self._subscription: Optional[int] = None
        self._cursor: Optional[str] = None
        self._gap = False  # the cursor was refused
        self._tick = self._gaps = 0
        self._owed = 0  # ticks not yet asked for
        self._asked = self._goal = 0  # ticks asked for without an answer, and where they lead
        self._first_attach = False  # since the game called `attach`
        self._gathered = False  # the due frame's writes are being sent in parts
        self._withheld = False  # the last frame raised for a bad write, and kept events back

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection for good. What no frame has sent is dropped."""
        if not self._closed:
            self._closed = True
            self._link.close()

    @property
    def attached(self) -> bool:
        """Whether it is connected, and its world's game, as far as it knows."""
        return self._attached

    @property
    def failure(self) -> Optional[Error]:
        """Why it is not connected; None while it is, and until it has first failed."""
        return self._link.failure

    @property
    def tick(self) -> int:
        """The last tick of its world that it has heard of."""
        return self._tick

    @property
    def gaps(self) -> int:
        """How often it could not resume. Events other than those of open actions were lost."""
        return self._gaps

    def call(self, method: str, /, **params: Any) -> Any:
        """Sends the writes so far, then a request, and waits for its result.

        The request is never sent twice. After DISCONNECTED or TIMEOUT, it may or may not have been
        applied.
        """
        line = request(method, encode(params))
        replies: list[Any] = []
        self._pump()  # so that a connection that broke while idle does not fail this call
        self._outbox.hold(Call(method, params, line, replies.append))
        self._send_calls()
        while not replies:
            self._pump(self._link.timeout)
        if error := replies[0] if isinstance(replies[0], Error) else error_in(replies[0]):
            raise error
        return replies[0]["result"]

    def poll(self, seconds: float = 0.0) -> None:
        """Hands notifications to `on_notification`, waiting at most `seconds` for anything."""
        self._pump(max(0.0, seconds))

    def attach(self, world: str = "default", *,
               roster: Optional[Callable[[], Iterable[Id]]] = None,
               types: Optional[Iterable[str]] = None, wait: bool = True) -> None:
        """Becomes the world's game, now and after every reconnect.

        `roster` is asked each time for every id that the game has. The world's other agents are
        removed, and each id that the world lacks gives an `agent.missing` event. `types` names the
        events that are wanted besides `action.start` and `action.end`; the default is all.
        Without `wait`, `frame` goes on with it.
        """
        if self._closed:
            raise closed()
        if not self._detached:
            raise Error(Code.WRONG_STATE, f"already the game of world '{self._world}'")
        if isinstance(types, str) or not (roster is None or callable(roster)):
            raise TypeError("`roster` is a function that lists ids, and `types` a list of names")
        self._world, self._roster, self._lease = world, roster, None
        self._outbox.world, self._first_attach, self._gathered = world, True, False
        self._types = None if types is None else sorted({"action.start", "action.end", *types})
        self._detached, self._refusal, self._link.keep_open = None, None, True
        try:
            self._wait(lambda: not wait or self._attached)
        except BaseException as error:
            if not self._detached:
                self._detach(error if isinstance(error, Error) else _not_attached())
                if self._busy:  # its late reply must not be taken for that of the next attach
                    self._link.drop(Error(Code.DISCONNECTED, "attach was interrupted"))
            raise

    def detach(self) -> None:
        """Sends the writes so far and gives the world up, so that it can attach to another.

        Events that no frame has returned are dropped. If it raises, it has detached all the same.
        """
        try:
            if not self._detached:
                self._due, self._owed = False, 0
                self.call("world.detach", world=self._world)
        finally:
            if not self._detached:
                self._detach(_not_attached())
            self._outbox.clear()
            self._inbox, self._cursor, self._refusal = Inbox(), None, None
            self._tick, self._due, self._gap, self._withheld = 0, False, False, False

    def set(self, agent: Id, /, **facts: Any) -> None:
        """Sets facts with the next frame. Raises ValueError for NaN and infinities."""
        key = _key_of(agent)
        for name, value in [(name, value_of(name, value)) for name, value in facts.items()]:
            self._outbox.newest.column(name)[key] = value

    def set_column(self, agents: Iterable[Id], fact: str, values: Iterable[Any]) -> None:
        """Sets one fact of many agents, each to its own value."""
        keys = list(map(_key_of, agents))
        cells = [value_of(fact, value) for value in values]
        if len(keys) != len(cells):
            raise ValueError(f"{len(keys)} agents cannot take {len(cells)} values of '{fact}'")
        if keys:
            self._outbox.newest.column(fact).update(zip(keys, cells))

    def spawn(self, agent: Id, brain: str, facts: Optional[dict[str, Any]] = None,
              tags: Optional[Sequence[str]] = None) -> None:
        """Like the next four, it goes with the next frame, in order, and applies exactly once."""
        self._command("agent.spawn", agent, brain=brain, ids=[agent], facts=facts, tags=tags)

    def remove(self, agent: Id) -> None:
        self._command("agent.remove", agent, ids=[agent])

    def event(self, agent: Id, name: str, data: Optional[dict[str, Any]] = None) -> None:
        self._command("agent.event", agent, ids=[agent], event=name, data=data)

    def perceive(self, agent: Id, of: Id, sense: Optional[str] = None,
                 position: Optional[Sequence[float]] = None,
                 facts: Optional[dict[str, Any]] = None) -> None:
        self._command("agent.perceive", agent, perceptions=[
            _given(id=agent, of=of, sense=sense, position=position, facts=facts)])

    def tag(self, agent: Id, tag: str, held: bool = True) -> None:
        self._command("agent.set", agent,
                      agents=[{"id": agent, "add_tags" if held else "remove_tags": [tag]}])

    def _command(self, method: str, agent: Id, **params: Any) -> None:
        self._outbox.command(method, encode(_given(**params))[1:-1], str(agent))

    def report(self, agent: Id, run: str, result: str = "done",
               facts: Optional[dict[str, Any]] = None) -> None:
        """Ends an action with the next frame, as `done` or `failed`, and then sets `facts`.

        It is sent until the daemon has it. A report of an action that has ended is ignored.
        """
        if result not in ("done", "failed"):
            raise ValueError(f"a result is 'done' or 'failed', not {result!r}")
        members = encode({"agent": agent, "run": run, "result": result})[1:-1]
        report = members, encode({**(facts or {})})
        if self._inbox.is_open(agent, run) and run not in self._inbox.reports:
            self._inbox.reports[run] = report
            self._outbox.newest.report(report)

    def frame(self, ticks: int = 1, *, wait: bool = True) -> list[Event]:
        """Sends the writes, runs `ticks` ticks, and returns the new events.

        Give 0 ticks for a real-time world. Without `wait` it returns what has arrived so far, and
        a daemon that is away is no error. If it raises, the events are kept for the next frame.
        It raises for bad writes, which are listed in `data["rejected"]`; all others have applied.
        """
        if ticks < 0:
            raise ValueError(f"cannot run {ticks} ticks")
        if self._due:
            self._outbox.newest.keep_last_values(across_commands=not self._attached)
        if not self._detached:
            behind = min(self._owed + ticks, MOST_TICKS_BEHIND) if self._attached else 0
            self._owed, self._due = max(self._owed, ticks, behind), True
        self._wait(lambda: not wait or not (self._due or self._busy))
        # A game that makes a bad write in every frame must still get its events.
        error = None if self._withheld or self._first_attach else self._outbox.take_rejection()
        self._withheld = bool(error and (self._inbox.whole or self._inbox.missing))
        if error:
            raise error
        return self._inbox.take()

    def _wait(self, done: Callable[[], bool]) -> None:
        link = self._link
        deadline = link.now() + link.timeout
        self._pump()
        while not (self._detached or self._refusal or done()):
            if (left := deadline - link.now()) <= 0:
                raise link.time_out()
            self._pump(left)
        error, self._refusal = self._refusal or self._detached, None
        if error:
            raise error.with_traceback(None)

    def _pump(self, wait: float = 0.0) -> None:
        if self._closed:
            raise closed()
        self._link.pump(wait)
        queued = len(self._link.unsent)
        self._advance()
        if len(self._link.unsent) > queued:
            self._link.pump()
        while self._notifications:
            notification = self._notifications.pop(0)
            if self.on_notification:
                self.on_notification(*notification)

    def _advance(self) -> None:
        self._send_calls()
        if not self._link.ready or self._busy or self._detached:
            return
        if not self._attached:
            self._send_attach()
        elif self._due and not (self._refusal or self._outbox.held or self._outbox.part_is_out):
            self._send_frame()

    def _send_calls(self) -> None:
        """Writes need the attach, which finds a fence, so a call behind some waits for it."""
        outbox = self._outbox
        behind_writes = outbox.older or any(changes for changes, _ in outbox.held)
        if self._attached or self._detached or not behind_writes:
            outbox.send_calls(with_writes=self._attached)

    def _send_attach(self) -> None:
        """One batch, so that no tick falls between `running` and the subscription."""
        roster = list(self._roster()) if self._roster else None
        attach = {"world": self._world, "roster": roster, "lease": self._lease}
        subscribe = {"world": self._world, "types": self._types, "since": self._cursor}
        self._link.send(b"[%b,%b]" % (
            request("world.attach", encode(attach)),
            request("subscribe", encode(subscribe))), self._attach_answered)
        self._busy = True

    def _attach_answered(self, reply: Any) -> None:
        self._busy = False
        if isinstance(reply, Error):
            return
        refusal = error_in(reply, 1)
        if not refusal:
            self._subscription = reply[1]["result"]["subscription"]
        error = error_in(reply, 0) or (None if self._cursor else refusal)
        if error and error.code == Code.MOVED:
            return
        if error and error.code == Code.INTERNAL and not self._first_attach:
            self._link.drop(error)  # its store is away; it tries again after a pause
            return
        if error:
            self._detach(error)
            return
        self._lease = reply[0]["result"]["lease"]
        if refusal:
            self._cursor, self._gap = None, True
        else:
            self._begin(reply[0]["result"], reply[1]["result"]["cursor"])

    def _begin(self, world: dict[str, Any], cursor: str) -> None:
        self._attached, self._tick = True, world["tick"]
        if self._first_attach:  # any so far are of a world that it has left
            self._outbox.rejected, self._first_attach = [], False
        self._owed += max(0, min(self._asked, self._goal - self._tick))
        self._gaps += self._gap
        self._asked, self._gap = 0, False
        if not self._cursor:
            self._inbox.reconcile(world["running"], self._tick)
            self._inbox.release()
        self._outbox.resume(world.get("sequence", 0))
        # After a power cut, the daemon may have forgotten a report that it acknowledged.
        queued = {*self._outbox.older.reports, *self._outbox.newest.reports}
        for report in self._inbox.reports.values():
            if report not in queued:
                self._outbox.newest.report(report)
        spawns = self._outbox.spawns()
        self._inbox.missing = [{"type": "agent.missing", "tick": self._tick, "agent": agent}
                               for agent in world.get("missing", []) if str(agent) not in spawns]
        self._cursor = cursor

    def _send_frame(self) -> None:
        if not self._gathered:
            self._outbox.gather()
        self._gathered = self._outbox.send_part()
        if self._gathered:
            return
        self._asked, self._goal, self._owed = self._owed, self._tick + self._owed, 0
        step = b'{"world":%b,"ticks":%d,"events":false}' % (encode(self._world), self._asked)
        self._busy, self._due = True, False
        self._outbox.send_older(request("world.step", step) if self._asked else None,
                                self._frame_answered)

    def _frame_answered(self, reply: Any, again: bool) -> None:
        self._busy = False
        if isinstance(reply, Error):
            self._due = True
            return
        if again:
            self._owed, self._due, self._gathered = self._owed + self._asked, True, True
        elif self._asked and (error := error_in(reply, -1)):
            self._refused(error)
        self._asked = 0

    def _refused(self, error: Error) -> None:
        if not self._attached:  # the frame may be of a world that it has left
            return
        if error.code in (Code.FENCED, Code.NOT_FOUND):
            self._detach(error)
        else:
            self._refusal = self._refusal or error

    def _detach(self, error: Error) -> None:
        """Attaching again by itself would take the world back from the game that replaced it."""
        self._detached, self._attached, self._link.keep_open = error, False, False
        self._owed = self._asked = 0
        if self._subscription is not None:
            params = encode({"subscription": self._subscription})
            self._link.send(request("unsubscribe", params), self._unsubscribed)

    def _unsubscribed(self, _: Any) -> None:
        self._subscription = None

    def _lost(self, error: Error) -> None:
        self._attached, self._subscription, self._gathered = False, None, False
        if error.code != Code.MOVED:
            self._outbox.fail_calls(error)
        if error.code == Code.FORBIDDEN and not self._detached:
            self._detach(error)

    def _notified(self, method: str, params: dict[str, Any]) -> None:
        if self._subscription is None or params.get("subscription") != self._subscription:
            self._notifications.append((method, params))
        elif self._attached and method == "unsubscribed" and params.get("address"):
            self._link.move(params["address"])
        elif self._attached and method == "unsubscribed":
            self._detach(Error(Code.NOT_FOUND, f"world '{self._world}' was deleted"))
        elif self._attached and method == "tick":
            for event in params["events"]:
                self._inbox.add(event)
            self._cursor = params["cursor"]
            if not params.get("more"):
                self._tick = max(self._tick, params["tick"])
                self._inbox.release()


def _key_of(agent: Id) -> str:
    key = str(agent)
    if not key.isascii() or not isinstance(agent, (str, int)):
        encode(agent)  # one bad id must not spoil the whole frame
    return key


def _given(**members: Any) -> dict[str, Any]:
    return {key: value for key, value in members.items() if value is not None}


def _not_attached() -> Error:
    return Error(Code.WRONG_STATE, "call attach before frame")
