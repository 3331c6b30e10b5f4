"""From IOHprofiler's suite of pseudo-Boolean problems, with the bits shuffled and some negated."""

import numpy as np
from numpy.random import Generator

from boa.model.arrays import Array
from yardstick.family import Family


def from_suite(rng: Generator, number: int, bits: int, budget: int) -> Family:
    import ioh

    problem = ioh.get_problem(number, 1, bits, ioh.ProblemClass.PBO)
    places, flips = rng.permutation(bits), rng.integers(2, size=bits)

    def cost(x: Array) -> float:
        return -round(problem((x ^ flips)[places].tolist()), 9)

    return Family("PBO", budget, cost, (2,) * bits)


def leading(rng: Generator) -> Family:
    """F2, LeadingOnes, with a hidden target: the stages from the first wrong one on."""
    best = rng.integers(2, size=100)

    def cost(x: Array) -> float:
        return float(100 - np.argmax(np.append(x != best, True)))

    return Family("PBO", 10_000, cost, (2,) * 100, optimum=0)


def neutrality(rng: Generator) -> Family:
    """F6: OneMax of the majorities of three bits."""
    return from_suite(rng, 6, 150, 500)


def epistasis(rng: Generator) -> Family:
    """F7: OneMax after each four bits are scrambled."""
    return from_suite(rng, 7, 100, 5_000)


def ruggedness(rng: Generator) -> Family:
    """F10: OneMax whose values are reversed in runs of five."""
    return from_suite(rng, 10, 64, 5_000)


def labs(rng: Generator) -> Family:
    """F18: a binary sequence of low autocorrelation."""
    return from_suite(rng, 18, 40, 5_000)


def queens(rng: Generator) -> Family:
    """F23: a bit for each square of the board."""
    return from_suite(rng, 23, 100, 5_000)


def nk_random(rng: Generator) -> Family:
    """F25: an NK landscape with random neighbours."""
    return from_suite(rng, 25, 100, 2_000)


FAMILIES = leading, neutrality, epistasis, ruggedness, labs, queens, nk_random
