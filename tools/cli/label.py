"""`label`."""

import sys
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import chess
import click

from ...casebase.editing.drafting import position_text
from ...casebase.formats import datasets
from ...casebase.formats.folders import read_layer
from ...casebase.formats.locations import HANDCRAFTED, find_base
from ...casebase.formats.networks import NETWORK_SUFFIX, read_network
from ...casebase.formats.safe_text import plural
from ...casebase.games.columns import columns_of, named_columns, parse_columns
from ...casebase.games.positions import is_pgn, read_openings
from ...casebase.games.streams import read_lines
from ...cbr.cases.case import Base
from ...cbr.errors import InputError
from ...cbr.evaluator import Evaluator
from ...engine.tablebases import open_tablebases
from ..matches.players import parse_settings
from ..system.identity import file_digest, tables_digest
from ..system.parallel import Pool
from ..system.processes import find_command
from ..system.progress import Meter
from ..training.calibration import fault_in_lines, scale_of
from ..training.labelling import BOOK_PLIES, LabellingJob, label_shard, plan_shards
from ..training.network import Network
from ..training.self_play import MAX_LINES
from ..training.teacher import Teacher, TeacherProcess
from .common import COUNT, DEPTH, PATH, json_option, print_result, ready_layer, warn
from .game_options import opening_plies_option, pool_options

_MOST_FAULTS_SHOWN = 20
_LINES = 16


def _calibrated(teacher: Teacher, base: Base, lines: int | None, has_games: bool, begun: dict[str, Any]) -> Teacher:
    """A dataset that is being resumed goes on as it was begun."""
    usual = begun.get("lines", 1) if begun else _LINES if has_games and teacher.limit == "depth 1" else 1
    teacher = replace(teacher, lines=lines or usual, scale=begun.get("scale", 1.0) if begun else scale_of(teacher))
    if teacher.scale != 1:
        warn(f"the teacher's centipawns are multiplied by {teacher.scale:g}, to match those of Stockfish 15.1")
    if teacher.lines == 1 or not (fault := fault_in_lines(teacher, Evaluator(base))):
        return teacher
    if begun:
        warn(f"this data was begun with --lines {usual}, which does not suit the teacher: {fault}")
        return teacher
    if lines:
        raise InputError(f"--lines {lines} does not suit this teacher at {teacher.limit}: {fault}")
    warn(f"the teacher will search each position, which is slower, because {fault}")
    return replace(teacher, lines=1)


def _why_none(job: LabellingJob, has_games: bool, has_results: bool, skipped: int) -> str:
    """Only the causes that can apply to this run."""
    causes = [f"{skipped:,} of the games or lines could not be read"] * bool(skipped)
    if not (job.teacher or has_results):
        tables = "to be in the --syzygy tables" if job.syzygy else "--syzygy tables"
        causes.append(f"they need a game result, a --teacher, or {tables}")
    causes.append(
        "only quiet positions are kept" + ", where the teacher's move is no capture or promotion" * bool(job.teacher)
    )
    if has_games:
        causes.append(f"a game's first {BOOK_PLIES} plies are passed over")
    if has_games and job.per_game:
        causes.append(f"--per-game tried only {plural(job.per_game, 'position')} of each game")
    if job.misjudged:
        causes.append(f"--misjudged keeps only those where the base is out by {job.misjudged:g}")
    return "; ".join(causes)


