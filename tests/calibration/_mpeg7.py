"""The half of MPEG-7 on which retrieval is fitted, and the score by which it is."""

import numpy as np
from tests.benchmarks.part_cases import part_trial

import shapematch as sm
from shapematch.experiments.labelled import classes, labelled_shapes
from shapematch.experiments.part_retrieval import winding_parts


def tuning_half():
    """The 700 shapes of the even-numbered classes, in case-insensitive alphabetical order and counting from 0."""
    shapes = labelled_shapes(mpeg7=True)
    groups = list(classes(shapes).values())[::2]
    return sm.Collection([shapes[i] for group in groups for i in group], np.repeat(range(len(groups)), 20))


def average_precision(distances, asked, labels):
    """In percent, for each class, over queries of the classes `asked`. Classes are of one size."""
    right = np.asarray(labels)[distances.argsort(axis=1)] == np.asarray(asked)[:, None]
    ranks = np.nonzero(right)[1].reshape(len(right), -1) + 1
    precisions = 100 * (np.arange(1, ranks.shape[1] + 1) / ranks).mean(axis=1)
    return np.bincount(asked, precisions) / np.bincount(asked)


def random_parts(shapes, seed):
    """(index, part) for every fourth shape, none of which the benchmark cuts a part from.

    A part is 20% to 50% of its outline: in turn a random stretch, the most winding one, and one with 0.2% of jitter.
    """
    rng = np.random.default_rng(seed)
    for count, index in enumerate(range(2, len(shapes), 4)):
        start, share = rng.random(), rng.uniform(0.2, 0.5)
        kinds = (
            shapes[index].part(start, start + share),
            winding_parts(shapes, [index], share)[0].part,
            part_trial(shapes[index], rng, points=100, jitter=0.002).source,
        )
        yield index, kinds[count % 3]
