# `make docs` copies the manual, and the files that it links to, into build/manual.
site_name: hashbench
docs_dir: build/manual
site_dir: build/site
use_directory_urls: false
theme: readthedocs
validation:
  anchors: warn
  omitted_files: warn
not_in_nav: |
  /examples/**
  /results/*/**
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            heading_level: 3
            members_order: source
            filters: ["!^_"]
nav:
  - README.md
  - docs/tutorial.md
  - Running:
      - docs/experiments.md
      - docs/conditions.md
      - docs/clusters.md
      - docs/python.md
  - Data:
      - docs/datasets.md
      - docs/importing.md
      - docs/search.md
      - docs/backbones.md
  - Methods:
      - docs/methods.md
      - docs/own-method.md
      - docs/thh.md
      - docs/hdmfh.md
      - docs/prh.md
      - docs/neural.md
      - docs/fine-tuning.md
      - docs/originals.md
  - Scores and reports:
      - docs/metrics.md
      - docs/outside-codes.md
      - docs/reports.md
      - docs/statistics.md
      - docs/papers.md
      - docs/ci.md
      - docs/reproduction.md
      - docs/printed.md
      - docs/protocols.md
      - results/README.md
  - Reference:
      - docs/api.md
      - docs/performance.md
      - docs/limits.md
      - docs/architecture.md
      - CHANGELOG.md
