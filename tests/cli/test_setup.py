"""What scripts/setup.sh installs. Only stand-ins are on PATH, so nothing is."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

SETUP = Path(__file__).parents[2] / "scripts" / "setup.sh"
DEBIAN = {
    "dpkg-query": 'case "$*" in *present*) printf "<not-installed><installed>";; *) exit 1;; esac',
    "apt-get": 'printf "[%s]" apt-get "$@"; echo',
    "sudo": 'printf "sudo "; exec "$@"',
}


@pytest.fixture
def install(tmp_path):
    def call(packages, stand_ins):
        for name in ("dirname", "env"):
            (tmp_path / name).symlink_to(shutil.which(name))
        for name, script in stand_ins.items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        command = [shutil.which("bash"), "-c", 'source "$0"; install_packages "$@"', SETUP, *packages]
        return subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=True)

    return call


def test_only_missing_packages_are_installed_and_it_says_so(install):
    done = install(["present", "absent", "new | old", "renamed | present"], DEBIAN)
    assert "apt-get: absent new | old\n" in done.stderr
    assert done.stdout.endswith("[--no-install-recommends][absent][new | old]\n")
    assert done.stdout.count("sudo ") == (0 if os.geteuid() == 0 else 2)


def test_apt_is_left_alone_when_nothing_is_missing(install):
    done = install(["present"], DEBIAN)
    assert done.stdout + done.stderr == ""


def test_other_systems_get_a_list(install):
    assert install(["one", "two"], {}).stderr.split()[-2:] == ["one", "two"]


def test_the_manual_lists_the_packages_that_a_build_installs():
    script = 'source "$0"; printf "%s\\n" "${build_packages[@]}" "${wheel_packages[@]}"'
    packages = subprocess.check_output(["bash", "-c", script, SETUP], text=True).splitlines()
    page = (SETUP.parents[1] / "docs" / "install.md").read_text()
    command = page.partition("sudo apt-get install g++")[2].partition("```")[0]
    assert {"g++", *command.split()} - {"\\"} == {package.split()[0] for package in packages}
