"""Live views: controls above one figure, with the Python that reproduces it.

`view` is their base and `canvas` redraws the figure in place. `controls` and `choices` hold the controls that views
share, `exercises` the self-check, and `workbench` is `explore`. Every other module is one lesson, with its drawings.
"""
