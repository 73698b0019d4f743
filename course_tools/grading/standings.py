"""Where each student stands in one set. students.csv keeps that for other commands to read."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from course_tools.files import Manifest
from course_tools.grading import spreadsheet
from course_tools.grading.gradebook import Grade
from course_tools.grading.owners import Register
from course_tools.grading.roster import Roster, Student, number
from course_tools.grading.student_id import OTHER_IDS
from course_tools.project import CourseError
from lesson_lib.checks import normal_id

FILE = "students.csv"
COLUMNS = ["student", "name", "state", "points", "max", "note"]
OWN = "the sheet's own"
NO_GRADE = {"", "-", "needs grading", "needs marking", "in progress"}


class State(StrEnum):
    GRADED = "graded"
    WAITING = "waiting"
    ABSENT = "absent"
    EXCUSED = "excused"


@dataclass
class Standing:
    student: str
    name: str
    state: State
    points: float | None  # after any penalty, and only if graded
    maximum: float
    notes: list[str] = field(default_factory=list)


def standings(
    register: Register,
    grades: dict[str, Grade],
    ignored: list[str],
    gone: dict[str, str],
    maximum: float,
) -> list[Standing]:
    """One for each of the register's students. `grades` are by file, and `gone` by student."""
    sent = {s.id: name for name in ignored if register.by_name for s in register.senders(name)[1]}
    found = []
    for student in register.students:
        own = register.uploads[student.id]
        standing = Standing(student.id, student.name, State.WAITING, None, maximum)
        if claim := next((claim for claim in own if student in claim.owners), None):
            grade = grades[claim.work.file]
            if grade.final is not None:
                standing.state, standing.points = State.GRADED, grade.final
            status = grade.status.removeprefix("graded").lstrip(", ")
            standing.notes = [status] * bool(status) + claim.remarks
        elif own:
            standing.notes = [next((c.question for c in own if c.question), "several uploads")]
        elif student.id in sent:
            standing.notes = [f"no notebook, but {sent[student.id]}"]
        elif student.id in gone:
            standing.notes = [f"an earlier run had {gone[student.id]}, and this one does not"]
        elif student.handed_in:
            standing.notes = ["the sheet has a submission that is not among the uploads"]
        else:
            standing.state = State.ABSENT
        found.append(standing)
    return found


def sheet_grades(
    roster: Roster, class_: list[Standing], given: dict[str, list[float]]
) -> dict[str, float]:
    """The grades for upload.csv, by student. `given` remembers those of every run.

    Any other grade in the sheet is the instructor's own. It stays, and becomes the standing.
    """
    grades = {}
    for student, standing in zip(roster.students, class_, strict=True):
        scale = (roster.maximum or standing.maximum) / standing.maximum
        ours = None if standing.points is None else round(standing.points * scale, 2)
        there, known = number(student.grade), given.get(student.id, [])
        if student.grade.casefold() not in NO_GRADE and (
            there is None or there not in [*known, ours]
        ):
            _adopt(student, standing, ours, scale)
        elif ours is not None:
            grades[student.id], given[student.id] = ours, sorted({*known, ours})
        elif there is not None:
            standing.notes.append(f"the sheet still has the earlier {student.grade}")
    return grades


def _adopt(student: Student, standing: Standing, ours: float | None, scale: float) -> None:
    instead = "" if ours is None else f" (clear it to give {spreadsheet.number(ours)})"
    standing.notes.append(f"{OWN} {student.grade} is kept{instead}")
    there = number(student.grade)
    if student.grade.casefold() in ("ex", "exempt"):
        standing.state, standing.points = State.EXCUSED, None
    elif there is None and standing.state != State.ABSENT:
        standing.state, standing.points = State.WAITING, None
    elif there is not None and (there or standing.state != State.ABSENT):
        standing.state, standing.points = State.GRADED, there / scale


def students_csv(class_: list[Standing], separator: str) -> bytes:
    rows = [COLUMNS]
    for each in class_:
        points = "" if each.points is None else spreadsheet.number(each.points, separator)
        labels = map(spreadsheet.text, [each.student, each.name, each.state])
        note = spreadsheet.text(". ".join(each.notes))
        rows.append([*labels, points, spreadsheet.number(each.maximum, separator), note])
    return spreadsheet.encode(rows, separator)


def read_standings(out: Path) -> tuple[str, list[Standing]]:
    """The name of the set that was graded into `out`, and its students."""
    found = []
    for row in _as_written(out, FILE):
        state, notes = State(row["state"]), [row["note"]] * bool(row["note"])
        points = _points(row["points"]) if state == State.GRADED else None
        most = _points(row["max"])
        found.append(Standing(row["student"], row["name"], state, points, most, notes))
    return Manifest(out, ".grading/state.json").state["set"], found


def read_grades_of_release_1(out: Path) -> tuple[list[Standing], int]:
    """The students, and how many uploads have no id. Releases 1.0 and 1.1 wrote only grades.csv."""
    rows, found = _as_written(out, "grades.csv"), {}
    doubts = "waiting", "nothing answered", *OTHER_IDS
    for row in (row for row in rows if row["student"]):
        student, status = normal_id(row["student"]), row["status"]
        notes = [status.removeprefix("graded, ")]
        standing = Standing(student, "", State.WAITING, None, _points(row["max"]), notes)
        if row["total"] and student not in found and not any(each in status for each in doubts):
            standing.state, standing.points = State.GRADED, _points(row["total"])
        found[student] = standing
    return list(found.values()), sum(not row["student"] for row in rows)


def _as_written(out: Path, name: str) -> list[dict[str, str]]:
    manifest = Manifest(out, ".grading/state.json")
    usable = name in manifest.names and (out / name).is_file() and name not in manifest.changed({})
    if not (table := usable and spreadsheet.read(out / name, lambda row: "max" in row)):
        raise CourseError(f"{out / name} is missing or was edited. Run `course grade` for it.")
    header, *body = table.rows
    return [dict(zip(header, map(spreadsheet.unguarded, row), strict=True)) for row in body]


def _points(cell: str) -> float:
    return float(cell.replace(",", "."))
