name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets --all-features -- -D warnings
      - run: cargo doc --locked --no-deps --all-features
        env:
          RUSTDOCFLAGS: -D warnings

  test:
    name: ${{ matrix.adapter }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { adapter: lavapipe, os: ubuntu-latest, backend: vulkan, compiler: "" }
          - { adapter: WARP with FXC, os: windows-latest, backend: dx12, compiler: fxc }
          - { adapter: WARP with DXC, os: windows-latest, backend: dx12, compiler: dxc }
          - { adapter: Metal, os: macos-latest, backend: metal, compiler: "" }
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
      WGPU_DX12_COMPILER: ${{ matrix.compiler }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Put a current dxcompiler.dll on the path
        if: matrix.compiler == 'dxc'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download --repo microsoft/DirectXShaderCompiler --pattern 'dxc_*.zip' --output dxc.zip
          7z x dxc.zip "-o$RUNNER_TEMP/dxc"
          echo "$RUNNER_TEMP/dxc/bin/x64" >> "$GITHUB_PATH"
      - run: scripts/with-adapter cargo run --locked -- adapters
      - run: scripts/with-adapter cargo test --locked
