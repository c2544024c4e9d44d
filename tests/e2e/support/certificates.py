"""Certificates for tests, and connections that use them."""

import socket
import ssl
import subprocess
from pathlib import Path

from harness import Argument, Client


class Certificate:
    """Self-signed without an `issuer`. `flags` has a daemon use it."""

    def __init__(self, folder: Path, name: str, issuer: "Certificate | None" = None,
                 hosts: str = "DNS:localhost,IP:127.0.0.1", rsa: bool = False) -> None:
        self.path, self.key = folder / f"{name}.pem", folder / f"{name}.key"
        self.rsa: bool = issuer.rsa if issuer else rsa
        kind = ["rsa:2048"] if self.rsa else ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
        # Python 3.13 refuses an authority that does not say what its key is for.
        signing: list[Argument] = ["-addext",
                                   "keyUsage=digitalSignature,keyEncipherment,keyCertSign"]
        if issuer:
            signing = ["-CA", issuer.path, "-CAkey", issuer.key,
                       "-addext", "basicConstraints=CA:FALSE"]
        subprocess.run(["openssl", "req", "-x509", "-newkey", *kind, "-nodes", "-days", "2",
                        "-subj", f"/CN={name}", "-addext", f"subjectAltName={hosts}",
                        "-out", self.path, "-keyout", self.key, *map(str, signing)],
                       check=True, capture_output=True)
        self.flags: list[Argument] = ["--tls-cert", self.path, "--tls-key", self.key]

    def wrap(self, plain: socket.socket) -> ssl.SSLSocket:
        context = ssl.create_default_context(cafile=self.path)
        return context.wrap_socket(plain, server_hostname="localhost")

    def secure(self, client: Client) -> Client:
        """Starts TLS on a new connection, trusting only this certificate."""
        client.reader.close()
        client.socket = self.wrap(client.socket)
        client.reader = client.socket.makefile("rb")
        return client
