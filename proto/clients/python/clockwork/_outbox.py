"""A game's writes and calls on their way to the daemon, which takes them in order."""

from collections import deque
from typing import Any, Callable, NamedTuple, Optional

from ._changes import NO_FACTS, Changes
from ._errors import Code, Error, error_in
from ._link import Link

MOST_REJECTIONS = 10_000


class Call(NamedTuple):
    method: str
    params: dict[str, Any]
    line: bytes
    finish: Callable[[Any], None]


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

    def hold(self, call: Call) -> None:
        self.held.append((self.newest, call))
        self.newest = Changes()

    def gather(self) -> None:
        """Adds the newest writes to those that go next. No call may be held."""
        self.older, self.newest = self.older.followed_by(self.newest), Changes()

    def send_calls(self, with_writes: bool) -> None:
        """Without the writes, as when there is no world for them, a call overtakes them."""
        while self.held and not (with_writes and self.part_is_out):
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
            unreadable = bool(sent) and _is_unreadable(reply)
            divisible = unreadable and len(sent) > 1
            again = self._narrow(sent) if divisible else self._settle(sent, reply)
            if is_part:
                self.older, self.part_is_out = again.followed_by(self.older), False
            elif again:
                self.older = self.older.followed_by(again)
            if finish:
                finish(reply, unreadable)
        batch = sent.requests(self.world) + ([step] if step else [])
        self.link.send(b"[%b]" % b",".join(batch), answered)

    def _narrow(self, sent: Changes) -> Changes:
        """Halving finds the size that fits in a line, or the one write that spoils it."""
        self.most = len(sent) // 2
        return sent

    def _settle(self, sent: Changes, reply: Any) -> Changes:
        """Returns what has to be sent again."""
        if isinstance(reply, Error):
            return sent
        if sent and _is_unreadable(reply):
            self.most = 0
            self.rejected.append({**reply["error"], "path": ""})
            bare = Changes()
            for members, facts in sent.reports:
                if facts != NO_FACTS:
                    bare.report((members, NO_FACTS))
            return bare
        if not self._must_repeat(reply, 0):
            sent.facts[0] = {}
        if sent.reports and not self._must_repeat(reply, 1):
            sent.reports, sent.facts = [], sent.facts[:1]
        return sent

    def _must_repeat(self, reply: Any, index: int) -> bool:
        if error := error_in(reply, index):
            self.refused(error)
            return error.code in (Code.INTERNAL, Code.FENCED, Code.NOT_FOUND)
        if len(self.rejected) < MOST_REJECTIONS:
            self.rejected += reply[index]["result"]["rejected"]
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
