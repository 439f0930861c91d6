# The oldest PyTorch that the package supports. With the Python of environment.yml, one wheel serves both.
name: remat-torch-2.10
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu=2.10
  - psutil
  - pytest
