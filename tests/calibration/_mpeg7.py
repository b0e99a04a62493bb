"""The half of MPEG-7 on which retrieval is fitted, and the score by which it is."""

import numpy as np
from tests.benchmarks.part_cases import part_trial

import shapematch as sm
from shapematch.experiments.labelled import classes, labelled_shapes


def tuning_half():
    """The 700 shapes of the even-numbered classes, in case-insensitive alphabetical order and counting from 0."""
    shapes = labelled_shapes(mpeg7=True)
    groups = list(classes(shapes).values())[::2]
    return sm.Collection([shapes[i] for group in groups for i in group], np.repeat(range(len(groups)), 20))


def average_precision(distances, asked, labels):
    """In percent, over queries of the classes `asked`. It is smoother than a count of hits. Classes are of one size."""
    right = np.asarray(labels)[distances.argsort(axis=1)] == np.asarray(asked)[:, None]
    ranks = np.nonzero(right)[1].reshape(len(right), -1) + 1
    return 100 * (np.arange(1, ranks.shape[1] + 1) / ranks).mean()


def random_parts(shapes, seed):
    """(index, part) for every fourth shape: 20% to 50% of it, and one time in three with a jitter of 0.2%.

    The first shape of each class is passed over, since the benchmark cuts its random parts from that.
    """
    rng = np.random.default_rng(seed)
    for count, index in enumerate(range(1, len(shapes), 4)):
        start, share = rng.random(), rng.uniform(0.2, 0.5)
        shaky = part_trial(shapes[index], rng, points=100, jitter=0.002).source
        yield index, shaky if count % 3 == 0 else shapes[index].part(start, start + share)