@click.command()
@click.argument("sources", nargs=-1, type=PATH)
@click.option("--out", type=PATH, required=True, help="The folder for the data. Run again to resume.")
@click.option(
    "--columns",
    "layout",
    metavar="NAMES",
    help="What follows each position in a file of columns, as in score,result.  [default: judged from the file]",
)
@click.option(
    "--self-play", "games", type=COUNT, metavar="GAMES", help="Also take positions from this many quick games."
)
@click.option("--openings", type=PATH, help="Start the self-play games from this PGN, EPD or Polyglot file.")
@opening_plies_option
@click.option("--base", default=HANDCRAFTED, help="The base that plays, and that judges which positions are quiet.")
@click.option("--play-depth", type=DEPTH, default=4, help="Plies searched for each self-play move.")
@click.option(
    "--teacher",
    metavar="PROGRAM",
    help="A UCI engine, or Stockfish 15.1's .nnue file, to score each position. Without one, results label.",
)
@click.option("--depth", type=DEPTH, default=1, help="Plies that the teacher searches.")
@click.option("--nodes", type=COUNT, help="Positions that the teacher searches, instead of --depth.")
@click.option(
    "--lines",
    type=click.IntRange(1, MAX_LINES),
    help=f"Label this many lines from each position of a game.  [default: {_LINES} if that suits the teacher, or 1]",
)
@click.option("--per-game", type=COUNT, metavar="POSITIONS", help="Start from only this many in each game, at random.")
@click.option("--option", "options", multiple=True, metavar="NAME=VALUE", help="A UCI option for the teacher.")
@click.option("--syzygy", metavar="FOLDER", help="Label the endings in these tables exactly.")
@click.option(
    "--misjudged",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="SHARE",
    help="Keep only positions where the base's expected score is out by this share of a point, such as 0.1.",
)
@click.option("--seed", type=int, default=1)
@pool_options
@json_option
def label(
    sources: tuple[Path, ...],
    out: Path,
    layout: str | None,
    games: int | None,
    openings: Path | None,
    opening_plies: int | None,
    base: str,
    play_depth: int,
    teacher: str | None,
    depth: int,
    nodes: int | None,
    lines: int | None,
    per_game: int | None,
    options: tuple[str, ...],
    syzygy: str | None,
    misjudged: float,
    seed: int,
    pool: Pool,
) -> None:
    """Label quiet positions from PGN, EPD or self-play, for training."""
    if not sources and not games:
        raise click.UsageError("give PGN or EPD files, or --self-play GAMES")
    if misjudged and not (teacher or syzygy):
        raise click.UsageError("--misjudged needs a --teacher or --syzygy tables to judge by")
    if lines and lines > 1 and not teacher:
        raise click.UsageError("--lines needs a --teacher")
    if options and not teacher:
        raise click.UsageError("--option needs a --teacher")
    is_network = bool(teacher and teacher.lower().endswith(NETWORK_SUFFIX))
    if is_network and (options or nodes or depth > 1):
        raise click.UsageError("a network does not search, so it takes no --option, --depth or --nodes")
    if (openings and not games) or (opening_plies and not openings):
        raise click.UsageError("--openings needs --self-play, and --opening-plies needs --openings")
    for source in sources:
        if source.exists() and not source.is_file():
            raise InputError(f"{source}: not a plain file")
        next(read_lines(source), None)
    names, lists = parse_columns(layout) if layout else None, [path for path in sources if not is_pgn(path)]
    columns = {path: named_columns(path, names) if names else columns_of(path) for path in lists}
    if layout and not columns:
        raise click.UsageError("--columns needs a file of positions")
    has_games = bool(games) or any(path not in columns for path in sources)
    if lines and lines > 1 and not (has_games or is_network):
        raise click.UsageError("--lines needs games, from PGN or --self-play")
    limit = f"nodes {nodes}" if nodes else f"depth {depth}"
    tutor, network, programs = None, None, {}
    inputs = {f"source file {number}": file_digest(path) for number, path in enumerate(sources, 1)}
    if teacher and is_network:
        read_network(path := Path(teacher).absolute())
        network = Network(path, file_digest(path), lines or _LINES)
        programs["teacher"] = f"network {network.content}"
    elif teacher:
        tutor = Teacher(find_command(teacher), limit, parse_settings(options), lines or 1)
        tutor = replace(tutor, content=tutor.files_digest())
        with TeacherProcess(tutor) as running:
            programs["teacher"] = f"{running.program.title} {tutor.content}".strip()
            inputs |= {f"teacher's {kind}": identity for kind, identity in running.program.inputs().items()}
    if syzygy:
        open_tablebases(syzygy)
        inputs["tables"] = tables_digest(syzygy)
    starts = []
    if openings and games:
        starts = [position_text(board) for board in read_openings(openings, games, seed, opening_plies)]
        inputs["openings"] = file_digest(openings)
    layer = read_layer(find_base(base))
    loaded = ready_layer(layer)
    if misjudged or (games and not teacher):  # otherwise the base only finds the positions
        programs["base"] = layer.revision
    tutor = tutor and _calibrated(tutor, loaded, lines, has_games, datasets.recipe_in(out))
    job = LabellingJob(loaded, network or tutor, syzygy, play_depth, seed, misjudged, per_game)
    recipe = {
        "sources": [(path.name, path.stat().st_size) for path in sources],
        "self_play": games
        and {"games": games, "openings": openings and openings.name, "depth": play_depth, "seed": seed},
        "base": job.base.name,
        "teacher": tutor and {"program": Path(tutor.command[0]).name, "limit": limit, "options": tutor.options},
        "syzygy": bool(syzygy),
    } | ({"misjudged": misjudged} if misjudged else {})
    recipe |= {"scale": tutor.scale} if tutor else {}
    recipe |= {"lines": tutor.lines} if tutor and tutor.lines > 1 else {}
    recipe |= {"leaves": network.lines} if network else {}
    recipe |= {"per_game": per_game, "seed": seed} if per_game else {}
    recipe |= {"opening_plies": opening_plies} if opening_plies else {}
    # A result alone is read as it is in EPD, so it is no setting.
    recipe |= {"columns": list(columns.values())} if set(columns.values()) - {(), ("result",)} else {}
    datasets.open_dataset(out, recipe, programs, inputs)
    total, skipped, has_results = datasets.count_samples(out), 0, False
    shards = plan_shards(job, list(sources), islice(cycle(starts or [chess.STARTING_FEN]), games or 0), columns)
    missing = (shard for shard in shards if not datasets.shard_path(out, shard.number).exists())
    with datasets.filling(out), Meter() as meter, pool.run(label_shard, missing) as results:
        advance = meter.stage("Positions", None, total)
        for done in results:
            datasets.write_shard(out, done.number, done.samples)
            for place, cause in done.faults[: max(_MOST_FAULTS_SHOWN - skipped, 0)]:
                print(f"{done.path}, {place}: skipped: {cause}", file=sys.stderr)
            total, skipped = total + len(done.samples), skipped + len(done.faults)
            has_results |= done.has_results
            advance(len(done.samples))
    if not total:
        datasets.discard_empty(out)
        raise InputError(f"{out}: no position could be labelled: {_why_none(job, has_games, has_results, skipped)}")
    left_out = f"; {skipped:,} games or lines skipped" if skipped else ""
    print_result({"positions": total, "skipped": skipped}, f"{plural(total, 'labelled position')} in {out}{left_out}")
