# From this folder: micromamba create -f environment.yml && micromamba activate netsurv
# pip builds ecos, for scikit-survival, so a C compiler must be installed.
name: netsurv
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.14
  - make
  - pip
  - pip:
      - -e .[examples,cluster,lab,dev]
