"""A report's files as a tree of folders, with the share of flagged lines in each."""

from dataclasses import dataclass, field

from aicode_guard.report.model import Report
from aicode_guard.report.paths import repository_path
from aicode_guard.results import ScannedFile


@dataclass
class Node:
    name: str
    flagged_lines: int = 0
    lines: int = 0
    file: ScannedFile | None = None
    children: dict[str, "Node"] = field(default_factory=dict)

    @property
    def share(self) -> float:
        return self.flagged_lines / max(self.lines, 1)

    def ranked_children(self) -> list["Node"]:
        return sorted(self.children.values(), key=lambda child: (-child.share, child.name))


def tree_of(report: Report) -> Node:
    root = Node("")
    for file in report.files:
        flagged, lines = report.line_counts(file)
        *folders, name = repository_path(file.path).split("/")
        node = root
        for part in (*(f"{folder}/" for folder in folders), name):
            node = node.children.setdefault(part, Node(part))
            node.flagged_lines += flagged
            node.lines += lines
        node.file = file
    _join_lone_folders(root)
    return root


def _join_lone_folders(root: Node) -> None:
    """`src/` that holds only `main/` becomes `src/main/`."""
    waiting = list(root.children.values())
    while waiting:
        node = waiting.pop()
        while len(node.children) == 1 and not (only := next(iter(node.children.values()))).file:
            node.name, node.children = node.name + only.name, only.children
        waiting += node.children.values()
