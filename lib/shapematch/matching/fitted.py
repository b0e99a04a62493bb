"""Every number that was fitted to data, under the topic of `python -m tests.calibration` that fits it again.

Read one as `fitted.NAME` when it is needed, and hand it to a kernel as an argument: numba would otherwise keep
the old value in its cache. Sizes and budgets are not fits, and stay with the code that spends them.
"""

# Topic: outlines

# Topic: parts

# Topic: clouds

# Topic: distance

# Topic: reranking

# Topic: part_search
