"""What `cmake --install` puts in place. tools/test-packages checks the wheel and the .deb."""

import re
import subprocess

import pytest

from small_runs import PROGRAM

COMMANDS = ["check", "scale", "batch", "resume", "merge", "report", "convert", "selftest"]


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout


def flags_of(*command):
    return set(",".join(re.findall(r"^  (-\S+)", output_of(PROGRAM, *command, "--help"), re.M)).split(","))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", PROGRAM.parent, "--prefix", folder)
    return folder


def completions(prefix, *words):
    """What bash offers for the last of the words."""
    script = """
source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_mcsim "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[*]}"
"""
    file = prefix / "share/bash-completion/completions/mcsim"
    return output_of("bash", "-c", script, "bash", file, prefix / "bin/mcsim", *words).split()


def test_the_program_and_its_companions_are_installed(prefix):
    assert output_of(prefix / "bin/mcsim", "--version") == output_of(PROGRAM, "--version")
    assert (prefix / "share/mcsim/matlab/private/run_program.m").is_file()
    assert (prefix / "share/doc/mcsim/docs/input.md").is_file()


def test_the_man_page_is_sound_and_has_every_flag(prefix):
    page = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/mcsim.1")
    words = set(re.split(r"[\s,]+", page))
    assert flags_of() <= words
    for command in COMMANDS:
        assert f"\nMCSIM {command.upper()}\n" in page
        assert flags_of(command) <= words


def test_completion_offers_commands_flags_and_values(prefix):
    assert set(completions(prefix, "")) >= set(COMMANDS)
    assert set(completions(prefix, "-")) == flags_of()
    assert set(completions(prefix, "merge", "-")) == flags_of("merge")
    assert completions(prefix, "check", "--bench", "sk") == ["skinvessel"]
    assert completions(prefix, "--math", "") == ["fast", "portable"]
    assert completions(prefix, "-f", "") == []
