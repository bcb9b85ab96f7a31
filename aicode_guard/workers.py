"""Spreads work over processes. Tasks are drawn only as needed, which bounds memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from aicode_guard.resources import available_cores

if TYPE_CHECKING:
    from concurrent.futures import Future

    from aicode_guard.worker_process import Worker

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_TASKS_PER_WORKER = 2
"""One to work on, and the next."""


def allowed_jobs(wanted: int | None) -> int:
    cores = available_cores()
    return min(wanted or cores, cores)


def run_all(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], jobs: int | None
) -> Iterator[Outcome]:
    """Yield outcomes as they finish. The work, the tasks and the outcomes must pickle."""
    jobs = allowed_jobs(jobs)
    if jobs == 1:
        yield from map(work, tasks)
        return
    with closing(_Pool(work, jobs)) as pool:
        for task in tasks:
            finished = pool.finished(wait=pool.is_full)
            pool.submit(task)
            yield from finished
        yield from pool.the_rest()


def run_alongside(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], jobs: int
) -> Iterator[Outcome]:
    """Like `run_all`, but this process is one of the jobs, and works while the others start."""
    with closing(_Pool(work, jobs - 1)) as pool:
        for task in tasks:
            yield from pool.finished(wait=False)
            if pool.is_full:
                yield work(task)
            else:
                pool.submit(task)
        yield from pool.the_rest()


def run_in_order(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], jobs: int | None
) -> Iterator[Outcome]:
    """Like `run_all`, but in the order of the tasks."""
    early: dict[int, Outcome] = {}
    due = 0
    for number, outcome in run_all(partial(_numbered, work), enumerate(tasks), jobs):
        early[number] = outcome
        while due in early:
            yield early.pop(due)
            due += 1


def _numbered(work: Callable[[Task], Outcome], task: tuple[int, Task]) -> tuple[int, Outcome]:
    return task[0], work(task[1])


class _Pool(Generic[Task, Outcome]):
    """It starts a worker only when the others have work."""

    def __init__(self, work: Callable[[Task], Outcome], size: int) -> None:
        self._work, self._size = work, size
        self._workers: list[Worker] = []
        self._running: dict[Future[Outcome], Worker] = {}

    @property
    def is_full(self) -> bool:
        return len(self._running) >= _TASKS_PER_WORKER * self._size

    def submit(self, task: Task) -> None:
        from aicode_guard.worker_process import Worker

        busy = list(self._running.values())
        if len(set(busy)) == len(self._workers) < self._size:
            self._workers.append(Worker())
        worker = min(self._workers, key=busy.count)
        self._running[worker.submit(self._work, task)] = worker

    def finished(self, wait: bool) -> list[Outcome]:
        if wait:
            from concurrent import futures

            futures.wait(self._running, return_when=futures.FIRST_COMPLETED)
        done = [future for future in self._running if future.done()]
        for future in done:
            del self._running[future]
        return [future.result() for future in done]

    def the_rest(self) -> Iterator[Outcome]:
        while self._running:
            yield from self.finished(wait=True)

    def close(self) -> None:
        for worker in self._workers:
            worker.stop(is_busy=worker in self._running.values())
