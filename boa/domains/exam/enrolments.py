"""Who sits which exam, and for how long."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from boa.domains.exam.entities import Exam, Student
from boa.model.arrays import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Enrolments:
    students: tuple[Student, ...]
    exams: tuple[Exam, ...]

    @cached_property
    def enrolments(self) -> "csr_array":
        """Exams by students, with 1 where the student sits the exam."""
        return self.by_student([exam.students for exam in self.exams])

    @cached_property
    def exams_taken(self) -> "csr_array":
        """Students by exams."""
        return self.enrolments.T.tocsr()

    def exams_of(self, student: int) -> list[int]:
        first, end = self.exams_taken.indptr[student : student + 2]
        return self.exams_taken.indices[first:end].tolist()

    @cached_property
    def shared(self) -> "csr_array":
        """Exams by exams: the students in common, above the diagonal."""
        from scipy.sparse import triu

        return triu(self.enrolments @ self.enrolments.T, k=1, format="csr")

    @cached_property
    def sizes(self) -> Array:
        """The number of students of each exam."""
        return np.array([len(exam.students) for exam in self.exams])

    @cached_property
    def minutes_needed(self) -> list[int]:
        """By exam, for whoever of its students takes longest."""
        return [self.minutes_for(exam, exam.students) for exam in self.exams]

    def minutes_for(self, exam: Exam, students: Iterable[int]) -> int:
        """The length of an exam for the one of these students with the most extra time."""
        if self.with_extra_time and (slow := self.with_extra_time.intersection(students)):
            return max(self.students[s].length_of(exam) for s in slow)
        return exam.minutes

    @cached_property
    def with_extra_time(self) -> set[int]:
        return {s for s, who in enumerate(self.students) if any(who.allowances)}

    def by_student(self, groups: Sequence[Sequence[int]]) -> "csr_array":
        """Groups by students, with 1 where the student is in the group."""
        from scipy.sparse import csr_array

        members = np.fromiter(chain.from_iterable(groups), np.int32)
        ones, starts = np.ones(len(members), np.int32), np.cumsum([0, *map(len, groups)])
        return csr_array((ones, members, starts), (len(groups), len(self.students)))
