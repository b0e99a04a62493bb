"""From a collection of specimens to a morphospace.

`poses` settles which way round each outline lies, `warping` slides points along the outlines until they agree, and
`outlines` joins the two. `landmarks` takes points that correspond already. Both ways end in a `Correspondence`.
"""
