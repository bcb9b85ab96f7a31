"""With the default model, no command touches the network, in any of its processes."""

from samples import MACHINE_PYTHON, human_python

from aicode_guard.cli import COMMANDS

# Python loads this as each process starts. A log, because an error could be caught and dropped.
SITECUSTOMIZE = """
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
IN_WORKERS = """
import sys
from aicode_guard import backlog, cli

backlog._BATCH_BYTES = backlog._BYTES_WORTH_A_PROCESS = 1
sys.exit(cli.main(["scan", "--no-cache"]))
"""
RUNS = {
    "scan --format html": 0,
    "gate --no-cache --base HEAD~": 1,
    "explain a.py": 0,
    "hook advise a.py": 0,
    "hook gate a.py": 1,
    "hook disclosure message.txt": 0,
    "baseline": 0,
    "calibrate --ref HEAD --rate 0.5": 0,
    "model list": 0,
    "model info": 0,
    "model pull lite": 0,
    "lsp": 0,
}


def test_no_command_uses_the_network(repo, tmp_path):
    assert {command.split()[0] for command in RUNS} == COMMANDS.keys() - {"train"}
    repo.commit({"b.py": human_python(), "message.txt": "Change"})
    repo.commit({"a.py": MACHINE_PYTHON})
    site, log = repo.write("../site/sitecustomize.py", SITECUSTOMIZE).parent, tmp_path / "log"
    env = {"PYTHONPATH": str(site), "NETWORK_LOG": str(log)}
    statuses = {run: repo.run("aicode-guard", *run.split(), env=env).status for run in RUNS}
    assert statuses == RUNS
    assert repo.run("python", "-c", IN_WORKERS, env=env).status == 0
    assert not log.exists(), log.read_text()
    # The watch does see a socket, even one that is never connected.
    repo.run("python", "-c", "import socket; socket.socket()", env=env)
    assert "socket.__new__" in log.read_text()
