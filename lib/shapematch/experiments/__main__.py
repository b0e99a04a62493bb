"""Recompute the tables and curves of both papers, as Markdown, with 95% bootstrap intervals."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from shapematch.experiments import part_retrieval, point_sets, random_parts
from shapematch.experiments.labelled import labelled_shapes
from shapematch.experiments.measurement import Measurement
from shapematch.experiments.particle_counts import particle_counts
from shapematch.retrieval.collection import Collection


def figure_4(quick: bool, seed: int) -> Iterator[str]:
    trials = 10 if quick else 1000
    yield f"## Junction tree paper, Fig. 4\n\nPercent of points right, over {trials:,} trials."
    yield _table("S, at a jitter of 2", point_sets.growing_field(trials, seed=seed, progress=not quick))
    yield _table("Jitter, at S = 20", point_sets.growing_jitter(trials, seed=seed, progress=not quick))


def figure_17(quick: bool, seed: int) -> Iterator[str]:
    counts, trials = ((1, 10, 60), 4) if quick else ((1, 2, 5, 10, 20, 40, 60, 80, 120, 160), 96)
    scores, distances = zip(*particle_counts(counts, trials, seed=seed), strict=True)
    yield f"## Filter paper, Fig. 17\n\nBuilt-in shapes, each with itself, over {trials} trials."
    yield f"Score, in percent of the optimum:\n\n{_table('Particles', scores)}"
    yield f"Procrustes distance, in percent of the radius:\n\n{_table('Particles', distances)}"


def table_2(quick: bool, seed: int) -> Iterator[str]:
    shapes, name = _shapes(quick)
    yield f"## Filter paper, Table 2\n\n{name}. Percent of the best hits in the query's class, over ten parts."
    tops = (1, 2, 3) if quick else part_retrieval.TOPS
    results = part_retrieval.table_2(shapes, part_retrieval.table_2_queries(shapes), tops=tops, seed=seed)
    yield _table("Top", results, {} if quick else part_retrieval.PUBLISHED)


def table_3(quick: bool, seed: int) -> Iterator[str]:
    shapes, name = _shapes(quick)
    parts, seeds = (3, [seed]) if quick else (random_parts.PARTS, list(range(seed, seed + 5)))
    yield f"## Filter paper, Table 3 and Fig. 26\n\n{name}, {parts} parts a query, seeds {seeds}."
    classifier = random_parts.RandomParts(shapes)
    runs = [classifier.ranks(parts=parts, seed=each) for each in seeds]
    # A query's share of seeds at each rank is one trial, since the queries vary more than the seeds do.
    counts = np.array([sum(random_parts.table_3({label: run[label]}) for run in runs) for label in runs[0]])
    shares = counts[counts.any(axis=1)].T / len(runs)
    results = [Measurement("random parts", rank, trials) for rank, trials in enumerate(shares, 1)]
    published = {} if quick else {"random parts": [100 * count / 60 for count in (*random_parts.PUBLISHED, 0)]}
    yield "Percent of queries by the rank of their class (4: or lower), without the device classes:"
    yield _table("Rank", results, published)
    missed = [[label, *(str(run[label]) for run in runs)] for label in runs[0] if any(run[label] > 1 for run in runs)]
    if missed:
        yield "The ranks of classes that were not always first:"
        yield _markdown(["Class", *(f"Seed {each}" for each in seeds)], missed)


EXPERIMENTS: dict[str, Callable[[bool, int], Iterator[str]]] = {
    "fig4": figure_4,
    "fig17": figure_17,
    "table2": table_2,
    "table3": table_3,
}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m shapematch.experiments", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(EXPERIMENTS)}; default: all")
    parser.add_argument("--quick", action="store_true", help="few trials, and built-in shapes in place of MPEG-7")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    if options.seed < 0 or set(options.names) - set(EXPERIMENTS):
        parser.error(f"give a seed of 0 or more, and names from {', '.join(EXPERIMENTS)}")
    print(f"# The papers' experiments, seed {options.seed}\n")
    try:
        for name in options.names or EXPERIMENTS:
            for paragraph in EXPERIMENTS[name](options.quick, options.seed):
                print(paragraph, end="\n\n", flush=True)
    except OSError as error:
        parser.exit(1, f"{error}\n")


def _shapes(quick: bool) -> tuple[Collection, str]:
    if quick:
        return labelled_shapes(per_class=3), "Built-in shapes"
    return labelled_shapes(mpeg7=True), "MPEG-7 (Latecki, Lakaemper and Eckhardt 2000)"


def _table(setting: str, results: Iterable[Measurement], published: Mapping[str, Sequence[float]] = {}) -> str:
    """A row for each setting, and a column for each method with the published figure beside it."""
    columns: dict[str, dict[float, str]] = {}
    for point in results:
        low, high = point.interval
        column = columns.setdefault(point.method, {})
        column[point.x] = f"{100 * point.mean:.1f} ({100 * low:.1f} to {100 * high:.1f})"
        if point.method in published:
            columns.setdefault(f"{point.method}, published", {})[point.x] = (
                f"{published[point.method][len(column) - 1]:.4g}"
            )
    settings = next(iter(columns.values()))
    return _markdown([setting, *columns], [[f"{x:g}", *(column[x] for column in columns.values())] for x in settings])


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


if __name__ == "__main__":
    main()
