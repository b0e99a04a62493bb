"""The course as `shapematch lab` hands it out: `files` copies and refreshes it, and `warm_up` compiles for it."""
