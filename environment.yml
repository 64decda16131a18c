# From this folder: micromamba create -f environment.yml && micromamba activate netsurv
name: netsurv
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - ecos  # for scikit-survival; PyPI has no wheel of it for this Python
  - make
  - pip
  - pip:
      - -e .[examples,cluster,lab,dev]
