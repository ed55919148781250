"""A `python` for the stages that has the large libraries loaded already.

Loading them takes most of a stage's time on the tests' small graphs. The server forks for each
command, and gives the child the client's arguments, folder, environment and streams. It loads
nothing of gcnpipe, so a stage still runs the code that it finds.
"""

import json
import os
import socket
import sys
from pathlib import Path

LIBRARIES = """torch pandas pyarrow.compute pyarrow.csv pyarrow.parquet scipy.optimize scipy.special
scipy.sparse.csgraph matplotlib.figure matplotlib.backends.backend_agg lightgbm jinja2 ruamel.yaml
sklearn.feature_extraction.text torch.optim.adam"""


def serve(address):
    import importlib
    import signal

    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen()
        for name in LIBRARIES.split():
            importlib.import_module(name)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while True:
            with server.accept()[0] as client:
                if not os.fork():
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    run(client)


def run(client):
    import runpy
    import traceback

    for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(stream, number)
    arguments, folder, environment = json.loads(client.makefile().readline())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:1] = [folder, *filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))]
    sys.argv, code = arguments, 0
    try:
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    except SystemExit as end:
        code = end.code or 0
        if isinstance(code, str):
            print(code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
        code = 1
    sys.stdout.flush()
    client.sendall(b"1" if code else b"0")
    os._exit(0)


def ask(address, arguments):
    if arguments[:1] != ["-m"] or not arguments[1].startswith(("stages.", "gcnpipe.project.stage")):
        os.execv(sys.executable, [sys.executable, *arguments])
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"!"], [0, 1, 2])
        server.sendall(
            f"{json.dumps([arguments[1:], str(Path.cwd()), dict(os.environ)])}\n".encode()
        )
        sys.exit(server.recv(1) != b"0")


if __name__ == "__main__":
    ask(sys.argv[1], sys.argv[2:]) if sys.argv[2:] else serve(sys.argv[1])
