"""Students hold copies of the first release's notebooks, so every name that it showed must stay where it was."""

from pkgutil import resolve_name

import pytest

import shapematch as sm

#: From the README, the docs, the notebooks, and what the views print under "The same in Python".
IMPORTS = """\
from shapematch.constraints import OneToOne, Order, Window
from shapematch.experiments import clouds
from shapematch.experiments.clouds import bent_copy, pattern_in_clutter, rivals, shared_component, shell
from shapematch.experiments.example_files import example_folder
from shapematch.experiments.hard_cases import damage_curves, hard_case
from shapematch.experiments.labelled import bullseye, labelled_shapes
from shapematch.experiments.part_fitness import BENDS, Sampled, fit_part
from shapematch.experiments.part_retrieval import table_2, table_2_queries
from shapematch.experiments.particle_counts import particle_counts
from shapematch.experiments.parts import broken, window_problem
from shapematch.experiments.point_sets import growing_field, growing_jitter, photograph, trial
from shapematch.experiments.problem import Problem
from shapematch.experiments.random_parts import RandomParts
from shapematch.experiments.truth import pair_errors, right_pairs, true_positions
from shapematch.io.images import trace
from shapematch.solvers.hugin import Hugin, log_potential
from shapematch.solvers.ktree import KTree, distance_matrix
from shapematch.solvers.two_passes import two_passes
from shapematch.widgets.classification import ClassRanking, ClassRanks
from shapematch.widgets.clouds import HungarianBesideFilter, NeighbourhoodUpdate, RigidToBent
from shapematch.widgets.constraints import ConstraintBench, ParticleCurves
from shapematch.widgets.exercises import check
from shapematch.widgets.features import FeatureProfiles, LikelyPartners
from shapematch.widgets.groupings import FilterPlayer, GroupingBuilder
from shapematch.widgets.hard_cases import DamageCurves, HardCases
from shapematch.widgets.own_data import OwnData
from shapematch.widgets.parts import Fragments, PartFinder, WindowForming
from shapematch.widgets.point_patterns import Figure4, StarFinder, TreeAgainstRelaxation
from shapematch.widgets.retrieval import CollectionMap, PartSearch, Table2
from shapematch.widgets.rigidity import GrowingTree, Messages, scattered
from shapematch.widgets.view import View
"""

#: The example in the docstring of `View`, to which the released docs send those who write a view.
VIEW_EXAMPLE = """\
from shapematch.figures.panels import chart_panel
from shapematch.figures.style import SOURCE, compose
from shapematch.figures.traces import curve
from shapematch.widgets.controls import slider
"""

#: Reached from `import shapematch as sm` alone.
ATTRIBUTES = {
    "": "Collection Contour DynamicProgramming Grouping Hungarian JunctionTree Match ParticleFilter Points Relaxation "
    "explore local_matrix match read read_all skeleton_points write_html write_tps",
    "constraints": "Neighbourhood OneToOne Order Unconstrained Window",
    "datasets": "CLASSES character character_image horse mpeg7 shape shapes",
    "features": "Bends CloudContext Curvature DistanceSignature Feature Height InnerDistance ShapeContext",
    "perturb": "bend mirror noise occlude rotate scale",
}

METHODS = {
    "shapematch:Collection": "classify distances search",
    "shapematch:Contour": "at locate part resample standard",
    "shapematch:Match": "plot to_csv to_frame transfer",
    "shapematch:ParticleFilter": "solve steps",
    "shapematch:Relaxation": "solve steps",
    "shapematch.experiments.part_fitness:Sampled": "part whole",
    "shapematch.experiments.problem:Problem": "of",
    "shapematch.experiments.random_parts:RandomParts": "ranks rounds",
    "shapematch.solvers.hugin:Hugin": "max_marginals steps",
    "shapematch.solvers.ktree:KTree": "common_base distances folded lengths random",
}


@pytest.mark.parametrize("line", (IMPORTS + VIEW_EXAMPLE).splitlines(), ids=lambda line: line.split()[1])
def test_an_import_runs(line):
    exec(line, {})


@pytest.mark.parametrize("module", ATTRIBUTES)
def test_dotted_names_resolve(module):
    owner = getattr(sm, module) if module else sm
    assert [name for name in ATTRIBUTES[module].split() if not hasattr(owner, name)] == []


@pytest.mark.parametrize("owner", METHODS)
def test_classes_keep_their_methods(owner):
    assert [name for name in METHODS[owner].split() if not hasattr(resolve_name(owner), name)] == []
