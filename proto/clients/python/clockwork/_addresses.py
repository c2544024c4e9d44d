"""The daemons that a client may connect to, and which of them comes next."""

from typing import NamedTuple, Sequence, Union

SCHEME = "tls://"


class Address(NamedTuple):
    text: str
    host: str
    port: int
    secure: bool


def is_host(name: str) -> bool:
    try:
        return bool(name.encode("idna"))
    except UnicodeError:  # which getaddrinfo would raise from every later call
        return False


def parse(text: str) -> Address:
    secure = text.lower().startswith(SCHEME)
    host, _, port = text[len(SCHEME) * secure:].rpartition(":")
    if not is_host(host) or not port.isdecimal() or not 0 < int(port) < 65536:
        raise ValueError(f"expected HOST:PORT, found {text!r}")
    return Address(text, host.strip("[]"), int(port), secure)


class Addresses:
    def __init__(self, given: Union[str, Sequence[str]]) -> None:
        texts = given.split(",") if isinstance(given, str) else list(given) or [""]
        self.listed = [parse(text.strip()) for text in texts]
        self.current = self.listed[0]
        self.secure = self.current.secure
        if any(address.secure != self.secure for address in self.listed):
            raise ValueError(f"expected {SCHEME} on every address or on none, found {given!r}")
        self.index = 0
        self.untried = len(self.listed) - 1  # before the requests that wait are failed

    def connected(self) -> None:
        self.untried = len(self.listed) - 1

    def redirect(self, place: str) -> None:
        """A node cannot turn TLS off, so the token is never sent in the clear."""
        self.current = parse(SCHEME * self.secure + place)
        self.untried = len(self.listed)

    def fall_back(self) -> bool:
        """Moves on to the next of the list. False once each has had its turn."""
        self.index = (self.index + 1) % len(self.listed)
        self.current = self.listed[self.index]
        more = self.untried > 0
        self.untried = self.untried - 1 if more else len(self.listed) - 1
        return more
