# From this folder: micromamba create -f environment.yml (conda and mamba: `env create -f`).
name: fieldlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.10.7
  - numpy>=2.0
  - scikit-learn>=1.5
  - pip
  - pip:
      - .  # Fieldlab, with nbgrader and the rest of what pyproject.toml lists
