name: remat-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pytorch-cpu=2.13
  - psutil
  - torchvision
  - transformers=5
  - onnx=1.22
  - onnxruntime=1.26
  - peft
  - accelerate
  - lightning
  - timm
  - diffusers
  - nanobind=2
  - scikit-build-core
  - nlohmann_json
  - pip
  - pytest
  - pytest-xdist
  # Other versions format and warn differently.
  - ruff=0.16
  - mypy=1.20
