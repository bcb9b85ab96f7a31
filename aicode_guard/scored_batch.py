"""Scores one batch of tasks. Results leave it encoded, as both a pipe and the cache take them."""

from msgspec import msgpack

from aicode_guard.engine import Engine
from aicode_guard.errors import TOO_SLOW, SourceError
from aicode_guard.results import Detection, ScannedFile, Skipped
from aicode_guard.task import Task

# A refusal is its reason and its detail.
_decode = msgpack.Decoder(Detection | tuple[str, str]).decode


def outcome_from(path: str, encoded: bytes) -> ScannedFile | Skipped:
    result = _decode(encoded)
    return ScannedFile(path, result) if isinstance(result, Detection) else Skipped(path, *result)


def score_batch(engine: Engine, batch: list[Task]) -> list[tuple[str, bytes | None, bytes]]:
    """For each task: its path, its key if the result may be cached, and the encoded result."""
    results: list[tuple[Task, Detection | SourceError]] = []
    accepted, sources = [], []
    for task in batch:
        try:
            sources.append(task.source())
            accepted.append(task)
        except SourceError as error:
            results.append((task, error.detached()))
    results += zip(accepted, engine.detector().detect_all(sources) if sources else [], strict=True)
    return [_encoded(*pair) for pair in results]


def _encoded(task: Task, result: Detection | SourceError) -> tuple[str, bytes | None, bytes]:
    if isinstance(result, Detection):
        return task.path, task.key(), msgpack.encode(result)
    # What took too long here may not on a quieter day.
    key = None if result.reason == TOO_SLOW else task.key()
    return task.path, key, msgpack.encode((result.reason, result.detail))
