# `make docs` copies the manual, and the files that it links to, into build/manual.
site_name: hashbench
docs_dir: build/manual
site_dir: build/site
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false  # it loads a script from the internet, so `codehilite` colours the code instead
extra_css: [docs/site.css]
markdown_extensions:
  - codehilite: {guess_lang: false, noclasses: true}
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
  - Home: README.md
  - Tutorial:
      - docs/concepts.md
      - docs/tutorial.md
  - Guides:
      - docs/importing.md
      - docs/datasets.md
      - docs/experiments.md
      - docs/conditions.md
      - docs/own-method.md
      - docs/neural.md
      - docs/own-network.md
      - docs/backbones.md
      - docs/fine-tuning.md
      - docs/outside-codes.md
      - docs/statistics.md
      - docs/papers.md
      - docs/reproduction.md
      - docs/search.md
      - docs/python.md
      - docs/clusters.md
      - docs/ci.md
  - Reference:
      - docs/glossary.md
      - docs/config.md
      - docs/splits.md
      - docs/metrics.md
      - docs/reports.md
      - docs/methods.md
      - docs/thh.md
      - docs/hdmfh.md
      - docs/prh.md
      - docs/hasher.md
      - docs/features.md
      - docs/formats.md
      - docs/api.md
      - docs/limits.md
      - docs/performance.md
      - docs/architecture.md
      - CHANGELOG.md
  - Results:
      - results/README.md
      - results/notes/thh.md
      - results/notes/hdmfh.md
      - results/notes/our-methods.md
      - results/notes/printed.md
      - results/notes/protocols.md
      - results/notes/originals.md
      - results/notes/defaults.md
