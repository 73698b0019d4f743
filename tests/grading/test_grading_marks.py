"""marks.csv as spreadsheets and people save it, and the formats that must stay readable."""

import json
import zipfile
from pathlib import Path

import pytest

from course_tools.exercise_format import Role, read_set
from course_tools.grading import spreadsheet
from course_tools.grading.gradebook import grades, marking_rows
from course_tools.grading.intake import Upload
from course_tools.grading.keys import answer_to
from course_tools.grading.marks import Marks
from course_tools.grading.reading import read_work
from course_tools.grading.selection import gather
from course_tools.grading.store import Batch, Result, Store
from course_tools.project import CourseError

KEY = "k0123456789ab"


def read(tmp_path, content):
    (tmp_path / "marks.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return Marks(tmp_path / "marks.csv")


@pytest.mark.parametrize(
    "content",
    [
        f"key,mark\n{KEY},1.5\n",
        f"\ufeffkey;mark\r\n{KEY};1,5\r\n;\r\n",
        f'Mark, KEY \n"1,5",{KEY.upper()}',
        f"Marks for week 1\n\nkey\tmark\n{KEY}\t 1.50 \n",
        f"key,mark\r{KEY},1.5\r{KEY},1.5\r",
    ],
)
def test_the_same_mark_however_it_is_saved(tmp_path, content):
    assert read(tmp_path, content).get(KEY, 3).points == 1.5


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (f"key,mark\n{KEY},4", "row 2: the mark 4 is above the maximum of 3"),
        (f"key,mark\n{KEY},-1", "row 2.*not a number"),
        (f"key;mark\n{KEY};01. Mai", "row 2.*not a number"),
        (f"key,mark\n{KEY},nan", "not a number"),
        (f"key,mark,comment\n{KEY},1,5,", "too many columns"),
        (f"key,mark\n{KEY},1\n{KEY},2", "row 3: row 2"),
        (f"key,mark\n{KEY},1\nann,2", "row 3: the key 'ann'"),
        (f"key,points\n{KEY},1", "headed 'mark'"),
        (f"key,mark,comment\n{KEY},1,schön".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_a_doubtful_mark_is_refused_with_its_cause(tmp_path, content, says):
    with pytest.raises(CourseError, match=says):
        read(tmp_path, content).get(KEY, 3)


def test_a_notebook_and_its_marks_of_format_1_open_whole():
    """The files in format_1 stand for what users have stored. Never regenerate them."""
    folder = Path(__file__).with_name("format_1")
    exercise_set = read_set(folder / "12_means.txt")
    work = read_work(Upload("a", (folder / "answered.json").read_bytes()), exercise_set)
    assert (work.problem, work.student) == ("", "åsa7")
    assert work.code["ex1-answer-1"] == ["level = mean(y)"]
    assert work.code["ex1-given-1"] == ["def mean(v):\n    return sum(v) / len(v)"]
    result = Result(points={"ex1-hidden-1": 2})
    (grade,) = grades(exercise_set, [work], [result], Marks(folder / "marks.csv"))
    assert (grade.status, grade.total, grade.parts[1].comment) == ("graded", 2.5, "Schön; why?")
    assert grade.parts[1].answer == "It minimises $E^T E$."


@pytest.mark.parametrize(("state", "says"), [({"format": 2}, "newer"), ({"set": "02_x"}, "02_x")])
def test_a_folder_of_another_set_or_release_is_refused(tmp_path, state, says):
    (tmp_path / ".grading").mkdir()
    (tmp_path / ".grading/state.json").write_text(json.dumps(state))
    with pytest.raises(CourseError, match=says):
        Store(tmp_path, "01_least_squares")


@pytest.mark.parametrize(
    "value", ["=1+1", "+a", "-a", "@a", "007", "1e5", "3-4", "1234567890123456"]
)
def test_what_excel_would_change_gets_an_apostrophe(value):
    assert spreadsheet.text(f"\t{value}") == f"'{value}"
    assert spreadsheet.unguarded(f"'{value}") == value


def test_other_text_is_left_alone():
    assert [spreadsheet.text(v) for v in ("1234567", "ab-1", "Åsa")] == ["1234567", "ab-1", "Åsa"]
    assert spreadsheet.text("a;=1+1") == "a;'=1+1"
    assert [spreadsheet.unguarded(v) for v in ("a;'=1+1", "'t Hooft")] == ["a;=1+1", "'t Hooft"]


def test_a_class_graded_by_release_1_keeps_every_mark(classroom, capsys):
    """graded_class.zip holds the uploads and the output folder, as that release wrote them."""
    room = classroom()
    with zipfile.ZipFile(Path(__file__).with_name("format_1") / "graded_class.zip") as stored:
        stored.extractall(room.out.parent)
    room.inbox, before = room.out.parent / "uploads.zip", room.table("marks.csv")
    fourth = {"ann": "1", "bob": "1.25", "cy": "1.5", "dee": "1.75", "dee (1)": "1.75", "Zoë": "2"}
    for _ in range(2):
        rows = room.grade()
        assert {name: row["ex4"] for name, row in rows.items()} == fourth
        assert [rows["bob"][name] for name in ("ex1", "ex2", "ex3")] == ["2", "0.25", "0.5"]
        kept = {(row["mark"], row["comment"]) for row in room.table("marks.csv") if row["mark"]}
        assert kept == {(row["mark"], row["comment"]) for row in before}
    said = capsys.readouterr().out
    assert said.count("more to read") == 1 and "bob.ipynb: your mark for exercise 4" in said
    assert "not used" not in said and not list(room.out.rglob("*.edited-*"))


def test_marks_typed_with_release_1_1_stay_with_their_answers(tmp_path, set_01):
    """That release wrote marks_of_1_1.csv for these uploads, and gave these marks to each."""
    folder = Path(__file__).with_name("format_1")
    with zipfile.ZipFile(folder / "graded_class.zip") as stored:
        uploads = Path(stored.extract("uploads.zip", tmp_path))
    works, _ = gather([uploads], tmp_path / "out", set_01)
    results = [Result(points={cell.id: 0 for cell in set_01.cells})] * len(works)
    marks = Marks(folder / "marks_of_1_1.csv")
    class_ = grades(Batch(set_01, works, results, []).as_issued(), works, results, marks)
    assert {g.work.file[:-6]: [p.points for p in g.parts if p.key] for g in class_} == {
        "ann": [0.2, 0.5],
        "bob": [0.1, 0.3, 0.6],
        "cy": [0.4, 0.7],
        "dee (1)": [0.8],
        "dee": [0.9],
        "Zoë": [1],
    }
    assert not marks.moved


@pytest.fixture
def marked(tmp_path, set_01, submission):
    """The marks of exercise 4 for uploads with the same words. `enter` fills in the new rows."""

    def run(uploads, enter=()):
        works = [
            read_work(Upload(file, submission(who).write("ex4-written-1", "So.").content()), set_01)
            for file, who in uploads.items()
        ]
        marks = Marks(tmp_path / "marks.csv")
        results = [Result(points={cell.id: 0 for cell in set_01.cells})] * len(works)
        class_ = grades(set_01, works, results, marks)
        rows = marking_rows(class_, ",")
        for row, mark in zip(rows, enter, strict=False):
            row["mark"] = mark
        marks.ask_for(rows, None)
        return {grade.work.file: grade.points(set_01.exercises[3]) for grade in class_}

    return run


def test_two_uploads_with_one_id_and_the_same_words_have_a_mark_each(marked):
    marked({"a": "ann", "b": "ann"}, enter=["1", "2"])
    assert marked({"0": "ann", "b": "ann", "a": "ann"}) == {"a": "1", "b": "2", "0": "waiting"}


@pytest.mark.parametrize("name", ["a", "sent again"])
def test_a_mark_stays_when_the_missing_id_is_typed_in(marked, name):
    marked({"a": "..."}, enter=["2"])
    assert marked({name: "ann"}) == marked({name: "ann"}) == {name: "2"}


def test_a_mark_never_passes_to_another_id(marked):
    marked({"a": "ann"}, enter=["2"])
    assert marked({"a": "bob"}) == {"a": "waiting"} and marked({"a": "ann"}) == {"a": "2"}


def test_a_mark_is_for_the_words_elsewhere_too(set_01, submission):
    def key(words):
        notebook = submission("ann").write("ex4-written-1", "See the end.")
        work = read_work(Upload("a", notebook.add(-1, words, "markdown").content()), set_01)
        fourth = set_01.exercises[3].cells
        return answer_to(fourth[-1], fourth, work).key

    assert key("A proof.") == key("A  proof.") != key("Another proof.")


def test_an_override_is_for_the_code_that_the_answer_uses_too(set_01, submission):
    def key(helper, unrelated):
        notebook = submission("ann").write("ex1-answer-1", f"def inner(v):\n    return {helper}")
        notebook.add("ex1-answer-1", "def outer(v):\n    return inner(v)")
        notebook.write("ex2-answer-1", "split = outer").write("ex3-answer-1", unrelated)
        work, second = read_work(Upload("a", notebook.content()), set_01), set_01.exercises[1]
        return answer_to(second.having(Role.HIDDEN)[0], second.cells, work).override

    assert key("v", "alone = 1") == key("v  ", "alone = 2") != key("-v", "alone = 1")


def test_a_markers_formula_is_typeset(tmp_path, set_01, submission):
    pages = pytest.importorskip("course_tools.grading.pages").pages
    work = read_work(Upload("a", submission("ann").write("ex4-written-1", "So.").content()), set_01)
    results = [Result(points={cell.id: 0 for cell in set_01.cells})]
    (row,) = marking_rows(grades(set_01, [work], results, Marks(tmp_path / "none")), ",")
    marks = read(tmp_path, f"key,mark,comment\n{row['key']},1,Why $w^9$?")
    page = pages(set_01, grades(set_01, [work], results, marks), [])["feedback/ann.html"]
    assert b"<msup><mi>w</mi><mn>9</mn></msup>" in page
