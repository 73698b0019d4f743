"""Each lesson and released set as one file, whose first cell carries the library and the data."""

import io
from base64 import b64encode
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from textwrap import fill
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

import lesson_lib
from course_tools.author import folds, kernel
from course_tools.author.pairs import write_notebook
from course_tools.cells import cell_list
from course_tools.publish.links import links_to_book
from course_tools.settings import read_settings
from course_tools.single_file import CARRIER_END, CARRIER_START

# The oldest releases that will do. Colab's ipywidgets is older than a local course's.
NEEDS = {"numpy": "2.0", "scipy": "1.13", "pandas": "2.2", "matplotlib": "3.10"}
NEEDS |= {"ipywidgets": "7.7", "threadpoolctl": "3.5", "tqdm": "4.66"}
CARRIER = '''{start}
def _unpack(packed, needs):
    import atexit, base64, io, shutil, sys, tempfile, zipfile
    from importlib.metadata import distributions
    from packaging.version import Version

    folder = tempfile.mkdtemp(prefix="course-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))).extractall(folder)
    sys.path.insert(0, folder)
    lacking = [
        f'"{{name}}>={{least}}"'
        for name, least in needs.items()
        if all(Version(each.version) < Version(least) for each in distributions(name=name))
    ]
    if lacking:
        print("Run this in a new cell, then restart the kernel:\\n%pip install", *lacking)
    else:
        print("Ready. Save or download this notebook to keep your work.")


_unpack("""
{packed}
""", {needs})
{end}'''


def write_downloads(root: Path, notebooks: Mapping[str, NotebookNode], book: Path) -> None:
    """`notebooks` are the lessons and blank sets to publish, by their paths in the course."""
    settings, carrier = read_settings(root), _carrier(root)
    for name, original in notebooks.items():
        cells = deepcopy(original.cells)
        for cell in cells:
            if cell.cell_type == "markdown":
                cell.source = links_to_book(cell.source, name, settings)
        metadata = {"kernelspec": kernel.SPEC, "language_info": {"name": "python"}}
        if "set" in (stamp := original.metadata.get("course", {})):
            metadata["course"] = stamp | {"cells": cell_list(cells)}
        notebook = new_notebook(cells=[carrier, *cells], metadata=metadata)
        _fold_in_colab(notebook)
        write_notebook(book / "download" / name.partition("/")[0] / Path(name).name, notebook)


def _carrier(root: Path) -> NotebookNode:
    library = root / "lesson_lib"
    if not library.is_dir():  # An installed wheel keeps it elsewhere.
        library = Path(lesson_lib.__file__).parent
    paths = sorted(path for path in library.rglob("*") if path.suffix in (".py", ".csv", ".txt"))
    files = {path.relative_to(library.parent).as_posix(): path for path in paths}
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, path in (files | {path.name: path for path in root.glob("LICENSE")}).items():
            archive.writestr(ZipInfo(name), path.read_bytes(), ZIP_DEFLATED, compresslevel=9)
    text = fill(b64encode(packed.getvalue()).decode(), 2000)
    source = CARRIER.format(start=CARRIER_START, packed=text, needs=NEEDS, end=CARRIER_END)
    return new_code_cell(source, id="library", metadata={"jupyter": {"source_hidden": True}})


def _fold_in_colab(notebook: NotebookNode) -> None:
    """Colab has its own names for a cell's id, for hidden code and for a collapsed heading."""
    for cell in notebook.cells:
        cell.metadata.id = cell.id
        if folds.source_is_hidden(cell):
            cell.metadata.cellView = "form"
    collapsed = [cell.id for cell in notebook.cells if folds.opens_outcome(cell)]
    notebook.metadata.colab = {"collapsed_sections": collapsed}
