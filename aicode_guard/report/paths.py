"""Paths as a repository's host knows them."""

from pathlib import Path


def repository_path(path: str) -> str:
    """Relative to the working directory where it can be: CI systems know no other paths."""
    given, cwd = Path(path), Path.cwd()
    if given.is_absolute():
        given = given.parent.resolve() / given.name
    return given.relative_to(cwd).as_posix() if given.is_relative_to(cwd) else path
