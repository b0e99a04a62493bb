"""Files in and out.

`sources` finds the files of a folder, a zip or an upload, and `reading` hands each to the reader of its format:
`images`, `tables`, `arrays`, `svg`, `tps`, `imagej` or `slicer`. A reader takes the bytes, a name and the `options`,
and adds to those its shapes and what it left out or doubts. `writing` puts text on disk.
"""
