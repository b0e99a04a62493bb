"""The papers' protocols, and cases whose true answer is known, for the notebooks and for research.

`comparison` sets any methods against each other, by the measure in `cases`. The filter paper's experiments are in
`particle_counts`, `hard_cases`, `parts`, `part_retrieval`, `random_parts` and `clouds`, and the junction tree paper's
in `point_sets`. `python -m shapematch.experiments` recomputes their tables.
"""
