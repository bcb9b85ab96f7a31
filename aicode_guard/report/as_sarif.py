"""SARIF 2.1.0, for code scanning dashboards."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any
from urllib.parse import quote

from aicode_guard import __version__
from aicode_guard.report.model import Report
from aicode_guard.report.paths import repository_path
from aicode_guard.report.terminal import inert
from aicode_guard.report.wording import CAUTION, describe

_RULE = "likely-machine-written"


def write(report: Report) -> None:
    rule = {
        "id": _RULE,
        "shortDescription": {"text": "Code that was likely machine-written"},
        "fullDescription": {"text": f"{report.reliability()} {CAUTION}"},
        "defaultConfiguration": {"level": "note"},
    }
    notes = [
        {
            "level": "note",
            "message": _message(f"Left out: {item}"),
            "locations": [_location(item.path)],
        }
        for item in report.skipped
    ]
    notes += [
        {"level": "note" if standing.applied else "warning", "message": _message(str(standing))}
        for standing in report.calibrations
    ]
    if report.decision:
        sentences = (*report.decision.failures, *report.decision.advice)
        notes += [{"level": "warning", "message": _message(sentence)} for sentence in sentences]
    run = {
        "tool": {"driver": {"name": "aicode-guard", "version": __version__, "rules": [rule]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": _results(report),
        "properties": {"summary": report.summary(), **report.about_the_run()},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    print(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}))


def _results(report: Report) -> list[dict[str, Any]]:
    seen: Counter[tuple[str, str]] = Counter()
    results = []
    for file, region in report.findings():
        seen[file.path, region.fingerprint] += 1
        location = _location(file.path)
        location["physicalLocation"]["region"] = {
            "startLine": region.start_line,
            "endLine": region.end_line,
        }
        fingerprint = f"{region.fingerprint}:{seen[file.path, region.fingerprint]}"
        results.append(
            {
                "ruleId": _RULE,
                "level": "note",
                "message": _message(describe(region, file.detection)),
                "locations": [location],
                "partialFingerprints": {"regionContent/v1": fingerprint},
                "properties": {
                    "score": region.score,
                    "verdict": region.verdict,
                    "fileVerdict": file.detection.verdict,
                    "family": file.detection.family,
                },
            }
        )
    return results


def _location(path: str) -> dict[str, Any]:
    path = repository_path(path)
    uri = Path(path).as_uri() if Path(path).is_absolute() else quote(os.fsencode(path))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}}}


def _message(text: str) -> dict[str, str]:
    # In a SARIF message, brackets make links and braces make placeholders.
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return {"text": inert(text).translate(str.maketrans(escapes))}
