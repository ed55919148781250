import multiprocessing
import os
import signal
import sqlite3
import sys
import traceback
from pathlib import Path

import optuna
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.settings.search.storage import database_errors, open_storage

JOURNAL = "kept/trials.log"


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def study(location=JOURNAL):
    return optuna.create_study(storage=open_storage(location), study_name="s", load_if_exists=True)


def add(value, to=None):
    (to or study()).add_trial(optuna.create_trial(value=value))


def values():
    return [trial.value for trial in study().trials]


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_worker_killed_while_it_holds_the_lock_stops_nobody():
    def die_writing():
        mine = study()
        os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
        add(2, mine)

    add(1)
    worker = multiprocessing.get_context("fork").Process(target=die_writing)
    worker.start()
    worker.join()
    assert worker.exitcode == -signal.SIGKILL
    add(3)
    assert values() == [1, 2, 3]


def test_a_journal_cut_anywhere_keeps_its_whole_lines():
    add(1)
    before = Path(JOURNAL).read_bytes()
    add(2)
    whole = Path(JOURNAL).read_bytes()
    for length in (0, 4, 20, len(before) - 1, len(before), len(before) + 1, len(whole) - 1):
        Path(JOURNAL).write_bytes(whole[:length])
        add(3)
        assert values() == ([1, 3] if length >= len(before) else [3])


def test_a_running_worker_goes_on_after_anothers_half_written_line():
    running = study()
    add(1, running)
    with Path(JOURNAL).open("ab") as file:
        file.write(b'{"op_code":4,"wor')
    add(2, running)
    assert [trial.value for trial in running.trials] == values() == [1, 2]


def test_a_symlink_lock_that_optuna_left_behind_stops_nobody():
    add(1)
    Path(f"{JOURNAL}.lock").symlink_to(JOURNAL)
    add(2)
    assert values() == [1, 2]


@pytest.mark.parametrize(
    "location",
    [
        "sqlite://ann:Tr0ub4dor@db/trials",
        "sqlite://ann:x@Tr0ub4dor@db/trials",
        "sqlite://ann:Tr0ub4dor/trials",
        "sqlite://db/trials?password=Tr0ub4dor",
        "sqlite:///trials?timeout=%54r0ub4dor",
        "no such://ann:Tr0ub4dor@db/trials",
        "sqlite:/ann:Tr0ub4dor@db/trials",
        "ann:Tr0ub4dor@db/trials",
    ],
)
def test_a_password_is_never_printed_or_stored(location, capfd, tmp_path):
    with pytest.raises(UserError, match="--storage") as raised:
        open_storage(location)
    names = [path.name for path in tmp_path.rglob("*")]
    said = [*traceback.format_exception(raised.value), *capfd.readouterr(), *names]
    assert "r0ub4dor" not in "".join(said)


def test_a_database_that_fails_later_gives_one_error():
    running = study("sqlite:///trials.db")
    sqlite3.connect("trials.db").execute("drop table trials").connection.close()
    with pytest.raises(UserError, match="no such table"), database_errors("sqlite:///x"):
        running.ask()
