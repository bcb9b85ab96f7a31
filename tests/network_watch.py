"""Refuses and logs the use of a socket, in every Python process that is started under it."""

from pathlib import Path

# Python loads this as each process starts. A log, because an error could be caught and dropped.
_SITECUSTOMIZE = """
import os, socket, sys

def watch(event, arguments):
    if not event.startswith("socket.") or event == "socket.gethostname":
        return
    # asyncio wakes itself through a pair of local sockets.
    if event == "socket.__new__" and arguments[1] == getattr(socket, "AF_UNIX", None):
        return
    with open(os.environ["NETWORK_LOG"], "a") as log:
        print(event, sys.argv, file=log)
    raise OSError("no network")

sys.addaudithook(watch)
"""


class NetworkWatch:
    def __init__(self, home: Path):
        home.mkdir()
        (home / "sitecustomize.py").write_text(_SITECUSTOMIZE)
        self._log = home / "log"
        self.env = {"PYTHONPATH": str(home), "NETWORK_LOG": str(self._log)}

    @property
    def seen(self):
        return self._log.read_text() if self._log.exists() else ""
