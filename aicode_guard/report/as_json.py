"""The JSON report. Keys may be added within a schema, and are never removed."""

import json
from contextlib import suppress
from typing import Any

import msgspec

from aicode_guard.report.model import Report
from aicode_guard.results import ScannedFile

SCHEMA = 1


def write(report: Report) -> None:
    model = report.model
    document = {
        "schema": SCHEMA,
        "model": {"name": model.name, "version": model.version, "measured": model.measured},
        "files": [_ascii(_file(file)) for file in report.files],
        "skipped": report.skipped,
        "summary": report.summary(),
        **report.about_the_run(),
    }
    encoded = msgspec.json.encode({key: _ascii(value) for key, value in document.items()})
    print(msgspec.json.format(encoded, indent=0).decode())


def _ascii(value: object) -> msgspec.Raw:
    """It survives any console, and can hold a file name that is not Unicode."""
    with suppress(UnicodeEncodeError):
        if (encoded := msgspec.json.encode(value)).isascii():
            return msgspec.Raw(encoded)
    return msgspec.Raw(json.dumps(msgspec.to_builtins(value)))


def _file(file: ScannedFile) -> dict[str, Any]:
    detection = file.detection
    return {
        "path": file.path,
        "language": detection.language,
        "lines": detection.lines,
        "score": detection.score,
        "verdict": detection.verdict,
        "generator": detection.generator,
        "regions": detection.regions,
    }
