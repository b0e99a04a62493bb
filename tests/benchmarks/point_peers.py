"""The peers of the point-set benchmarks, each called as its own documentation shows."""

import functools

import numpy as np

from shapematch.solvers.ktree import distance_matrix


def rrwm(source, target, sigma):
    """Reweighted random walks on the complete graphs, with the paper's similarity as edge affinity."""
    import pygmtools as pygm

    graphs = []
    for points in (source, target):
        connections, lengths = pygm.utils.dense_to_sparse(distance_matrix(points), backend="numpy")
        graphs += [None, lengths, connections]
    sizes = np.array([len(source)]), np.array([len(target)])
    affinity = functools.partial(pygm.utils.gaussian_aff_fn, sigma=2 * sigma**2, backend="numpy")
    K = pygm.utils.build_aff_mat(*graphs, sizes[0], None, sizes[1], None, edge_aff_fn=affinity, backend="numpy")
    return np.argwhere(pygm.hungarian(pygm.rrwm(K, *sizes, backend="numpy"), backend="numpy"))


def toulbar2(source, target, tree):
    """The images in toulbar2's optimum of the same cost, to its resolution of six decimals."""
    import pytoulbar2

    problem, target_lengths = pytoulbar2.CFN(resolution=6), distance_matrix(target)
    for i in range(len(source)):
        problem.AddVariable(f"x{i}", range(len(target)))
    for edge, length in zip(tree.edges.tolist(), tree.lengths(source), strict=True):
        problem.AddFunction(edge, ((target_lengths - length) ** 2).ravel().tolist())
    return np.array(problem.Solve()[0])
