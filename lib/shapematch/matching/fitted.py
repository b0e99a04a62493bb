"""Every number that was fitted to data, under the topic of `python -m tests.calibration` that fits it again.

Read one as `fitted.NAME` when it is needed, and hand it to a kernel as an argument: numba would otherwise keep
the old value in its cache. Sizes and budgets are not fits, and stay with the code that spends them. The
network that weighs seams is in `parts/seam_weights.txt`.
"""

# Topic: outlines
MIRROR_MARGIN = 0.05  # the share of its cost by which a mirror image must win
OVERLAY_MARGIN = 0.06  # and by this much more, if the shapes overlay well without one
OVERLAY_RESIDUAL = 0.14  # the relative residual up to which they overlay well
STIFFNESS = 2.0  # the price of stretching, in the elastic refinement
DRIFT = 6  # samples over which the rotation between two contours is taken to be steady

# Topic: outline_confidence
RIVAL_DECAY = 14.2  # the power of its misfit by which a rival pose loses credit
PAIR_WEIGHTS = (9.2, -0.3, 0.2)  # of the signs that a pair is right, given the pose

# Topic: parts
PART_BLUR = 0.01  # the smoothing of a part, as a share of its length
WHOLE_BLUR = 0.002  # that of the outline
EVENNESS = 0.03  # the price of slipping along the contour
# A gap is taken to be the sum of so many independent errors, of unknown size.
JITTER_ERRORS = 30
BENT_ERRORS = 6
RIGID_FLOOR = 0.001  # in lengths of the part: the gap that is left of a perfect fit
BENT_FLOOR = 0.005
BENT_BELOW = 7  # a part is bent if its supple energy is below this many times its rigid one, and else jittered
# For a part that is measured by counting its vertices.
PACED_EVENNESS = 0.1
PACED_ERRORS = 60  # its jitter shows along the outline as well as across it

# Topic: stretches
# Of the cues to which stretch is the true one.
STRETCH_WEIGHTS = (6.93, 1.86, 4.91, -7.82, -2.93, -4.09, 2.92, 0.48)

# Topic: placements
# The weights of a placement's rigid and bent leads over chance, of its own signs, and of 1.
PART_EVIDENCE = (1.59, 6.45, -5.58)
STRETCH_EVIDENCE = (0.6, 0.21, 0.04, 1.78, 0.39, 1.14, -1.08, -6.52)
# From evidence to a chance: its slope and lead, a doubted fit's evidence, and the power of the odds that agree.
PART_CONFIDENCE = (1.14, 3.47, -4.41, 1.18)
STRETCH_CONFIDENCE = (1.75, 2.53, -2.31, 0.99)

# Topic: clouds
CONCLUSIVE_NOISE = 0.25  # in gaps between points: a fit with less noise may end the search
CONCLUSIVE_EVIDENCE = 2.5  # if it also has this much log evidence a point

# Topic: distance
PLAIN_WEIGHT = 9  # of the warp between outlines as they are; the six weights are divided by their sum
ROUNDED_WEIGHT = 17  # of the warp between outlines that are stretched to be as wide as long
BRIDGED_WEIGHT = 9  # of the warp between outlines whose inlets are bridged
NEAR_WEIGHT = 20  # of the warp between what lies near each point
MASS_WEIGHT = 5  # of the difference in where the area lies
ROUGHNESS_WEIGHT = 6  # of the difference in the quantiles of turning
INLET_FACTOR = 1.2  # no warp counts for more than this many times the bridged one, plus INLET_PRICE
INLET_PRICE = 0.02  # what outlines pay for differing only in their inlets
CONCAVITY_DISCOUNT = 0.1  # how fast distances shrink with the empty share of an outline's convex hull
VARIATION_DISCOUNT = 0.15  # the power by which they shrink with the variation of its heights
NEAR_SPAN = 0.125  # the share of the outline that is near
CENTRING = 0.6  # the share of its mean over the outline that is taken from each height
WARP_GAP = 0.2  # the price of a step along one outline alone
INLET_PREMIUM = 2.5  # what a short bridge costs, over its length
INLET_WIDTH = 0.1  # in radii of the outline: each such length of a bridge adds 1 to its premium
SHORT_CHORD = 3  # in 768ths of the outline: the finer scale of roughness
LONG_CHORD = 8  # the coarser one

# Topic: reranking
LINKED_SHARE = 0.75  # of the neighbours that set a shape's unit of distance, the share that it links to
LINK_DECAY = 1.5  # how fast a link weakens with its squared length
ONE_SIDED = 0.1  # the weight of a link that only one of its ends asks for
DIFFUSION_STEPS = 32  # how far heat spreads
HIT_DECAY = 8  # the power of its distance by which a hit's say in a re-ranked search falls

# Topic: part_search
DETAIL_WEIGHT = 0.45  # of the warp of detail in a part's distance; the warp of form has the rest
TURNING_WEIGHT = 0.1  # the power of the difference in sorted turning angles
SHARE_PENALTY = 0.2  # how fast a distance grows with the squared logarithm of the part's share over the usual one
USUAL_SHARE = 0.35  # of an outline, that a part covers
JITTER_BLUR = 2.5  # the smoothing of a shaky part, over its jitter
LOUD_JITTER = 0.003  # in lengths of the part: the jitter that halves the weight of detail
NEAR_COPY = 0.0007  # in lengths of the part: the gap after a rigid fit that halves a distance
SLIP_PRICE = 0.05  # the cost of staying on a point, or skipping one
FAINT_BEND = 0.05  # sideways offsets count by their square root above this, so that gentle bends are heard
REACH_DECAY = 0.3  # the power of its reach by which a neighbour's offset counts for less
ALONG_WEIGHT = 0.6  # of an offset along the tangent, over a sideways one

# Topic: patterns
BENEFIT = -2.0  # the log odds on a placement that is not found, and is only as good as third place
STEEPNESS = 3.0  # and how fast they grow with its lead, in roots of the number of pairs

# Topic: cloud_verdicts
LEAD_SHARE = 0.15  # of its evidence, by which third place must be beaten
LEAD_ROOTS = 1.5  # and by this many times the root of the number of pairs
SHAPE_SHARE = 1.0  # the further share by which separate samples must beat both nulls
TRUSTED = -0.5  # the lead beyond that share, in those roots, at which a placement is right half the time

# Topic: morphometrics
COARSE_WEIGHTS = (2.0, 0.3, 0.25)  # of position, heading and stretch, in the first warps to the mean
