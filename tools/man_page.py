"""clockwork(1), from the program's own --help."""

import re

from tests.e2e.support.harness import clockwork

OPENING = r""".\" Written by ./dev generate, from tools/man_page.py and the program's --help.
.TH CLOCKWORK 1 "" "{version}" "User Commands"
.SH NAME
clockwork \- a daemon that thinks for a game's characters
.SH SYNOPSIS
.B clockwork
.I COMMAND
.RI [ ARGUMENT ]...
.SH DESCRIPTION
A game sends Clockwork what happened, as JSON-RPC over TCP, and Clockwork answers with what each
character does next.
A character's brain is a JSON file that combines state machines, utility scoring and planning.
With no game attached Clockwork performs the actions itself, and so simulates a crowd.
.PP
To try it, run
.B clockwork serve \-\-demo \-\-http 127.0.0.1:7780
and open that address in a browser.
.SH COMMANDS"""

CLOSING = r""".SH ENVIRONMENT
.TP
.B CLOCKWORK_TOKEN
The token that a connection must give, and that
.BR call " and " load
give.
The daemon does not listen off loopback without a token.
.TP
.B CLOCKWORK_READ_TOKEN
A token that allows only methods that change nothing.
.SH EXIT STATUS
0 for success; 1 for a negative answer, such as no plan or a failed check; 2 for bad usage or
unreadable input.
.SH FILES
.TP
.I /usr/share/clockwork
Example brains and scenarios, schemas, clients and example games.
.TP
.I /usr/share/doc/clockwork
The manual; start with
.IR README.md .
.TP
.I /etc/clockwork/environment
The tokens and further flags of
.BR clockwork.service .
"""


def escape(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")


def describe(command: str) -> list[str]:
    usage, rest = clockwork(command, "--help").stdout.split("\n\n", 1)
    summary, options = rest.split("\n\nOptions:\n")
    lines = [".SS " + escape(usage.removeprefix("Usage: "))]
    lines += [escape(line) if line else ".PP" for line in summary.splitlines()]
    for flag, value, meaning in re.findall(r"^  (--\S+)(?: ([A-Z][A-Z:=_]*)(?= ))? +(.*)", options,
                                           re.M):
        if flag != "--help":
            lines += [".TP", rf"\fB{escape(flag)}\fR \fI{value}\fR", escape(meaning)]
    return lines


def write() -> str:
    commands = re.findall(r"^  (\w+) ", clockwork("--help").stdout, re.M)
    return "\n".join([OPENING.format(version=clockwork("--version").stdout.strip()),
                      *(line for command in commands for line in describe(command)), CLOSING])
