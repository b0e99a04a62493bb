"""One-to-one pairing when each point has only a few options: the best pairing, and the odds of each pair."""

import numpy as np

from shapematch._numeric import Floats, Ints, kernel

LONGEST_SEARCH = 64  # rows that one augmenting path may examine, which keeps a hopeless pose cheap


@kernel
def assign(
    options: Ints, costs: Floats, gate: float, pinned: Ints, rows: Ints, columns: int
) -> tuple[Ints, Floats, Floats]:
    """Give each of `rows` one of its options, at least total cost and none twice. An option of -1 is none.

    A row that is not `pinned` may pay `gate` to take none. Returns the partners or -1, their costs, and keys that
    sort the pins first and the single rows last.
    """
    choice, partners = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    paid, keys = np.empty(len(rows)), np.empty(len(rows))
    owner, price, distance = np.empty(columns, np.int64), np.empty(columns), np.empty(columns)
    state = np.empty(columns, np.int64)  # 2 * start when reached, + 1 when settled
    via, reached = np.empty((columns, 2), np.int64), np.empty(columns, np.int64)
    for j in range(columns):
        owner[j], state[j], price[j] = -1, -1, 0.0
    for start in range(len(options)):  # shortest augmenting paths on the sparse graph
        choice[start] = -1
        row, offset, count = start, 0.0, 0
        length, leaver, end = np.inf, start, -1
        for _ in range(LONGEST_SEARCH):
            if pinned[rows[row]] < 0 and offset + gate < length:
                length, leaver = offset + gate, row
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
            for k in range(count):
                j = reached[k]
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
        for k in range(count):
            j = reached[k]
            if state[j] == 2 * start + 1:
                price[j] += distance[j] - length
        if end < 0 and leaver != start:
            end, choice[leaver] = options[leaver, choice[leaver]], -1
        while end >= 0:
            row, place = via[end, 0], via[end, 1]
            owner[end] = row
            end = options[row, choice[row]] if row != start else -1
            choice[row] = place
    for row in range(len(rows)):
        partners[row], paid[row] = -1, np.inf
        if choice[row] >= 0:
            partners[row], paid[row] = options[row, choice[row]], costs[row, choice[row]]
        keys[row] = -1.0 if pinned[rows[row]] >= 0 and choice[row] >= 0 else paid[row]
    return partners, paid, keys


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
