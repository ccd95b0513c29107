# The conda route. Dependencies are listed in pyproject.toml, and their tested versions in constraints.txt.
name: sectorcast
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
