name: Build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: JDK ${{ matrix.java }}, Redis from ${{ matrix.redis }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { java: 17, redis: apt }
          - { java: 25, redis: apt }
          - { java: 17, redis: Testcontainers }
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven

      - name: Install Redis
        if: matrix.redis == 'apt'
        run: sudo apt-get update -qq && sudo apt-get install -qq -y redis-server

      - name: Check that Docker is the only way to a Redis
        if: matrix.redis == 'Testcontainers'
        run: |
          if type -P redis-server || type -P valkey-server; then exit 1; fi
          docker info

      - run: .ci/run

      - name: Keep the test output
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-output-${{ matrix.java }}-${{ matrix.redis }}
          path: "*/target/surefire-reports"
