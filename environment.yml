# The same workbook for conda, mamba or micromamba. Create it from the root of the clone.
name: subsurface-workbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - -e .[test]  # pyproject.toml lists the dependencies
