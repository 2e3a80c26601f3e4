import re
import shutil

import nbformat
from nbclient import NotebookClient
from support import ROOT


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    for folder in "platforms", "deployments":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    # That one needs a Slurm cluster.
    blocks, names = [block for block in blocks if "SLURMCluster" not in block], {"__name__": "manual"}
    for block in blocks:
        exec(block, names)  # noqa: S102
    assert {"ranking", "evaluate", "env", "swept"} <= names.keys()


def test_the_notebook_ends_in_a_plot(tmp_path):
    notebook = nbformat.read(ROOT / "python/tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=200, resources={"metadata": {"path": tmp_path}}).execute()
    assert any("image/png" in output.get("data", {}) for output in notebook.cells[-1].outputs)
