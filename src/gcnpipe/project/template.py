"""The repository's own dvc.yaml, params.yaml and stages, as a project elsewhere uses them.

Such a project holds no code. It runs the installed stage scripts, so they always fit the library,
and in place of source files its stages depend on a record of what is installed.
"""

import hashlib
import io
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from gcnpipe.core import layout

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the files inside the package; an editable install finds them in the checkout.
TEMPLATE = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parents[1]

CODE = ("stages", "src", "requirements.lock")  # what the repository's stages depend on
SOFTWARE, PIPELINE = layout.SOFTWARE.as_posix(), layout.PIPELINE.as_posix()
PLOT_TEMPLATE = ".dvc/plots/confusion.json"

HEADER = """\
# Written by gcnpipe init. A stage reruns when its deps or its sections of params.yaml change.
stages:
  software: # a quick look, on every run, at what is installed; an upgrade reruns the rest
    cmd: python -m gcnpipe.project.software {edition}
    always_changed: true
    outs: [{software}]

"""


def project_files() -> dict[str, str]:
    """The text of each file that a new project starts with."""
    copied = [".dvc/.gitignore", ".dvc/config", ".dvcignore", ".gitattributes", "params.yaml"]
    origins = {name: name for name in copied}
    origins[PLOT_TEMPLATE] = "stages/confusion.json"
    files = {name: (TEMPLATE / origin).read_text("utf-8") for name, origin in origins.items()}
    return files | {PIPELINE: HEADER.format(edition=edition(), software=SOFTWARE) + _stages()}


def edition() -> str:
    """A mark that changes when a project's dvc.yaml has to."""
    return hashlib.sha256(_stages().encode()).hexdigest()[:12]


def outputs(keys: Iterable[str]) -> list[str]:
    """Every path that a project's commands write, given the keys of its data.files."""
    others = (
        layout.CHECKPOINTS,
        layout.STUDIES,
        layout.NEW_PREDICTIONS,
        layout.NEW_QUEUE,
        layout.LAST_UPDATE,
        layout.EXPLANATION,
    )
    stages = load_yaml(project_files()[PIPELINE])["stages"].values()
    return [path.as_posix() for path in others] + stage_outputs(stages, keys)


def stage_outputs(stages: Iterable[Any], keys: Iterable[str] = ()) -> list[str]:
    paths: list[str] = []
    for entry in stages:
        stage = entry.get("do", entry)
        for output in [*stage.get("outs", []), *stage.get("metrics", []), *stage.get("plots", [])]:
            path = output if isinstance(output, str) else next(iter(output))
            paths += [path.replace("${key}", key) for key in keys] if "do" in entry else [path]
    return paths


def load_yaml(text: str) -> Any:
    """A document that keeps its comments."""
    return YAML().load(text)


def dump_yaml(document: Any) -> str:
    yaml, stream = YAML(), io.StringIO()
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, stream)
    return stream.getvalue()


@cache
def _stages() -> str:
    """What follows `stages:` in a project's dvc.yaml."""
    text = (TEMPLATE / PIPELINE).read_text("utf-8")
    text = text.replace("python -m stages.", "python -m gcnpipe.project.stage ")
    document = load_yaml(text.replace("stages/confusion.json", PLOT_TEMPLATE))
    del document["stages"]["software"]  # a project has its own
    for deps in (stage["deps"] for stage in document["stages"].values() if "deps" in stage):
        data = [path for path in deps if path.split("/")[0] not in CODE]
        deps.clear()
        deps.ca.items.clear()
        deps.extend(data)
        deps.fa.set_flow_style()
    return dump_yaml(document).partition("stages:\n")[2]
