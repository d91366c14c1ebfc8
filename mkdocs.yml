# `make docs` builds the site into build/site, and `mkdocs serve` previews it.
site_name: vexzoo
site_description: Four tabletop games as PettingZoo environments for multi-agent RL
site_dir: build/site
use_directory_urls: false  # so that the built pages open without a server
hooks: [mkdocs_hooks.py]

nav:
  - Home: index.md
  - Tutorial:
      - A first hour: tutorial.md
  - How-to:
      - Use the environments: environments.md
      - Use and write agents: agents.md
      - Train: training.md
      - Train by self-play: selfplay.md
      - Write a learner: algorithms.md
      - Evaluate: evaluation.md
      - Use other libraries: libraries.md
      - Use language models: language-models.md
      - Watch and play: watching.md
      - Change the cards: sets.md
      - Add a game: adding-a-game.md
  - Reference:
      - Games:
          - Choosing a game: difficulty.md
          - Verflixxt: games/verflixxt.md
          - Hex Effects: games/hex_effects.md
          - Havic: games/havic.md
          - Vudù: games/vudu.md
      - Results: results.md
      - Generalisation: generalisation.md
      - Speed: speed.md
      - API: api.md
      - Authoring API: authoring.md
      - Changelog: source/CHANGELOG.md
  - Internals:
      - Architecture: architecture.md
      - Compiled code: compiled-code.md
      - Checks of the numbers: trust.md
      - Contributing: contributing.md
not_in_nav: /source/

# With --strict, each of these fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from another host; Pygments colours the code instead
  navigation_depth: 2
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3
      # The anchors that GitHub makes, so that a link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/links]  # `make links` mirrors pyproject.toml's package-dir there
          options:
            extensions: ["mkdocs_hooks.py:FieldComments"]
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            separate_signature: true
            show_signature_annotations: true
            line_length: 88
            merge_init_into_class: true
            members_order: source
            filters: ["!^_", "!^(game_spec|state_batch|draw_another_future|pooled_fields|magnet)$"]
            show_labels: false
            docstring_section_style: list
