"""Run an installed stage script in a project: `python -m gcnpipe.project.stage NAME`."""

import runpy
import sys

from gcnpipe.project.template import TEMPLATE

if __name__ == "__main__":
    sys.path.insert(0, str(TEMPLATE))
    runpy.run_module(f"stages.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
