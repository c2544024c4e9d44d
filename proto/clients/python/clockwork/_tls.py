"""TLS in memory, so that the link alone touches the socket and never blocks."""

import os
import ssl
from typing import Optional


def make_context(authorities: Optional[str], verify: bool) -> ssl.SSLContext:
    """Raises ValueError for a file of authorities that cannot be used."""
    authorities = authorities or os.environ.get("CLOCKWORK_TLS_CA") or None
    try:
        context = ssl.create_default_context(cafile=authorities if verify else None)
    except OSError as error:
        raise ValueError(f"{authorities}: cannot use it as PEM certificates to trust: {error}")
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


class Tls:
    """One connection's state. Failures raise OSError."""

    def __init__(self, context: ssl.SSLContext, host: str) -> None:
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.session = context.wrap_bio(self.incoming, self.outgoing, server_hostname=host)
        self.secure = False
        self.held = bytearray()  # until the handshake is over

    def encrypt(self, plain: bytes) -> bytes:
        """What to send now, which may be a part of the handshake."""
        self.held += plain
        self.shake_hands()
        if self.secure and self.held:
            self.session.write(self.held)
            self.held.clear()
        return self.outgoing.read()

    def decrypt(self, received: bytes) -> bytes:
        self.incoming.write(received)
        self.shake_hands()
        pieces = []
        try:
            while self.secure and (piece := self.session.read(1 << 16)):
                pieces.append(piece)
        except (ssl.SSLWantReadError, ssl.SSLZeroReturnError):
            pass
        return b"".join(pieces)

    def shake_hands(self) -> None:
        try:
            if not self.secure:
                self.session.do_handshake()
                self.secure = True
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLCertVerificationError as error:
            raise OSError(f"its certificate is not trusted: {error.verify_message}") from error
        except ssl.SSLError as error:
            raise OSError(f"the TLS handshake failed: {error.reason}") from error
