"""marks.csv: the instructor's marks for written answers and for code, and their overrides.

The file is the instructor's. Rows are matched by their key, and whatever was typed into it stays.
"""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from course_tools.files import contents, write_whole
from course_tools.grading import edits, freshness, spreadsheet
from course_tools.grading.edits import Edit, Mark
from course_tools.project import CourseError

COLUMNS = ["key", "student", "exercise", "part", "max", "mark", "comment", "file", "answer"]
# The marking page adds these two. The second stays empty, and its heading counts the page's edits.
TICKS, EDITS = "rubric ticks", re.compile(r"page edits: (\d{1,9})")
MARK = re.compile(r"\d+([.,]\d*)?|[.,]\d+")
KEY = re.compile(r"k2-[0-9a-fx][0-9a-f]{9}-[0-9a-fn]{8}-[0-9a-f]{8}|k[0-9a-f]{12}")


class Marks:
    def __init__(self, path: Path) -> None:
        self.path, self.out, self.separator = path, path.parent, ","
        self.rows, self.header = [list(COLUMNS)], 0
        self.entered: dict[str, Mark] = {}
        self.lines: dict[str, int] = {}  # by key
        self.moved: set[str] = set()
        self.notices: list[str] = []
        self.unsaved = False
        self._seen = self._on_disk()
        if path.exists():
            self._read()
        self._columns = [name.strip().lower() for name in self.rows[self.header]]
        self._places = {name: index for index, name in enumerate(self._columns)}
        for line, row in enumerate(self.rows[self.header + 1 :], self.header + 2):
            self._enter(row, line)
        self._edits = max((int(m[1]) for m in map(EDITS.fullmatch, self._columns) if m), default=0)
        self._catch_up()

    def get(self, key: str, most: float) -> Mark:
        mark = self.entered.get(key) or Mark()
        if mark.points is not None and mark.points > most:
            raise self.error(key, f"the mark {mark.points:g} is above the maximum of {most}")
        return mark

    def error(self, key: str, fault: str) -> CourseError:
        return self._error(self.lines.get(key, 0), fault)

    def changed(self) -> bool:
        """Whether somebody else has written since this was read."""
        return self._on_disk() != self._seen

    def save(self, about: dict[str, str], mark: Mark) -> None:
        """Put a mark on disk. Hold `marks_lock`, and see first that nothing has `changed`.

        `about` is the row for an answer that has none. `unsaved` tells if only the log took it.
        """
        edit = Edit(self._edits + 1, about["key"], self.entered.get(about["key"]) or Mark(), mark)
        edits.record(self.out, edit)
        self._seen = self._seen[0], edits.size(self.out)
        self._count(edit.number)
        self._put({edit.key: mark}, about)
        try:
            self._write()
        except CourseError:
            self.unsaved = True

    def carry_over(self, inherited: dict[str, str]) -> None:
        """Move marks to the keys that their answers have now. `ask_for` then saves the file."""
        if not inherited:
            return
        heirs = defaultdict(list)
        for new, old in inherited.items():
            heirs[old].append(new)
            self.entered[new], self.lines[new] = self.entered[old], self.lines[old]
        for old in heirs:
            del self.entered[old]
        column, rows = self._places["key"], []
        for row in self.rows:
            if keys := heirs.get(self._key(row)):
                rows += [[*row[:column], key, *row[column + 1 :]] for key in keys]
            elif self._key(row) not in inherited or self._has_notes(row):  # An heir's is empty.
                rows.append(row)
        self.rows, self.moved = rows, set(inherited)

    def ask_for(self, wanted: list[dict[str, str]], separator: str | None) -> None:
        """Give each of `wanted` a row, and drop the empty rows of answers that are gone.

        If marks have come in since the file was read, it stays, and the reports count as stale.
        """
        fresh = {row["key"]: row for row in wanted}
        keys = {*fresh, *self.entered}
        top, body = self.rows[: self.header + 1], self.rows[self.header + 1 :]
        body = [list(row) for row in body if self._key(row) in keys or self._has_notes(row)]
        for row in body:
            if (key := self._key(row)) in fresh:
                bare = "exercise" in self._places and not self._field(row, "exercise")
                if key in self.moved or bare:
                    self._fill(row, fresh[key])
        present = set(map(self._key, body))
        body += [self._fill([], row) for key, row in fresh.items() if key not in present]
        separator = separator or self.separator
        due = self.unsaved or self.moved or top + body != self.rows or separator != self.separator
        self.rows, self.separator = top + body, separator
        self.lines = {self._key(row): line for line, row in enumerate(self.rows, 1)}
        if due := due or not self.path.exists():
            self.encode()  # Before the lock, for which the marking page may be waiting.
        with freshness.marks_lock(self.out):
            if self.changed():
                freshness.withdraw(self.out)
                return
            if due:
                self._write()
            freshness.report_from(self.out, self._seen[0] or b"")

    def encode(self) -> bytes:
        lines = [_line(self.separator, *row) for row in self.rows]
        return b"".join([spreadsheet.BOM.encode(), *lines])

    def _on_disk(self) -> tuple[bytes | None, int]:
        return contents(self.path), edits.size(self.out)

    def _write(self) -> None:
        write_whole(self.path, content := self.encode())
        self._seen, self.unsaved = (content, self._seen[1]), False

    def _catch_up(self) -> None:
        """Make the page's edits that this copy of the file is too old to have."""
        if not (missed := edits.since(self.out, self._edits)):
            return
        due, overruled = {}, []
        for edit in missed:
            found = self.entered.get(edit.key) or Mark() if edit.key in self.lines else edit.old
            mark, typed_over = edit.onto(found)
            if mark != (self.entered.get(edit.key) or Mark()):
                due[edit.key] = mark
            if typed_over:
                overruled.append(str(self.lines[edit.key]))
        self._count(max(edit.number for edit in missed))
        self._put(due, {})
        self.unsaved = True
        if due:
            self.notices.append(f"Marks from the page that marks.csv lacked are back: {len(due)}.")
        if overruled:
            self.notices.append(
                "marks.csv was saved from a copy older than the page's marks. Where you typed "
                f"others, the typed ones count. Check these rows: {', '.join(overruled)}."
            )

    def _count(self, number: int) -> None:
        """Put the number of edits into the headings, adding the page's columns if need be."""
        headings, self._edits = self.rows[self.header], number
        headings += [TICKS] * (TICKS not in self._places)
        at = next((i for i, name in enumerate(self._columns) if EDITS.fullmatch(name)), None)
        at = len(headings) if at is None else at
        headings[at : at + 1] = [f"page edits: {number}"]
        wider = len(headings) > len(self._columns)
        self._columns = [name.strip().lower() for name in headings]
        if "comment" not in self._columns:
            headings.append("comment")
            self._columns.append("comment")
            wider = True
        self._places = {name: index for index, name in enumerate(self._columns)}
        for row in self.rows[self.header + 1 :] if wider else []:
            self._fill(row, {})

    def _put(self, marks: dict[str, Mark], about: dict[str, str]) -> None:
        present = set(map(self._key, self.rows))
        self.rows += [self._fill([], about | {"key": key}) for key in marks if key not in present]
        for line, row in enumerate(self.rows, 1):
            if mark := marks.get(key := self._key(row)):
                points = mark.points
                typed = "" if points is None else spreadsheet.number(points, self.separator)
                comment = spreadsheet.guarded(mark.comment)
                self._fill(row, {"mark": typed, "comment": comment, TICKS: mark.ticks})
                self.entered[key], self.lines[key] = mark, line
                if not (typed or mark.comment):
                    del self.entered[key]

    def _fill(self, row: list[str], cells: dict[str, str]) -> list[str]:
        row += [""] * (len(self._columns) - len(row))
        for name in cells.keys() & self._places:
            row[self._places[name]] = cells[name]
        return row

    def _field(self, row: list[str], name: str) -> str:
        index = self._places.get(name, len(row))
        return row[index].strip() if index < len(row) else ""

    def _key(self, row: list[str]) -> str:
        return self._field(row, "key").lower()

    def _has_notes(self, row: list[str]) -> bool:
        cells = zip(self._columns, row, strict=False)
        extra = (cell for name, cell in cells if name not in (*COLUMNS, TICKS))
        return any(extra) or not KEY.fullmatch(self._key(row))

    def _read(self) -> None:
        def is_header(row: list[str]) -> bool:
            names = [name.strip().lower() for name in row]
            return names.count("key") == names.count("mark") == 1

        if not (table := spreadsheet.read(self.path, is_header)):
            raise CourseError(
                f"{self.path} needs one column headed 'key' and one headed 'mark'. If Excel shows "
                "everything in one column, close it unsaved and grade with --separator ';'."
            )
        self.rows, self.header, self.separator = table.rows, table.header, table.separator

    def _enter(self, row: list[str], line: int) -> None:
        key, typed, comment = self._key(row), self._field(row, "mark"), self._field(row, "comment")
        if len(row) > len(self._columns) and any(row):
            raise self._error(line, 'there are too many columns. Write 0,5 as 0.5 or as "0,5"')
        if key not in self.entered:
            self.lines[key] = line
        if not (typed or comment) or (key, typed) == ("key", "mark"):
            return
        if not KEY.fullmatch(key):
            raise self._error(line, f"the key {key!r} is not one that was written there")
        if typed and not MARK.fullmatch(typed):
            raise self._error(line, f"the mark {typed!r} is not a number like 2, 1.5 or 1,5")
        points = float(typed.replace(",", ".")) if typed else None
        comment = spreadsheet.unguarded(comment.replace("\r\n", "\n"))
        mark = Mark(points, comment, self._field(row, TICKS))
        if self.entered.setdefault(key, mark).points != points:
            raise self._error(line, f"row {self.lines[key]} gives the same answer another mark")

    def _error(self, line: int, fault: str) -> CourseError:
        return CourseError(f"{self.path}, row {line}: {fault}. Mend it, and try again.")


@cache  # A class of thousands is written again for each mark.
def _line(separator: str, *row: str) -> bytes:
    return spreadsheet.encode([list(row)], separator).removeprefix(spreadsheet.BOM.encode())
