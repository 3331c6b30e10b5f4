"""The workbooks that users keep, in and out."""
