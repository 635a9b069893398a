"""Makes a failing case as short as it can be."""

from __future__ import annotations

from collections.abc import Callable

MOST_TRIES = 2000


def shrink(case: tuple[str, ...], fails: Callable[[tuple[str, ...]], bool]) -> tuple[str, ...]:
    """Deletes ever shorter runs of characters from each text, for as long as the case fails."""
    tries = 0
    before = None
    while case != before:
        before = case
        for side in range(len(case)):
            run = len(case[side])
            while run > 0:
                start = 0
                while start < len(case[side]):
                    if (tries := tries + 1) > MOST_TRIES:
                        return case
                    shorter = case[side][:start] + case[side][start + run :]
                    candidate = (*case[:side], shorter, *case[side + 1 :])
                    if fails(candidate):
                        case = candidate
                    else:
                        start += run
                run //= 2
    return case
