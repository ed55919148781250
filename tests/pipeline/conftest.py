"""A copy of this repository, set to a tiny graph and built once with real DVC."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pytest
from dvc.repo import Repo
from filelock import FileLock
from typer.testing import CliRunner

from gcnpipe.cli.main import app
from gcnpipe.core.params import read_params, update_params
from gcnpipe.project import tools

ROOT = Path(__file__).resolve().parents[2]
SOURCES = """src stages dvc.yaml params.yaml pyproject.toml requirements.lock README.md LICENSE
.dvc/config .dvc/.gitignore .dvcignore .gitattributes .gitignore"""
# The first only sums up the code, and the others take checksums.
ALWAYS_RUN = {"software", "watch@nodes", "watch@edges"}

WARM = []  # the folder of its `python`, while the server runs


@pytest.fixture(scope="session", autouse=True)
def warm_python():
    with TemporaryDirectory() as folder:  # a socket's path must be short
        command = [sys.executable, str(ROOT / "tests/support/warm.py"), f"{folder}/socket"]
        Path(folder, "python").write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        Path(folder, "python").chmod(0o700)
        streams = {"stdout": subprocess.PIPE}  # as the clients' are
        with subprocess.Popen(command, env=Project(Path(folder)).env(), **streams) as server:
            while server.poll() is None and not Path(command[-1]).exists():
                time.sleep(0.05)
            WARM.append(folder)
            yield
            server.kill()


@dataclass
class Project:
    root: Path
    environment: dict = field(default_factory=dict)
    warm: bool = True  # see tests/support/warm.py

    def __truediv__(self, name):
        return self.root / name

    def env(self):
        names = {f"GIT_{who}_NAME": "Test" for who in ("AUTHOR", "COMMITTER")}
        emails = {f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")}
        fixed = {
            "PATH": os.pathsep.join(
                [*WARM * self.warm, str(Path(sys.executable).parent), os.environ["PATH"]]
            ),
            "DVC_SITE_CACHE_DIR": str(self.root.parent / "site-cache"),
            "OMP_NUM_THREADS": "1",
            "PYTHONHASHSEED": "1",
            "PYTHONDONTWRITEBYTECODE": "",  # or every stage would compile the package anew
        }
        return os.environ | names | emails | fixed | self.environment

    def run(self, *command, fails=False):
        """What the command printed."""
        done = subprocess.run(
            command, cwd=self.root, env=self.env(), capture_output=True, text=True, timeout=900
        )
        said = done.stdout + done.stderr
        assert bool(done.returncode) == fails and "Traceback" not in said, said
        return said

    @contextmanager
    def entered(self):
        """Work in the project from this process, which saves starting another."""
        scripts = patch.object(tools, "SCRIPTS", Path(self.env()["PATH"].split(os.pathsep)[0]))
        with chdir(self.root), patch.dict(os.environ, self.env()), scripts:
            yield

    def gcnpipe(self, *arguments, fails=False):
        """What the command printed. A `UserError` is raised."""
        with self.entered():
            done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert bool(done.exit_code) == fails, done.output
        return done.output

    def repro(self, *arguments):
        """The stages that really ran."""
        said = self.run("dvc", "repro", *arguments)
        return set(re.findall("Running stage '(.+)'", said)) - ALWAYS_RUN

    def stale(self):
        """The stages that `dvc status` lists."""
        with self.entered(), Repo() as repository:
            return set(repository.status()) - ALWAYS_RUN

    def commit(self):
        self.run("git", "add", "--all")
        self.run("git", "commit", "--message", "Change")

    def set(self, **sections):
        update_params(sections, self / "params.yaml")

    def edit(self, name, old, new):
        text = (self / name).read_text("utf-8")
        assert old in text
        (self / name).write_text(text.replace(old, new, 1), "utf-8")

    def metrics(self):
        return json.loads((self / "metrics/test.json").read_bytes())

    def lock(self):
        return read_params(self / "dvc.lock")


def write_graph(folder):
    """150 nodes in three classes, which features and neighbours both hint at."""
    random = np.random.default_rng(0)
    labels = np.arange(150) % 3
    features = (random.normal(size=(150, 4)) + 1.5 * np.eye(4)[labels]).round(3)
    parts = np.repeat(["train", "validation", "test"], 50)
    rows = [
        f"n{node},{','.join(map(str, features[node]))},{parts[node]},{'abc'[labels[node]]}\n"
        for node in range(150)
    ]
    pairs = random.integers(150, size=(1500, 2))
    kept = pairs[(labels[pairs[:, 0]] == labels[pairs[:, 1]]) | (random.random(1500) < 0.1)]
    folder.mkdir(exist_ok=True)
    (folder / "nodes.csv").write_text("id,w,x,y,z,part,kind\n" + "".join(rows))
    (folder / "edges.csv").write_text("from,to\n" + "".join(f"n{a},n{b}\n" for a, b in kept))


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Whichever worker needs it first builds it for all."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "built"
    project = Project(folder / "repository")
    with FileLock(folder / "lock"):
        if not (folder / "done").exists():
            shutil.rmtree(project.root, ignore_errors=True)
            build(project)
            (folder / "done").touch()
    return project


def build(project):
    for name in filter(lambda name: (ROOT / name).exists(), SOURCES.split()):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / name).is_dir():  # another worker may be writing .pyc files there
            shutil.copytree(
                ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, project / name)
    write_graph(project / "input")
    project.set(
        data={"source": "files", "files": {"nodes": "input/nodes.csv", "edges": "input/edges.csv"}},
        prepare={"label": "kind", "split": "part"},
        normalize={"features": "none"},
        split={"strategy": "given"},
        train={"epochs": 30},
        gate={"min_accuracy": 0.7},
    )
    project.run("git", "init", "--initial-branch", "main")
    project.repro()
    project.commit()


@pytest.fixture
def project(built, tmp_path):
    """A copy to run commands in. `built` itself is only read."""
    return Project(shutil.copytree(built.root, tmp_path / "repository"))


@pytest.fixture
def elsewhere(tmp_path):
    """A folder that holds the graph's two files and nothing else."""
    write_graph(tmp_path / "own")
    return Project(tmp_path / "own")
