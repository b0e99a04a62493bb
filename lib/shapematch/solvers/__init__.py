"""The two papers' solvers and their exact rivals.

`ParticleFilter` chooses pairs from a matrix L under any constraint. `Hungarian` and `DynamicProgramming` find the exact
optimum under one constraint each, and `protocol` lets any other object stand in for them. `JunctionTree` and its rival
`Relaxation` take coordinates instead, and label every source point.
"""
