"""Installs Storyline as a user would, outside the checkout, and runs it there."""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.system import System

CHECKOUT = Path(__file__).parents[1]
TWEETS = CHECKOUT.parent / "shared" / "data" / "tweets" / "uk2015"
HEAVY = {"torch", "transformers", "ctranslate2", "spacy", "pandas", "matplotlib", "playwright"}


def output_of(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def install(scratch, python, *, from_git):
    output_of(python, "-m", "venv", scratch / "venv")
    pip = [scratch / "venv" / "bin" / "pip", "--disable-pip-version-check"]
    if from_git:
        output_of(*pip, "install", f"git+{CHECKOUT.as_uri()}")
    else:
        output_of(*pip, "wheel", "--no-deps", "--wheel-dir", scratch, CHECKOUT)
        output_of(*pip, "install", "--constraint", CHECKOUT / "constraints.txt", *scratch.glob("*.whl"))
    installed = {line.partition("==")[0].lower() for line in output_of(*pip, "freeze").splitlines()}
    assert not installed & HEAVY, installed & HEAVY
    [terms] = (scratch / "venv").glob("lib/*/site-packages/storyline-*.dist-info/licenses")
    for name in ("NOTICE", "LICENSES/LGPL-2.1.txt", "LICENSES/Apache-2.0.txt"):
        assert (terms / name).read_bytes() == (CHECKOUT / name).read_bytes(), name
    return scratch / "venv" / "bin" / "storyline"


def try_out(system):
    assert "Helena Marsh → Victor Alden → Corvane Holdings" in system.command("demo", "--until-idle").stdout
    if not TWEETS.is_dir():
        print(f"There are no real tweets in {TWEETS}, so only the demo ran.")
        return
    system.command("run", TWEETS, "--until-idle")
    with system.running() as service:
        service.await_snapshot(posts=system.json("status")["posts"]["stored"])
        told = system.command("tell", "Ed Miliband", "Nigel Farage", "--export", "story.html")
        assert "Linked directly" in told.stdout
        assert "<script" in service.http.get("/").text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--git", action="store_true", help="From the last commit, with the newest libraries.")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONPATH", None)
    with TemporaryDirectory(prefix="storyline-installed-") as scratch:
        program = install(Path(scratch), arguments.python, from_git=arguments.git)
        try_out(System(Path(scratch, "home"), program=program))
    print("The installed Storyline works.")


if __name__ == "__main__":
    main()
