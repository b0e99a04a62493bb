"""One-to-one pairing when each point has only a few options: the best pairing, and the odds of each pair."""

import numpy as np

from shapematch._numeric import Floats, Ints, kernel

LONGEST_SEARCH = 64  # rows that one augmenting path may examine, which keeps a hopeless pose cheap


@kernel
def assign(options: Ints, costs: Floats, skips: Floats, columns: int, choice: Ints) -> None:
    """Give each row one of its options, or -1 at its cost in `skips`, at least total cost and none twice.

    Shortest augmenting paths on the sparse graph. `choice` receives places in `options`; -1 is no option.
    """
    owner = np.full(columns, -1)
    state = np.full(columns, -1)  # 2 * start when reached, + 1 when settled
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
def discount_swaps(options: Ints, odds: Floats, columns: int, chances: Floats) -> None:
    """Belief propagation overlooks that two rows may trade partners, so cap each likely pair's chance by that."""
    rows, width = options.shape
    favourite, holder = np.full(rows, -1), np.full(columns, -1)
    for i in range(rows):
        for place in range(width):
            if chances[i, place] > 0.5:
                favourite[i], holder[options[i, place]] = place, i
    for i in range(rows):
        if favourite[i] < 0:
            continue
        swaps = 0.0
        for place in range(width):
            rival = holder[options[i, place]] if options[i, place] >= 0 else -1
            if rival < 0 or rival == i:
                continue
            for back in range(width):
                if options[rival, back] == options[i, favourite[i]]:
                    kept = odds[i, favourite[i]] * odds[rival, favourite[rival]]
                    swaps += odds[i, place] * odds[rival, back] / kept
        chances[i, favourite[i]] = min(chances[i, favourite[i]], 1 / (1 + swaps))
