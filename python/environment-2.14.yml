# The newest PyTorch. conda-forge has no torchvision or onnx for it, and no build for an older Python.
name: remat-torch-2.14
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch-cpu=2.14.1
  - psutil
  - pytest
