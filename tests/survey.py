"""What programs can rest on: commands, flags, JSON keys, UCI options, base names and Python names.

Run with a release installed, and given the pages of its manual, it prints that release's `stored/interface.json`. A
flag that the manual does not show is no promise, and is left out.
"""

import contextlib
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from click.testing import CliRunner
from precedent.tools.cli.group import precedent

import precedent as package

FROZEN = shlex.quote(str(Path(__file__).resolve().with_name("frozen")))
FRENCH = "--position '1. e4 e6 2. d4 d5 3. e5'"
GAMES = "--games 2 --nodes 200"
SESSION = f"""
init mine --extends {FROZEN}
case add french --base mine {FRENCH} --set us.space=150% --set them.knight@d7=300 --best c5
case add one --base mine {FRENCH} --when us.queens
case add two --base mine {FRENCH} --when us.queens --when us.rooks
case add three --base mine {FRENCH} --when us.queens --when us.rooks --when us.knights
case import p.epd --base mine --json
case list --base mine --limit 1 --json
case show french --base mine --json
case show passed-files_none --base {FROZEN} --json
case test --base mine --json
case suggest {FRENCH} --json
analyse startpos --base {FROZEN} --nodes 500 --json
explain '1. e4 e6 2. d4 d5 3. e5' --base mine --case french --json
explain startpos --base {FROZEN} --move e4 --versus a4 --nodes 500 --json
explain '1. e4 e6 2. d4 d5 3. e5 c5 4. c3' --base {FROZEN} --move Nc6 --versus Bd7 --nodes 500 --json
similar startpos --base {FROZEN} --json
impact french --base mine --nodes 2000 --games 2 --json
index --base mine --levels 2 --json
index --base mine --check --json
bases --json
features phase --json
components space --json
perft startpos 1 --json
bench --depth 2 --json
review g.pgn --base {FROZEN} --nodes 200 --json
suite p.epd --nodes 200 --json
match mine handcrafted {GAMES} --json
tournament mine handcrafted starter {GAMES} --json
compare starter --tc 0.2+0.002 --time-margin 5 {GAMES} --json
label --self-play 90 --play-depth 1 --out data --json
tune data --steps 2 --out tuned --json
learn data --cases 4 --passes 1 --out learned --json
prune data --base learned --dry-run --json
"""
# The keys under these are data, such as the names of cases.
_OPEN = ("shares", "weights", "emphasis", "differences", "cases_in_force")


def _flags(command, name):
    yield from (
        f"{name} {flag}" for each in command.params for flag in each.opts + each.secondary_opts if flag[0] == "-"
    )
    for inner in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield f"{name} {inner}"
        yield from _flags(command.get_command(None, inner), f"{name} {inner}")


def _keys(value, path):
    if isinstance(value, list):
        yield from (key for item in value for key in _keys(item, path))
    elif isinstance(value, dict) and not path.endswith(_OPEN):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from _keys(item, f"{path}.{key}")


def survey():
    found = {*_flags(precedent, "precedent"), *(f"python {name}" for name in package.__all__)}
    greeting = subprocess.run([sys.executable, "-m", "precedent"], input="uci\nquit\n", capture_output=True, text=True)
    found |= {line for line in greeting.stdout.splitlines() if line.startswith("option")}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("p.epd").write_text('6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#; id "mate";')
        # It has blunders, and with 4... d5 a quiet move on which the search and the base must disagree.
        Path("g.pgn").write_text("1. e4 e5 2. Bc4 Nf6 3. Nc3 Nxe4 4. Nxe4 Nc6 5. Qf3 a6 6. Qxf7# 1-0")
        for words in map(shlex.split, SESSION.strip().splitlines()):
            result = CliRunner().invoke(precedent, words, catch_exceptions=False)
            assert result.stdout, result.stderr
            if "--json" in words:
                found |= set(
                    _keys(data := json.loads(result.stdout), f"json {' '.join(words[: 1 + (words[0] == 'case')])}")
                )
                found |= {f"base {each['name']}" for each in data} if words[0] == "bases" else set()
    return sorted(found)


if __name__ == "__main__":
    shown = set(re.findall(r"--[\w-]+", "".join(Path(page).read_text("utf-8") for page in sys.argv[1:])))
    print(json.dumps([each for each in survey() if " --" not in each or each.split()[-1] in shown], indent=0))
