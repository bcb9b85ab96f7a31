"""Scores many files: from the cache where it can, and on all cores where that pays."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial

from aicode_guard.backlog import Backlog
from aicode_guard.cache import Cache
from aicode_guard.engine import Engine
from aicode_guard.results import ScannedFile, Skipped
from aicode_guard.scored_batch import outcome_from, score_batch
from aicode_guard.task import Task
from aicode_guard.workers import allowed_jobs, run_alongside

_LOOK_UP_FILES = 200
_LOOK_UP_BYTES = 1 << 20


def score_tasks(tasks: Iterable[Task | Skipped], engine: Engine) -> Iterator[ScannedFile | Skipped]:
    """One outcome for each task, in no fixed order."""
    # Files are checked as they are read, but a warm cache would hide damage to a user's folder.
    if not engine.model.is_embedded:
        engine.model.verify()
    engine.model.check_runs_on(engine.device)
    settled: list[ScannedFile | Skipped] = []
    with closing(Cache(engine.identity if engine.use_cache else None)) as cache:
        backlog = Backlog(_unsettled(tasks, cache, settled))
        # A network spreads over the cores or the GPU by itself.
        jobs = backlog.worthwhile_jobs(1 if engine.model.is_neural else allowed_jobs(engine.jobs))
        for scored in run_alongside(partial(score_batch, engine), backlog.batches(jobs), jobs):
            cache.put({key: result for _, key, result in scored if key})
            settled += (outcome_from(path, result) for path, _, result in scored)
            yield from settled
            settled.clear()
    yield from settled


def _unsettled(
    tasks: Iterable[Task | Skipped], cache: Cache, settled: list[ScannedFile | Skipped]
) -> Iterator[Task]:
    for group in _groups(tasks, settled):
        keys = [task.key() for task in group]
        known = cache.get(keys)
        for task, key in zip(group, keys, strict=True):
            if key in known:
                settled.append(outcome_from(task.path, known[key]))
            else:
                yield task


def _groups(
    tasks: Iterable[Task | Skipped], settled: list[ScannedFile | Skipped]
) -> Iterator[list[Task]]:
    group: list[Task] = []
    size = 0
    for task in tasks:
        if isinstance(task, Skipped):
            settled.append(task)
            continue
        group.append(task)
        size += len(task.data)
        if size >= _LOOK_UP_BYTES or len(group) == _LOOK_UP_FILES:
            yield group
            group, size = [], 0
    yield group
