site_name: cardsim
site_description: A Monte Carlo strategy simulator for card games
site_dir: build/site
use_directory_urls: false # so that the pages also open from the disk
strict: true

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # the theme's fonts would come from the network
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: teal }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: teal }

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

hooks:
  - scripts/mkdocs_hooks/outside_files.py
  - scripts/mkdocs_hooks/reference.py

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [scripts/mkdocs_hooks/reference.py]
            docstring_options: { warn_missing_types: false }
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            inherited_members: true
            members_order: source
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorials:
      - tutorial/first-results.md
      - For players: tutorial/for-players.md
      - tutorial/write-a-strategy.md
      - tutorial/write-a-game.md
  - How-to guides:
      - how-to/install.md
      - how-to/house-rules.md
      - how-to/judge-a-rule.md
      - how-to/balance-a-game.md
      - how-to/long-runs.md
      - how-to/analyse-results.md
      - how-to/train.md
  - Games:
      - reference/shiesta.md
      - reference/abroasta.md
      - reference/rule-files.md
      - reference/kit.md
      - reference/plug-in-games.md
  - Commands and results:
      - reference/commands.md
      - reference/advice.md
      - reference/game-page.md
      - reference/effect.md
      - The search of balance: reference/balance.md
      - reference/plots.md
      - reference/json.md
      - reference/run-folder.md
  - Programming:
      - reference/python.md
      - reference/strategies.md
      - reference/learned-players.md
      - reference/mcts.md
      - reference/stepping.md
      - reference/environments.md
  - Background:
      - The study: repository/results/README.md
      - reference/statistics.md
      - reference/speed.md
      - reference/glossary.md
  - Development:
      - repository/CONTRIBUTING.md
      - reference/architecture.md
      - how-to/add-a-command.md
      - repository/CHANGELOG.md
