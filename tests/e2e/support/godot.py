"""Finds a Godot 4, and makes projects for it that have the addon."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Optional, Union

ROOT = Path(__file__).resolve().parents[3]
ADDON = ROOT / "proto" / "clients" / "godot" / "addons"


def find_godot() -> Optional[str]:
    for name in os.environ.get("GODOT"), str(ROOT / "build" / "godot"), "godot4", "godot":
        if program := shutil.which(name or ""):
            version = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
            if version.startswith("4."):
                return program
    return None


def make_project(program: str, source: Path, folder: Path) -> list[Union[str, Path]]:
    """Copies and imports it, and returns the start of a command that runs it."""
    shutil.copytree(source, folder, dirs_exist_ok=True)
    shutil.copytree(ADDON, folder / "addons", dirs_exist_ok=True)
    settings = [f"XDG_{kind}_HOME={folder / '.home'}" for kind in ("CONFIG", "DATA", "CACHE")]
    command: list[Union[str, Path]] = ["env", *settings, program, "--headless", "--no-header",
                                       "--path", folder]
    subprocess.run([*command, "--import"], check=True, capture_output=True)
    return command
