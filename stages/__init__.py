"""One script per stage of dvc.yaml. Each reads params, loads, calls the library and saves."""

import sys
from pathlib import Path

lazy from gcnpipe.core.imports import speed_up_imports

# `dvc exp run --temp` works in a copy of the repository, while an editable install points at the
# original. Putting the neighbouring src/ first makes an experiment run its own code.
_source = Path(__file__).resolve().parent.parent / "src"
if (_source / "gcnpipe").is_dir():
    sys.path.insert(0, str(_source))

speed_up_imports()
