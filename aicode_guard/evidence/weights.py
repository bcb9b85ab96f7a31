"""Splits the n-gram member's log-odds among lines and phrases. No other member's add up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aicode_guard.detector import Detector
from aicode_guard.document import HIDDEN_BYTE
from aicode_guard.model.fusion import Vector
from aicode_guard.model.ngram_member import NgramMember
from aicode_guard.regions import Region
from aicode_guard.views.ngrams import Presence, located_ngrams
from aicode_guard.views.tokens import LONGEST_NGRAM, NEWLINE, PAD_ROLE, Indices, Tokens

MOST_CITED = 3
"""On each side."""

# Their symbol for a line sits on its first token, which says nothing about that token.
_LINE_CHANNELS = ("layout", "widths")
_PHRASE_TOKENS = 5
_PHRASE_SLACK = 4


@dataclass(frozen=True)
class Citation:
    line: int
    """Counted from 1."""
    log_odds: float
    """Of the whole line."""
    phrase: str
    """The run of tokens that pulls hardest in the line's direction. Empty for a blank line."""
    channel: str
    """The channel that does."""


@dataclass(frozen=True)
class Weights:
    """Parts of the member's log-odds. Above 0 they point to a machine, and below 0 to a person."""

    log_odds: float
    lines: Mapping[int, float]
    """By line, counted from 1. With `unplaced`, they add up to `log_odds`."""
    channels: Mapping[str, float]
    """Against average training code. With the member's bias, they add up to `log_odds` too."""
    citations: Sequence[Citation]
    unplaced: float
    """The member's starting point, and what the code lacks, such as comments."""


def ngram_member(detector: Detector) -> NgramMember | None:
    """The member that can be split, if the score rests on one."""
    seats = (detector.ensemble.panel.seats[name] for name in detector.ensemble.detecting)
    members = (seat.member for seat in seats if seat.entry["kind"] == "ngrams")
    return next((m for m in members if isinstance(m, NgramMember) and m.bias.size == 1), None)


def weigh(member: NgramMember, region: Region) -> Weights:
    """The region must hold code."""
    tokens, names = Tokens([region]), list(member.channels)
    by_token = np.array([_token_weights(member, name, tokens) for name in names])
    means = np.array([member.channels[name]["mean"] for name in names]).ravel()
    channels = by_token.sum(axis=1) - means
    shown = np.flatnonzero(tokens.roles != PAD_ROLE)
    token_lines = _line_of_each_byte(region)[tokens.starts[shown] - LONGEST_NGRAM]
    numbers, firsts = np.unique(token_lines, return_index=True)
    by_line = np.add.reduceat(by_token[:, shown], firsts, axis=1)
    totals = by_line.sum(axis=0)
    wording = by_token[[name not in _LINE_CHANNELS for name in names]].sum(axis=0)

    def cite(index: int) -> Citation:
        side = np.sign(totals[index])
        inside = shown[(token_lines == numbers[index]) & (tokens.classes[shown] != NEWLINE)]
        phrase = _strongest_phrase(region, tokens, inside, side * wording[inside])
        channel = names[int((side * by_line[:, index]).argmax())]
        return Citation(int(numbers[index]), float(totals[index]), phrase, channel)

    ranked = totals.argsort(kind="stable").tolist()
    bias = float(member.bias.item())
    return Weights(
        log_odds=bias + float(channels.sum()),
        lines=dict(zip(numbers.tolist(), totals.tolist(), strict=True)),
        channels=dict(zip(names, channels.tolist(), strict=True)),
        citations=list(map(cite, dict.fromkeys(ranked[:MOST_CITED] + ranked[-MOST_CITED:]))),
        unplaced=bias + float(by_token[:, tokens.roles == PAD_ROLE].sum() - means.sum()),
    )


def pooled(parts: Sequence[tuple[Weights, int]]) -> Weights:
    """A file's weights from its regions' and their sizes: the mean that the fusion reads."""
    total = sum(size for _, size in parts)
    shares = [(part, size / total) for part, size in parts]
    return Weights(
        log_odds=sum(part.log_odds * share for part, share in shares),
        lines={line: w * share for part, share in shares for line, w in part.lines.items()},
        channels={
            name: sum(part.channels[name] * share for part, share in shares)
            for name in parts[0][0].channels
        },
        citations=[
            replace(citation, log_odds=citation.log_odds * share)
            for part, share in shares
            for citation in part.citations
        ],
        unplaced=sum(part.unplaced * share for part, share in shares),
    )


def _token_weights(member: NgramMember, name: str, tokens: Tokens) -> Vector:
    """An n-gram counts once, so its occurrences share its weight, and their symbols share that."""
    channel = member.channels[name]
    located = list(located_ngrams(tokens, name))
    distinct, repeats = np.unique(np.concatenate([b for b, _ in located]), return_counts=True)
    (scale,) = Presence(np.array([0, len(distinct)]), distinct).scales(channel["damping"])
    each = member.levels(name, distinct).ravel() * float(scale) * member.unit(name) / repeats
    weights = np.zeros(len(tokens.starts))
    for buckets, offsets in located:
        takers: NDArray[np.bool_] = tokens.byte_roles[offsets] != PAD_ROLE
        # Padding takes a share only of an n-gram that has nothing else.
        takers |= ~takers.any(axis=1, keepdims=True)
        share = each[distinct.searchsorted(buckets)] / takers.sum(axis=1)
        # A space belongs to the token after it, which is always on its line.
        owners = tokens.stops.searchsorted(offsets, side="right")
        weights += np.bincount(owners.ravel(), (share[:, None] * takers).ravel(), len(weights))
    return weights


def _line_of_each_byte(region: Region) -> Indices:
    """For the region's content and the newline after it. Content lacks the hidden bytes."""
    document, content = region.document, region.content[0]
    starts = np.array(document.line_starts[region.lines.start : region.lines.stop + 1])
    source = np.frombuffer(document.source[starts[0] : starts[-1]], np.uint8)
    visible = np.flatnonzero(source != HIDDEN_BYTE)
    first = source[visible].tobytes().find(content)
    offsets = visible[first : first + len(content)] + starts[0]
    lines: Indices = starts.searchsorted(np.append(offsets, offsets[-1]), side="right")
    return lines + region.lines.start


def _strongest_phrase(region: Region, tokens: Tokens, inside: Indices, pulls: Vector) -> str:
    if not len(inside):
        return ""
    length = min(_PHRASE_TOKENS, len(inside))
    first = int(np.convolve(pulls, np.ones(length), "valid").argmax())
    last = first + length - 1
    # Out to a space on either side, if one is near, so that the phrase can be read.
    breaks = np.flatnonzero(np.r_[True, tokens.spaced[inside[1:]], True])
    before, after = breaks[breaks <= first][-1], breaks[breaks > last][0] - 1
    first = before if first - before <= _PHRASE_SLACK else first
    last = after if after - last <= _PHRASE_SLACK else last
    start, stop = tokens.starts[inside[first]], tokens.stops[inside[last]]
    # From the content, because the tokens' own source has its digits folded.
    return region.content[0][start - LONGEST_NGRAM : stop - LONGEST_NGRAM].decode(errors="replace")
