"""One-to-one pairing when each point has only a few options: the best pairing, and the odds of each pair."""

import numpy as np

from shapematch._numeric import Floats, Ints, kernel

LONGEST_SEARCH = 64  # rows that one augmenting path may examine, which keeps a hopeless pose cheap


@kernel
def assign(options: Ints, costs: Floats, skips: Floats, columns: int, choice: Ints) -> None:
    """Give each row one of its options, or -1 at its cost in `skips`, at least total cost and none twice.

    Shortest augmenting paths on the sparse graph. `choice` receives places in `options`; -1 is no option.
    """
    owner, state = (
        np.full(columns, -1),
        np.full(columns, -1),
    )  # state: 2 * start when reached, + 1 when settled
    price, distance = np.zeros(columns), np.empty(columns)
    via, reached = np.empty((columns, 2), np.int64), np.empty(columns, np.int64)
    for start in range(len(options)):
        choice[start] = -1
        row, offset, count = start, 0.0, 0
        length, leaver, end = np.inf, start, -1
        for _ in range(LONGEST_SEARCH):
            if offset + skips[row] < length:
                length, leaver = offset + skips[row], row
            for place in range(options.shape[1]):
                j = options[row, place]
                if j < 0 or state[j] == 2 * start + 1:
                    continue
                if state[j] != 2 * start:
                    state[j], distance[j], reached[count] = 2 * start, np.inf, j
                    count += 1
                if offset + costs[row, place] - price[j] < distance[j]:
                    distance[j], via[j, 0], via[j, 1] = offset + costs[row, place] - price[j], row, place
            closest, least = -1, length
            for j in reached[:count]:
                if state[j] == 2 * start and distance[j] < least:
                    closest, least = j, distance[j]
            if closest < 0:
                break
            state[closest] += 1
            if owner[closest] < 0:
                length, end = least, closest
                break
            row = owner[closest]
            offset = least - costs[row, choice[row]] + price[closest]
        for j in reached[:count]:
            if state[j] == 2 * start + 1:
                price[j] += distance[j] - length
        if end < 0 and leaver != start:
            end, choice[leaver] = options[leaver, choice[leaver]], -1
        while end >= 0:
            row, place = via[end, 0], via[end, 1]
            owner[end] = row
            end = options[row, choice[row]] if row != start else -1
            choice[row] = place


@kernel
def pair_chances(options: Ints, odds: Floats, columns: int) -> Floats:
    """The chance of each option, given its odds against no partner and that no column is taken twice.

    Belief propagation, with the two-way swaps that it is known to overlook added afterwards.
    """
    rows, width = options.shape
    free, claims = np.ones((rows, width)), np.zeros((rows, width))
    demand, favourite = np.zeros(columns), np.full(rows, -1)
    for _ in range(8):
        for j in range(columns):
            demand[j] = 0.0
        for i in range(rows):
            for place in range(width):
                if options[i, place] >= 0:
                    others = 1.0
                    for other in range(width):
                        others += odds[i, other] * free[i, other] * (other != place)
                    claims[i, place] = odds[i, place] / others
                    demand[options[i, place]] += claims[i, place]
        for i in range(rows):
            for place in range(width):
                if options[i, place] >= 0:
                    free[i, place] = 1 / (1 + max(demand[options[i, place]] - claims[i, place], 0.0))
    holder = np.full(columns, -1)
    for i in range(rows):
        total = 1.0
        for place in range(width):
            total += odds[i, place] * free[i, place]
        for place in range(width):
            claims[i, place] = odds[i, place] * free[i, place] / total
            if claims[i, place] > 0.5:
                favourite[i], holder[options[i, place]] = place, i
    for i in range(rows):
        if favourite[i] >= 0:
            swaps = 0.0
            for place in range(width):
                rival = holder[options[i, place]] if options[i, place] >= 0 else -1
                for back in range(width if rival >= 0 and rival != i else 0):
                    if options[rival, back] == options[i, favourite[i]]:
                        kept = odds[i, favourite[i]] * odds[rival, favourite[rival]]
                        swaps += odds[i, place] * odds[rival, back] / kept
            claims[i, favourite[i]] = min(claims[i, favourite[i]], 1 / (1 + swaps))
    return claims
