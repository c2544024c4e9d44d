"""Rewrites the schemas, the protocol's reference and the man page from the program's tables."""

import json
from pathlib import Path

from tests.e2e.support.harness import ROOT, clockwork
from tools import man_page, reference

SCHEMAS = ("brain", "scenario", "config", "level", "openrpc")
PAGES = ("protocol.md", "events.md")


def generated() -> dict[Path, str]:
    """What each file should hold."""
    schemas = {name: clockwork("schema", name).stdout for name in SCHEMAS}
    files = {ROOT / "proto/schema" / f"{name}.json": text for name, text in schemas.items()}
    protocol = json.loads(schemas["openrpc"])
    for name in PAGES:
        page = ROOT / "docs" / name
        files[page] = reference.fill(page.read_text(), protocol)
    files[ROOT / "packaging/clockwork.1"] = man_page.write()
    return files


def main() -> None:
    for path, text in generated().items():
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
            print(f"wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
