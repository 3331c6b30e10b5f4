"""Orders of items as rule strings, so that a network can learn them too.

Each item is a stage, and its rule is a priority. Items go in order of priority, and those that tie
keep the order that they were given in (the random keys of Bean, 1994).
"""

from boa.model.arrays import Array


def order_of(priorities: Array) -> Array:
    return priorities.argsort(axis=-1, kind="stable")
