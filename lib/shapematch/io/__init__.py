"""Files in and out.

`sources` finds the files of a folder, a zip or an upload, and `reading` hands each to the reader of its format:
`images`, `tables`, `arrays`, `svg` or `tps`. A reader takes the bytes, a name and the `options`, and returns shapes by
name. A format that can be written has its writer beside its reader, and `writing` puts the text on disk.
"""
