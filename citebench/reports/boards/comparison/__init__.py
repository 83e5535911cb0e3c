"""The tables and figures of a paper, for some rows of the boards."""
