"""Points from delimited text and workbooks, and results as CSV.

`layout` finds the table in a file, `cells` reads its numbers, `headings` reads its column names, and `columns` makes
shapes of it. `writing` goes the other way.
"""
