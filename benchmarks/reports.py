"""Whole `report` commands on the two real samples: from nothing, and again after small changes.

Each is run once beforehand, so that the samples are fetched and the numerical code is compiled.
"""

import argparse
import re
import shutil
import tempfile
from pathlib import Path

from _commands import timed

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--against", type=Path, help="the src folder of another version, to time on the Swiss day")
options = parser.parse_args()


def fresh(out, *arguments, source=None):
    for _ in range(2):
        shutil.rmtree(out, ignore_errors=True)
        result = timed("report", *arguments, "--out", out, source=source)
    return result


def again(label, out, *arguments):
    result = timed("report", *arguments, "--out", out)
    print(f"Again, {label}: {result}; ran {', '.join(re.findall(r'Running (\d+)', result.said)) or 'nothing'}")


with tempfile.TemporaryDirectory() as scratch:
    own, out = Path(scratch, "own"), Path(scratch, "report")
    print(f"Paris, brief: {fresh(out, 'paris-terminal', '--brief')}")
    if options.against:
        print(f"The Swiss day, by the other version: {fresh(out, 'swiss-day', source=options.against)}")
    timed("init", own)
    study = "swiss-day", "-p", f"notebooks={own / 'notebooks'}"
    first = fresh(out, *study)
    print(f"The Swiss day: {first};", ", ".join(re.findall(r"Finished (\S+ in \d+ s)", first.said)))
    again("unchanged", out, *study)
    (notebook,) = own.glob("notebooks/*correlation.ipynb")
    notebook.write_text(notebook.read_text().replace('"# ', '"# Revised: ', 1))
    again("with one notebook edited", out, *study)
    again("with another `lstm_epochs`", out, *study, "-p", "lstm_epochs=30")
