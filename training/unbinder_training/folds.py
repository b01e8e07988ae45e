"""Cross-validation that never puts two pages of one document on both sides."""

from collections.abc import Hashable, Sequence

from unbinder.payload import key_of

LEAVE_ONE_OUT_UP_TO = 30
FOLDS = 5


def grouped_folds(groups: Sequence[Hashable], folds: int | None = None) -> list[list[int]]:
    """The indexes held out in each fold. By default one group at a time, or five folds when there are many."""
    distinct = sorted(set(groups), key=lambda group: key_of(str(group)))
    count = min(len(distinct), folds or (len(distinct) if len(distinct) <= LEAVE_ONE_OUT_UP_TO else FOLDS))
    fold_of = {group: place % count for place, group in enumerate(distinct)}
    held_out: list[list[int]] = [[] for _ in range(count)]
    for index, group in enumerate(groups):
        held_out[fold_of[group]].append(index)
    return held_out
