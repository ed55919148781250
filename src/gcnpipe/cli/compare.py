"""`gcnpipe compare`: the workspace against a git revision."""

from typing import Annotated

import typer

lazy from gcnpipe.evaluation.comparison import differences, verdict
lazy from gcnpipe.project import revisions
lazy from gcnpipe.reports.markdown import markdown


def compare(
    rev: Annotated[str, typer.Argument(help="A branch, tag or commit with its metrics in git.")],
    test: Annotated[
        bool, typer.Option("--test", help="Compare test scores instead of validation scores.")
    ] = False,
    metric: Annotated[
        str | None, typer.Option(help="Judge by this metric alone, instead of by all.")
    ] = None,
    fail_if_worse: Annotated[
        bool, typer.Option("--fail-if-worse", help="Exit with 1 when the verdict is 'worse'.")
    ] = False,
) -> None:
    """Say whether the workspace is better than REV, worse, or within noise. Prints Markdown."""
    workspace, base = revisions.workspace(), revisions.from_git(rev)
    part = "test" if test else "validation"
    found = differences(base.records[part], workspace.records[part])
    print(markdown(base, workspace, part, found, metric))
    if fail_if_worse and verdict(found, metric) == "worse":
        raise typer.Exit(1)
