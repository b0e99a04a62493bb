"""Points from text and workbooks: `layout` accounts for the rows, and `columns` for the columns, or the error asks."""
