import re
import shlex
import subprocess

import click
import pytest
from precedent.cbr.components import COMPONENTS
from precedent.tools.cli.contents import EXAMPLES
from precedent.tools.cli.group import precedent
from precedent.tools.matches import benchmark
from precedent.tools.system.processes import OWN_COMMAND
from support import ISOLANI, MATE_IN_ONE, program, refusal, run, run_json


def test_analyse_names_the_move_and_the_case():
    assert (
        "Case here: isolated-queens-pawn (for White)"
        in run("analyse", ISOLANI, "--depth", 5, "--base", "starter").stdout
    )
    result = run_json("analyse", "r3k3/8/8/8/8/8/5PPP/6K1 b - -", "--nodes", 2000, "--lines", 2)
    assert (result["best_move"], result["mate"], len(result["lines"])) == ("a8a1", -1, 2)
    assert "Stalemate" in run("analyse", "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1").stdout


def test_the_printed_explanation_adds_up():
    result, text = (
        run_json("explain", ISOLANI, "--base", "classics"),
        run("explain", ISOLANI, "--base", "classics", "--full").stdout,
    )
    heading, _, *rows = text[text.index("Component ") :].splitlines()
    *column, total = (float(row[: heading.index("Score") + 5].split()[-1]) for row in rows)
    assert sum(column) == pytest.approx(total) == result["score"]
    assert len(result["cases"]) > len(result["matches"])  # the learned ones are named too
    assert run_json("explain", MATE_IN_ONE.replace(" w ", " b "), "--base", "handcrafted")["score"] > 0


def test_perft_and_the_catalogues():
    assert run("perft", "startpos", 3).stdout == "8902\n"
    assert {base["name"]: base["cases"] for base in run_json("bases")}.items() >= {
        "handcrafted": 0,
        "starter": 26,
    }.items()
    assert [row.split()[0] for row in run("components").stdout.splitlines()[2:]] == list(COMPONENTS)
    assert "warm-up" in run("--help").stdout


def test_bench_is_repeatable_and_counts_the_leaves_that_cases_govern():
    result = run_json("bench", "--depth", 6)
    elsewhere = subprocess.check_output([*OWN_COMMAND, "bench", "--depth", "6"], text=True)
    assert re.fullmatch(rf"{result['nodes']} nodes \d+ nps", elsewhere.splitlines()[-1])
    assert run_json("bench", "--depth", 5)["nodes"] < result["nodes"]
    shares = [run_json("bench", "--depth", 6, "--base", name)["governed"] for name in ("handcrafted", "starter")]
    assert shares[0] == 0 and 0.5 < shares[1] < 0.95
    large = run_json("bench", "--depth", 3, "--base", "handcrafted", "--synthetic", 65536, "--retrieval-cost")
    assert (large["cases"], large["governed"]) == (65536, 1)


def test_peers_are_timed_in_turn_with_us(monkeypatch):
    monkeypatch.setattr(benchmark, "POSITION_COUNT", 2)
    report = run_json("bench", "--nodes", 2000, "--peer", program("ethereal-chess"))
    ((name, rate),) = report["peers"].items()
    assert name.startswith("Ethereal")
    assert rate > 10_000
    assert 0.01 < report["ratios"][name] < 100
    assert "there is no program" in refusal("bench", "--peer", "no-such-engine")
    assert "does not answer as a UCI engine" in refusal("bench", "--nodes", 100, "--peer", program("true"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("analyse", "8/8/8/8/8/8/8/8 w - -"), "no king"),
        (("analyse", "startpos", "--time", "nan"), "must be a number"),
        (("explain", "startpos", "--base", "startr"), "did you mean starter"),
        (("explain", "startpos", "--base", "/"), "holds no base.toml"),
        (("suite", "no-such.epd"), "no-such.epd: no such file"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    assert cause in refusal(*arguments)


def test_help_has_whole_summaries_and_examples_that_parse():
    assert (
        "..."
        not in run("--help").stdout.partition("Options:")[2] + run("case", "--help").stdout.partition("Options:")[2]
    )
    for name, example in EXAMPLES.items():
        assert f"precedent {name} {example}".rstrip() in run(*name.split(), "--help").stdout
        command, words = precedent, [*name.split(), *shlex.split(example)]
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        command.make_parser(click.Context(command)).parse_args(words)
