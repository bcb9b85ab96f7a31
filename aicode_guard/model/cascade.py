"""Asks the heavy members about the files that the light ones are unsure of."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from aicode_guard.model.fusion import Evidence, Scores, Vector, file_rows


@dataclass(frozen=True)
class Routing:
    """By default, everything is sent on."""

    low: float | None = None
    high: float | None = None
    """The light members' log-odds for a file, between which they are unsure."""
    most_regions: int | None = None

    def chosen(self, scores: Scores, sizes: NDArray[np.intp]) -> NDArray[np.intp]:
        """The regions to send on, in order: the largest, since they say the most."""
        if (self.low is not None and scores.whole < self.low) or (
            self.high is not None and scores.whole > self.high
        ):
            return np.empty(0, np.intp)
        return np.sort(np.argsort(-sizes, kind="stable")[: self.most_regions])


@dataclass(frozen=True)
class SecondOpinion:
    """A logistic regression on the light members' score and the heavy members' columns."""

    routing: Routing
    extremes: Sequence[int]
    weights: Sequence[float]
    bias: float

    def revised(self, first: Scores, heavy: Evidence) -> Scores:
        row = opinion_row(first, heavy, self.extremes)
        return first.moved_to(float(row @ np.array(self.weights)) + self.bias)


def opinion_row(first: Scores, heavy: Evidence, extremes: Sequence[int]) -> Vector:
    return np.append(first.whole, file_rows([heavy], extremes))
