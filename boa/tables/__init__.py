"""Spreadsheets in and out, as people keep them. Nothing here knows a domain."""
