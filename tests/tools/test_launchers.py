import shlex
import subprocess
import sys

from precedent.casebase.formats.safe_text import for_shell
from precedent.tools import BASE_VARIABLE, NAME_VARIABLE
from precedent.tools.authoring.launchers import python_script


def test_the_script_inside_a_windows_launcher_keeps_any_name_as_text(tmp_path):
    name = "100% & \"Tal\" \\n 'Ø'"
    (tmp_path / "launcher.py").write_text(python_script({BASE_VARIABLE: "starter", NAME_VARIABLE: name}), "ascii")
    said = subprocess.check_output([sys.executable, tmp_path / "launcher.py"], input=b"uci\nquit\n").decode()
    assert f"id name {name}\n" in said and "CaseBase type string default starter\n" in said


def test_a_printed_command_is_quoted_for_the_users_shell():
    words = ("--when", "us.pawns>=2", "C:\\bases\\mine", "C:\\My Chess\\", 'a "b"', "")
    assert for_shell(*words, windows=True) == r'--when "us.pawns>=2" C:\bases\mine "C:\My Chess\\" "a ""b""" ""'
    assert shlex.split(for_shell(*words, windows=False)) == list(words)
