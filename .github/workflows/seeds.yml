name: seeds
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: ./
        with:
          paths: |
            specs/seeds
            specs/field
          outputs: html=guardproof.html
