"""Lets similar pieces share a row, so that the file can know all the words of sixty languages."""

import heapq

import numpy as np

from toxcls.compiled.pieces import UNKNOWN


def shared(rows, weights, count):
    """`count` rows, and the number of each piece's. The group that is worst served by its mean is split, repeatedly."""
    rows, groups = rows.astype(np.float32), []

    def add(members):
        own, weight = rows[members], weights[members]
        errors = weight * np.square(own - weight @ own / weight.sum()).sum(1) * (len(members) > 1)
        heapq.heappush(groups, (-errors.sum(), members[0], members, errors.argmax()))

    add(np.arange(len(UNKNOWN), len(rows)))
    while len(groups) < count - len(UNKNOWN) and groups[0][0] < -1e-3:
        *_, members, worst = heapq.heappop(groups)
        own, weight = rows[members], weights[members]
        one, other = own[worst], weight @ own / weight.sum()
        for _ in range(3):  # of k-means
            side = (own - (one + other) / 2) @ (one - other) > 0
            one, other = (weight[part] @ own[part] / weight[part].sum() for part in (side, ~side))
        add(members[side])
        add(members[~side])

    # The commonest lie side by side, and so stay in the cache.
    members = sorted((group[2] for group in groups), key=lambda each: -weights[each].sum())
    members, numbers = [*np.arange(len(UNKNOWN))[:, None], *members], np.zeros(len(rows), np.int64)
    numbers[np.concatenate(members)] = np.repeat(np.arange(len(members)), list(map(len, members)))
    return np.int8([(weights[each] @ rows[each] / weights[each].sum()).round() for each in members]), numbers
