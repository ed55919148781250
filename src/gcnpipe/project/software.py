"""A project's first stage: record the installed code, which DVC cannot see by itself."""

import hashlib
import re
import sys
from importlib import metadata
from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, exit_on_error
from gcnpipe.core.files import write_json
from gcnpipe.core.params import read_params, refuse_strays
from gcnpipe.project.template import PACKAGE, SOFTWARE, TEMPLATE, edition


def installed() -> dict[str, str]:
    """The version of gcnpipe and of each requirement, and a digest of gcnpipe's code."""
    required = [line for line in metadata.requires("gcnpipe") or [] if "extra ==" not in line]
    names = ["gcnpipe", *(re.split(r"[^\w.-]", line)[0] for line in required)]
    # "2.13.0+cpu" and "2.13.0" are one release.
    versions = {name: metadata.version(name).partition("+")[0] for name in names}

    files = [path for path in PACKAGE.rglob("*") if not path.is_relative_to(PACKAGE / "template")]
    code = hashlib.sha256()
    for path in [*sorted(files), *sorted((TEMPLATE / "stages").iterdir())]:
        if path.is_file() and path.suffix != ".pyc":
            code.update(path.read_bytes())
    return versions | {"code": code.hexdigest()}


def main(project_edition: str) -> None:
    if project_edition != edition():
        raise UserError(
            "dvc.yaml was written for another version of gcnpipe, whose stages differ. "
            "Renew it: gcnpipe init . --upgrade"
        )
    document = read_params()  # a stray key alone makes no other stage run
    for section, options in read_params(TEMPLATE / layout.PARAMS).items():
        refuse_strays(document, section, options)
    write_json(Path(SOFTWARE), installed())


if __name__ == "__main__":
    with exit_on_error():
        main(sys.argv[1])
