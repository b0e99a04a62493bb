# For Binder, and for conda or micromamba: run from the top of the checkout.
name: shapematch
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - anywidget
  - ipywidgets
  - joblib
  - jupyterlab
  - lazy-loader
  - numba
  - numpy
  - openpyxl
  - pandas
  - pillow
  - plotly
  - pooch
  - scikit-image
  - scipy
  - svgelements
  - tqdm
  - voila
  - pip
  - pip:
      - -e .
