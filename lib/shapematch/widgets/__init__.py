"""Live views: controls above one figure, with the Python that reproduces it.

`view` is their base: `script` runs the Python that a view shows, `canvas` paints its figure, and `outputs` closes it
when no cell shows it. `controls` and `choices` hold the controls that views share, `exercises` the self-check, and
`workbench` is `explore`. Every other module is one lesson, with its drawings.
"""
