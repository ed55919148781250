"""Run git and DVC."""

import os
import subprocess
import sys
from pathlib import Path

from gcnpipe.core.errors import UserError

SCRIPTS = Path(sys.executable).parent


def git(folder: Path, *arguments: str) -> str:
    return _run("git", ["git", *arguments], folder, {})


def dvc(folder: Path, *arguments: str, **environment: str) -> str:
    """Stages take `python` from PATH, so this interpreter goes first on it."""
    environment["PATH"] = os.pathsep.join([str(SCRIPTS), *os.get_exec_path()])
    return _run("dvc", [sys.executable, "-m", "dvc", *arguments], folder, environment)


def _run(name: str, command: list[str], folder: Path, environment: dict[str, str]) -> str:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError:
        raise UserError(f"{name} is not installed, or not on PATH.") from None
    if done.returncode:
        raise UserError(f"{name} failed:\n{done.stderr.strip()}")
    return done.stdout.strip()
