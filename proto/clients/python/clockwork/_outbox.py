"""A game's writes and calls on their way to the daemon, which takes them in order."""

from collections import deque
from typing import Any, Callable, NamedTuple, Optional

from ._changes import NO_FACTS, Changes, Command, Run, requests_for
from ._columns import IdLists
from ._errors import Code, Error, error_in
from ._link import Link

MOST_REJECTIONS = 10_000
MOST_COMMANDS = 100_000  # that wait for the daemon
MOST_REDIRECTS = 20  # of one call
#: After these a write is kept for another try.
PASSING = (Code.INTERNAL, Code.FENCED, Code.NOT_FOUND, Code.MOVED)


class Call(NamedTuple):
    method: str
    params: dict[str, Any]
    line: bytes
    finish: Callable[[Any], None]
    redirects: int = 0


class Outbox:
    """Writes are sent until the daemon has them; a call is sent once, after the writes before it.

    The order is `older`, then each held call behind its writes, then `newest`.
    """

    def __init__(self, link: Link, refused: Callable[[Error], None]) -> None:
        self.link, self.refused = link, refused
        self.world = ""
        self.older, self.newest = Changes(), Changes()
        self.held: deque[tuple[Changes, Call]] = deque()
        self.rejected: list[dict[str, Any]] = []  # bad writes that the game has yet to hear of
        self.most = 0  # writes that a line may have, once one has been refused whole; or 0
        self.part_is_out = False  # the rest of `older` waits for its answer
        self.id_lists = IdLists()
        self.lines_out = 0  # of writes
        self.sequence = self.settled = 0  # the last command made, and the last that was answered

    def command(self, method: str, members: bytes, agent: str) -> None:
        if self.sequence - self.settled >= MOST_COMMANDS:
            raise Error(Code.OVER_LIMIT, f"{MOST_COMMANDS} writes are waiting for the daemon")
        self.sequence += 1
        self.newest.runs.append(Command(method, members, self.sequence, agent))

    def spawns(self) -> set[str]:
        """The agents that are about to be spawned."""
        queued = self.older, *(changes for changes, _ in self.held), self.newest
        return {command.agent for changes in queued for command in changes.commands
                if command.method == "agent.spawn"}

    def resume(self, applied: int) -> None:
        """On a new connection, given the last command that the daemon has applied."""
        self.older.drop_applied(applied)
        self.settled = max(self.settled, min(applied, self.sequence))
        self.id_lists.stored.clear()

    def clear(self) -> None:
        self.older, self.newest, self.rejected = Changes(), Changes(), []
        self.settled = self.sequence

    def hold(self, call: Call) -> None:
        self.held.append((self.newest, call))
        self.newest = Changes()

    def gather(self) -> None:
        """Adds the newest writes to those that go next. No call may be held."""
        self.older, self.newest = self.older.followed_by(self.newest), Changes()

    def send_calls(self, with_writes: bool) -> None:
        """Without the writes, as when there is no world for them, a call overtakes them."""
        while self.held and not self.link.moving and not (with_writes and self.part_is_out):
            changes, call = self.held[0]
            self.older, self.held[0] = self.older.followed_by(changes), (Changes(), call)
            if with_writes and self.send_part():
                return
            if with_writes and self.older:
                self.send_older()
            self.held.popleft()
            self.send_call(call)

    def send_call(self, call: Call) -> None:
        def answered(reply: Any) -> None:
            if _is_redirect(reply) and call.redirects < MOST_REDIRECTS:
                redirected = sum(1 for _, held in self.held if held.redirects)
                again = call._replace(redirects=call.redirects + 1)
                self.held.insert(redirected, (Changes(), again))
                return
            # Answers come in order, so `older` now has only writes that were made before the call.
            applied = isinstance(reply, Error) or not error_in(reply)
            if applied and self.world in ("", call.params.get("world") or "default"):
                self.older = self.older.without_overwritten(call.method, call.params)
            call.finish(reply)
        self.link.send(call.line, answered)

    def fail_calls(self, error: Error) -> None:
        while self.held:
            changes, call = self.held.popleft()
            self.older = self.older.followed_by(changes)
            call.finish(error)

    def send_part(self) -> bool:
        """Sends the first of `older`, if they are too many for one line."""
        if self.most and len(self.older) > self.most:
            part, self.older = self.older.split(self.most)
            self.part_is_out = True
            self._send(part, True, None, None)
        return self.part_is_out

    def send_older(self, step: Optional[bytes] = None,
                   finish: Optional[Callable[[Any, bool], None]] = None) -> None:
        """`finish` gets the reply, and whether the line must be sent again in parts."""
        sent, self.older = self.older, Changes()
        self._send(sent, False, step, finish)

    def _send(self, sent: Changes, is_part: bool, step: Optional[bytes],
              finish: Optional[Callable[[Any, bool], None]]) -> None:
        def answered(reply: Any) -> None:
            self.lines_out -= 1
            if _is_redirect(reply):
                reply = error_in(reply)
            if not isinstance(reply, list):
                self.id_lists.stored.clear()
            unreadable = bool(sent) and _is_unreadable(reply)
            divisible = unreadable and len(sent) > 1
            again = self._narrow(sent) if divisible else self._settle(sent, counts, reply)
            if is_part:
                self.older, self.part_is_out = again.followed_by(self.older), False
            elif again:
                self.older = self.older.followed_by(again)
            if finish:
                finish(reply, unreadable)
        self.id_lists.begin_line(alone=not self.lines_out)
        self.lines_out += 1
        sent.runs = sent.runs or [{}]
        requests = [requests_for(run, self.world, self.id_lists) for run in sent.runs]
        counts = list(map(len, requests))
        batch = [line for lines in requests for line in lines] + ([step] if step else [])
        self.link.send(b"[%b]" % b",".join(batch), answered)

    def _narrow(self, sent: Changes) -> Changes:
        """Halving finds the size that fits in a line, or the one write that spoils it."""
        self.most = len(sent) // 2
        return sent

    def _settle(self, sent: Changes, counts: list[int], reply: Any) -> Changes:
        """Returns what has to be sent again. Each run went as so many requests."""
        if isinstance(reply, Error):
            return sent
        if sent and _is_unreadable(reply):
            self.most = 0
            self.rejected.append({**reply["error"], "path": ""})
            self.settled = max([self.settled, *(each.sequence for each in sent.commands)])
            bare = Changes()
            for members, facts in sent.reports:
                if facts != NO_FACTS:
                    bare.report((members, NO_FACTS))
            return bare
        again, start = Changes(), 0
        for run, count in zip(sent.runs, counts):
            if any([self._must_repeat(run, reply, start + index) for index in range(count)]):
                again.runs.append(run)
            elif isinstance(run, Command):
                self.settled = max(self.settled, run.sequence)
            start += count
        return again

    def _must_repeat(self, run: Run, reply: Any, index: int) -> bool:
        error = error_in(reply, index)
        if not error:
            found = reply[index]["result"].get("rejected", [])
        elif isinstance(run, Command) and _is_bad_write(error):
            found = [{"code": error.code, "message": error.message, "path": error.path,
                      "id": run.agent}]
        else:
            self.id_lists.stored.clear()
            self.refused(error)
            return error.code in PASSING
        if len(self.rejected) < MOST_REJECTIONS:
            self.rejected += found
        return False

    def take_rejection(self) -> Optional[Error]:
        rejected, self.rejected = self.rejected, []
        if not rejected:
            return None
        first = rejected[0]
        return Error(first["code"], first["message"], {"path": first["path"], "rejected": rejected})


def _is_unreadable(reply: Any) -> bool:
    """Whether the daemon refused a batch whole, for its length or for something in it."""
    return isinstance(reply, dict) and reply.get("error", {}).get("code") != Code.INTERNAL


def _is_redirect(reply: Any) -> bool:
    error = None if isinstance(reply, Error) else error_in(reply)
    return error is not None and error.code == Code.MOVED


def _is_bad_write(error: Error) -> bool:
    """An unknown brain, unlike an unknown world, is the fault of one write."""
    return error.code not in PASSING or error.code == Code.NOT_FOUND and error.path != "world"
