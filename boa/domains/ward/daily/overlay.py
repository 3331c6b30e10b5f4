"""Requests and pins laid over a ward, with no change to its workbook."""

from collections.abc import Mapping
from dataclasses import replace

from boa.domains.ward.sheets.parts import Request
from boa.domains.ward.sheets.problem import ReplannedWard, SheetWard
from boa.domains.ward.sheets.replanning import Cell


def with_requests(problem: SheetWard, requests: Mapping[Cell, tuple[Request, ...]]) -> SheetWard:
    """The ward with these cells of Requests typed over. An empty tuple empties the cell.

    Requests then has the last word on absences: one that only a published roster has is withdrawn.
    """
    merged = {cell: own for cell, own in {**problem.workbook.requests, **requests}.items() if own}
    spec, replan = replace(problem.workbook, requests=merged), problem.replan
    if replan:
        absences = {c: own for c, own in replan.published.absences.items() if spec.is_away(*c)}
        replan = replace(replan, published=replace(replan.published, absences=absences))
    return SheetWard(spec, problem.inputs, replan)


def with_pins(problem: SheetWard, pins: Mapping[Cell, int]) -> SheetWard:
    """The ward with these cells held to these choices. A pin gives way to leave and other musts.

    A pinned day off is no absence, as `off` in Requests is, so nobody's hours due change.
    """
    marks = problem.marks._replace(pins=pins)
    held = SheetWard(problem.workbook, problem.inputs, problem.replan, marks, problem)
    return ReplannedWard(held) if problem.replan else held
