"""Compiled counting and sampling."""
