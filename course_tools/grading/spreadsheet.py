"""Read CSV as spreadsheets save it, and write CSV that Excel opens as it was meant."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from course_tools.project import CourseError

# A formula may also start after a semicolon, where Excel splits the line on those.
FORMULA = re.compile(r"(^\s*|;)(?=[=+\-@])")
# Excel would drop the zeros of 007, round a long number, and read 1e5 or 3-4 as something else.
NUMBER_OR_DATE = re.compile(r"(?![1-9]\d{0,10}$)[\d.][\d.,:/%eE+-]*$")
BOM = "\ufeff"


@dataclass
class Table:
    rows: list[list[str]]
    records: list[str]  # each row as it stood in the file
    header: int
    separator: str
    bom: str = ""

    def with_cells(self, column: int, cells: dict[int, str]) -> bytes:
        """The file with new cells in one column, by row. Quotes and line ends stay as they were."""
        separator, records = self.separator, list(self.records)
        field = rf'(?: *"(?:[^"]|"")*+")?+[^{separator}\r\n]*+'
        cell = re.compile(rf"(?:{field}{separator}){{{column}}}({field})")
        for index, value in cells.items():
            line = records[index].rstrip("\r\n")
            end = records[index][len(line) :]
            line += separator * (column + 1 - len(self.rows[index]))
            found = cell.match(line)
            assert found
            if found[1].startswith('"') or separator in value or '"' in value:
                value = '"' + value.replace('"', '""') + '"'
            records[index] = line[: found.start(1)] + value + line[found.end(1) :] + end
        return (self.bom + "".join(records)).encode()


def read(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table, under the first separator with which one of its rows is the header."""
    try:
        content = path.read_bytes().decode()
        lines = list(io.StringIO(content.removeprefix(BOM), newline=""))
        for separator in ",", ";", "\t":
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            rows, records, start = [], [], 0
            for row in reader:
                rows.append(row)
                records.append("".join(lines[start : reader.line_num]))
                start = reader.line_num
            for index, row in enumerate(rows):
                if is_header(row):
                    return Table(rows, records, index, separator, BOM * content.startswith(BOM))
    except (UnicodeDecodeError, csv.Error) as error:
        raise CourseError(f"{path} cannot be read. Save it as 'CSV UTF-8'.") from error
    return None


def text(value: str) -> str:
    """`value` on one line, and `guarded`."""
    return guarded(" ".join(value.replace("\0", "").split()))


def guarded(value: str) -> str:
    """`value` with an apostrophe wherever Excel would take it for more than text."""
    return f"'{value}" if NUMBER_OR_DATE.match(value) else FORMULA.sub(r"\1'", value)


def unguarded(cell: str) -> str:
    """Without the apostrophes that `guarded` put in. 't Hooft keeps his."""
    if cell.startswith("'") and NUMBER_OR_DATE.match(cell[1:]):
        return cell[1:]
    return re.sub(r"(^\s*|;)'(?=[=+\-@])", r"\1", cell)


def number(value: float, separator: str = ",") -> str:
    """Where semicolons part the columns, numbers have decimal commas."""
    return f"{round(value, 4):g}".replace(".", "," if separator == ";" else ".")


def encode(rows: Iterable[list[str]], separator: str) -> bytes:
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows(rows)
    return table.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles accents.
