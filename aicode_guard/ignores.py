"""What git ignores in a project, worked out without git so that it holds in any folder."""

import os
from contextlib import suppress
from functools import cache, cached_property

from aicode_guard.git import GitError, git, split_nul
from aicode_guard.patterns import Patterns, folders_above
from aicode_guard.project import Project


class Ignores:
    """Paths are relative to the project's root, and a folder's ends with `/`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._rules_in = cache(self._rules_down_to)
        self._matched = cache(self._matches)

    def ignores(self, path: str, rules_from: str = "") -> bool:
        """Only the rules in and below the folder `rules_from` count."""
        return self._matched(path, rules_from) and path not in self._tracked_anyway

    def _matches(self, path: str, rules_from: str) -> bool:
        parent = _parent(path)
        if path == rules_from or not (rules := self._rules_in(parent, rules_from)):
            return False
        # Nothing inside an ignored folder can be taken back.
        if self._matched(parent, rules_from):
            return True
        for folder, patterns in rules:
            decision = patterns.decide(path.removeprefix(folder))
            if decision is not None:
                return decision
        return False

    def _rules_down_to(self, folder: str, rules_from: str) -> list[tuple[str, Patterns]]:
        """The nearest come first."""
        above = [] if folder == rules_from else self._rules_in(_parent(folder), rules_from)
        text = self._project.rules(folder, ".gitignore") or ""
        if not folder:
            text = (self._project.text(self._private_rules()) or "") + text
        return [(folder, Patterns(text.split("\n"))), *above] if text else above

    @cached_property
    def _tracked_anyway(self) -> set[str]:
        """The rules do not apply to tracked files, nor to the folders that lead to them."""
        with suppress(GitError):
            listing = git(self._project.root, "ls-files", "-z", "-c", "-i", "--exclude-standard")
            return {part for path in split_nul(listing) for part in (path, *folders_above(path))}
        return set()

    def _private_rules(self) -> str:
        root = self._project.root
        if os.path.isfile(root / ".git"):  # A linked work tree shares its main one's file.
            with suppress(GitError):
                return git(root, "rev-parse", "--git-path", "info/exclude").removesuffix("\n")
        return ".git/info/exclude"


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]
