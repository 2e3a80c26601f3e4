#!/usr/bin/env bash
# Builds the Python package into target/python, and tests it. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

venv=$PWD/target/python
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement python/requirements.txt

# With these targets, every crate has the features that `cargo test --workspace` gives it, and is not built twice.
PYO3_BUILD_EXTENSION_MODULE=1 cargo build --locked --workspace --lib --examples
# A new file, since a running Python may have the old one mapped.
rm -f python/gridloom/_native.abi3.so
cp target/debug/lib_native.so python/gridloom/_native.abi3.so
echo "$PWD/python" >"$("$venv/bin/python" -c 'import site; print(site.getsitepackages()[0])')/gridloom.pth"

"$venv/bin/pytest" "$@"
"$venv/bin/mypy" --config-file pyproject.toml python/gridloom
"$venv/bin/stubtest" --mypy-config-file pyproject.toml gridloom._native
