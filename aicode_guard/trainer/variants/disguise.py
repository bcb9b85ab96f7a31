"""The edits by which someone might hide that a machine wrote a text."""

from random import Random

from aicode_guard.trainer.variants.comments import with_rough_comments, without_comments
from aicode_guard.trainer.variants.layout import with_other_layout
from aicode_guard.trainer.variants.names import with_short_names


def disguise(text: str, dialect: str, chance: Random) -> str:
    """Apply a random combination of the disguises, and more of them if it changes nothing."""
    steps = [
        chance.choice((_without_comments, with_rough_comments)),
        with_short_names,
        with_other_layout,
    ]
    chance.shuffle(steps)
    wanted = chance.randint(1, len(steps))
    disguised = text
    for done, step in enumerate(steps, start=1):
        disguised = step(disguised, dialect, chance)
        if done >= wanted and disguised != text:
            break
    return disguised


def _without_comments(text: str, dialect: str, _chance: Random) -> str:
    return without_comments(text, dialect)
