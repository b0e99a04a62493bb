# For Binder, and for conda or micromamba: run from the top of the checkout.
name: shapematch
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - anywidget
  - beautifulsoup4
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
  - roifile
  - scikit-image
  - scipy
  - shapely
  - svgelements>=1.9.3
  - tifffile
  - tqdm
  - voila
  - pip
  - pip:
      - -e .
