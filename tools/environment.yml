name: millrace-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-22  # Brings the headers that clang-tidy needs, and precompiles ours.
  - clang-tools=22
  - python=3.13
  - ruff=0.16
  - mypy=1
