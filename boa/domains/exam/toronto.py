"""The Toronto format of Carter, Laporte and Lee: a .stu file, with a .crs file beside it."""

from pathlib import Path

import numpy as np

from boa.domains.exam.checks import check_count
from boa.domains.exam.lines import lines_of
from boa.domains.exam.model import UNPLACED, Exam, Period, Session, Student
from boa.domains.exam.problem import ExamProblem
from boa.model.arrays import Floats, Schedule
from boa.model.errors import InputError
from boa.model.schedule_files import HasFiles
from boa.model.score import Score


class TorontoProblem(ExamProblem, HasFiles):
    def read(self, path: Path) -> Schedule:
        """An exam and its period on each line. An exam that is left out has no period."""
        session = self.session
        row_of = {int(exam.name): row for row, exam in enumerate(session.exams)}
        periods: dict[int, int] = {}
        for line in lines_of(path):
            exam, period = line.fields("exam", "period")
            row = row_of.get(line.whole(exam, "the exam"))
            if row is None:
                raise line.fault(f"{self.name} has no exam {exam}.")
            if row in periods:
                raise line.fault(f"exam {exam} already has a period. Keep one of its lines.")
            periods[row] = line.whole(period, "the period", len(session.periods) - 1, UNPLACED)
        return np.array([[periods.get(row, UNPLACED)] for row in row_of.values()], np.int32)

    def write(self, schedule: Schedule, path: Path, score: Score | None = None) -> None:
        rows = zip(self.session.exams, schedule[:, 0], strict=True)
        path.write_text("".join(f"{exam.name} {period}\n" for exam, period in rows), "utf-8")


def read_toronto(path: Path, periods: int | None) -> TorontoProblem:
    students_file, exams_file = _both_files(path)
    student_lines = list(lines_of(students_file))
    if periods is None:
        raise InputError(
            f"{path} is a Toronto file, which does not say how many periods there are. "
            "Give their number with --periods."
        )
    if periods < 1:
        raise InputError(f"--periods must be at least 1, not {periods}.")
    check_count("periods", periods)
    check_count("students", len(student_lines), f"{students_file}: ")
    names, sizes = _read_exams(exams_file)
    sitters: dict[int, list[int]] = {exam: [] for exam in names}
    for student, line in enumerate(student_lines):
        for exam in {line.whole(field, "an exam") for field in line.fields()}:
            if exam not in sitters:
                raise line.fault(f"exam {exam} is not listed in {exams_file.name}.")
            sitters[exam].append(student)
    if not student_lines:
        raise InputError(f"{students_file} lists no students.")
    for exam, size in sizes.items():
        if len(sitters[exam]) < size:
            raise InputError(
                f"{students_file} ends at line {student_lines[-1].number} with "
                f"{len(sitters[exam])} students of exam {names[exam]}, but {exams_file.name} gives "
                f"it {size}. If the file is not cut short, correct that number."
            )
    session = Session(
        students=tuple(Student(f"on line {line.number}") for line in student_lines),
        exams=tuple(Exam(name, tuple(sitters[exam])) for exam, name in names.items()),
        periods=tuple(Period(f"period {period}", period) for period in range(periods)),
        spread={"proximity": proximity(periods)},
        divisor=len(student_lines),
    )
    return TorontoProblem(session, path.stem, (students_file, exams_file))


def proximity(periods: int) -> Floats:
    """Exams 1 to 5 periods apart cost 16, 8, 4, 2 or 1."""
    gaps = np.abs(np.subtract.outer(np.arange(periods), np.arange(periods)))
    return np.where((gaps >= 1) & (gaps <= 5), 2.0 ** (5 - gaps), 0.0)


def _both_files(path: Path) -> tuple[Path, Path]:
    students, exams = (".STU", ".CRS") if path.suffix.isupper() else (".stu", ".crs")
    if path.suffix == exams:
        return path.with_suffix(students), path
    return path, path.with_suffix(exams)


def _read_exams(path: Path) -> tuple[dict[int, str], dict[int, int]]:
    """Each exam's name as it is written and, where it is given, its number of students."""
    if not path.exists():
        raise InputError(f"{path} is missing. It lists the exams, and goes beside the .stu file.")
    names, sizes = {}, {}
    for line in lines_of(path):
        name, *size = line.fields() or [line.text]
        exam = line.whole(name, "the exam")
        if exam in names:
            raise line.fault(f"exam {name} is listed twice.")
        names[exam] = name
        if size:
            sizes[exam] = line.whole(size[0], "the number of students")
        check_count("exams", len(names), line.place)
    return names, sizes
