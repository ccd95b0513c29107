import nbformat
import pytest

import sectorcast as sc


@pytest.fixture
def write(tmp_path):
    sc.example_traffic().to_csv(tmp_path / "traffic.csv", index=False)
    (tmp_path / "study.toml").write_text('inputs = "traffic.csv"\nnotebooks = "."\nsimulated = true')

    def write(name, *cells, typed=""):
        sources = [f'study = ""\noverrides = {{}}\nquick = False\n{typed}', *cells]
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
        notebook.cells[0].metadata.tags = ["parameters"]
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")

    return write


@pytest.fixture
def report(command, tmp_path):
    return lambda *options: command("report", tmp_path / "study.toml", "--out", tmp_path / "$out {1}", *options)
