"""The examples, and the commands that the README and the tutorial show, with few photons."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from program import TWO_DEVICES, Result, assert_same_bits, result_of, run
from small_runs import PROGRAM, two_layers

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(ROOT.glob("examples/*.json"))
FEW = 1000
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```|^((?: {4}[^\n]*\n)+)", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("file", EXAMPLES, ids=lambda file: file.name)
def test_an_example_fits_the_schema_and_is_run_by_the_tutorial(file):
    schema = json.loads((ROOT / "docs/input.schema.json").read_text())
    example = json.loads(file.read_text())
    if "Jobs" in example:
        example = json.loads((file.parent / example["Base"]).read_text())
    jsonschema.validate(example, schema)
    steps = steps_of(ROOT / "docs/tutorial.md")
    assert any(f"examples/{file.name}" in words and "check" not in words for words in steps)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_a_page_s_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_program_prints_the_committed_schema(tmp_path):
    printed = run(tmp_path, "--schema").stdout
    jsonschema.Draft7Validator.check_schema(json.loads(printed))
    assert printed == (ROOT / "docs/input.schema.json").read_text()


def steps_of(page):
    """The page's calls of mcsim as lists of arguments, and its Python as strings, in order."""
    for language, fenced, indented in BLOCK.findall(page.read_text()):
        if language == "python":
            yield fenced
        for line in (fenced + indented).replace("\\\n", " ").splitlines():
            if re.match(r"\s*(mcsim|tools/run) ", line):
                yield shlex.split(line, comments=True)[1:]


def with_few_photons(words):
    if words[0] in ("merge", "report", "selftest") or (words[0] == "resume" and "-n" not in words):
        return words
    return [*words, "-n", 2 * FEW if words[0] == "resume" else FEW]


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_what_a_page_shows_runs(tmp_path, page):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    steps = list(steps_of(ROOT / page))
    assert steps
    for step in steps:
        if isinstance(step, list):
            needs_two = "11" in step and "--split-cpu" not in step
            done = run(tmp_path, *with_few_photons(step), env=TWO_DEVICES if needs_two else None)
            assert all("photons" in line for line in done.stderr.splitlines() if "warning" in line)
        elif "import mcsim" not in step:  # the module has tests of its own
            subprocess.run([sys.executable, "-c", step], cwd=tmp_path, check=True)


def submit(folder, script, **variables):
    """Runs a job script as Slurm would, and again as if it had been requeued."""
    (folder / "scene.json").write_text(json.dumps(two_layers()))
    env = {name: str(value) for name, value in variables.items()}
    env["PATH"] = f"{PROGRAM.parent}{os.pathsep}{os.environ['PATH']}"
    job = [ROOT / "examples/slurm" / script]
    run(folder, "scene.json", 9000, program=job, env=env)
    assert "already finished" in run(folder, "scene.json", 9000, program=job, env=env).stdout


def test_the_slurm_job_array_makes_shards_of_one_run(tmp_path):
    for task in (1, 2):
        submit(tmp_path, "shards.sh", SLURM_ARRAY_TASK_ID=task, SLURM_ARRAY_TASK_COUNT=2)
    run(tmp_path, "merge", *tmp_path.glob("part*.h5"), "-s", "whole")
    assert_same_bits(Result(tmp_path / "whole.h5"), result_of(tmp_path, "scene.json", "-n", 9000))


@pytest.mark.skipif(shutil.which("mpirun") is None, reason="Open MPI is not installed")
def test_the_slurm_mpi_job_makes_one_run(tmp_path):
    anywhere = (
        "OMPI_ALLOW_RUN_AS_ROOT",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM",
        "OMPI_MCA_rmaps_base_oversubscribe",
    )
    submit(tmp_path, "mpi.sh", SLURM_NTASKS=2, **dict.fromkeys(anywhere, 1))
    assert_same_bits(Result(tmp_path / "whole.h5"), result_of(tmp_path, "scene.json", "-n", 9000))
