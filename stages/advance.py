"""Score what training could not see: the later nodes of a split by time, or the test links."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import write_text
from gcnpipe.tasks.task import Task
from stages import links
lazy from gcnpipe import steps
lazy from gcnpipe.data.examples import Examples
lazy from gcnpipe.data.update import Update
lazy from gcnpipe.prediction.scorer import Scorer


def main() -> None:
    if target := Task.load(layout.PREPARED).links:
        links.advance(target)
        return
    if not layout.LATER.exists():  # DVC warns of an output folder that is empty
        write_text(layout.LATER_SCORES / "README", "The split is not by time.\n")
        return
    later = Update.load(layout.LATER)
    trained = Scorer.load(layout.DATA, Examples.load(layout.PREPARED, "labels"))
    assert later is not None

    steps.advance(trained, later).save(layout.LATER_SCORES)


if __name__ == "__main__":
    with exit_on_error():
        main()
