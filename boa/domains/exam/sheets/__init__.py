"""The workbooks that exam offices keep, in and out."""
