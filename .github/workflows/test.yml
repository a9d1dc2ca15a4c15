name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      DECLOAK_KAFKA_RUNTIME: docker # the shared broker must come from testcontainers
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Install Java, for the tests that restart or secure a broker of their own
        uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - name: Keep the models and Kafka's jars
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/decloak
          key: downloads-${{ hashFiles('pyproject.toml', 'agents/broker/jars.py') }}
      - run: .ci/run
