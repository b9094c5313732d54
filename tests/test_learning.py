import json
import shutil
import zipfile

import chess
import numpy as np
import pytest
from precedent.casebase.formats import datasets
from precedent.casebase.formats.checkpoints import Checkpoint
from precedent.casebase.formats.zips import array_bytes, parse_array, read_zip, zip_bytes
from precedent.casebase.loading import load_base
from precedent.cbr.analysis.explanation import explain
from precedent.cbr.analysis.learned_cases import LearnedCase, learned_case
from precedent.cbr.board.samples import to_board, unpack_boards
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.index.compile_forest import kinds_of
from precedent.cbr.index.measuring import measure_samples
from precedent.cbr.learning import joint, pruning
from precedent.cbr.learning.examples import Examples
from precedent.cbr.learning.questions import answer, useful_questions
from precedent.cbr.learning.scoring import corrections_by, corrections_by_men
from precedent.cbr.model.features import parse_feature
from precedent.cbr.model.scopes import parse_questions
from precedent.cbr.native.memory import attached
from precedent.engine.clock import Limits
from precedent.engine.searcher import Searcher
from precedent.tools.progress import Meter
from precedent.tools.training import pipeline
from support import ISOLANI, ROOK_ENDING, STORED, case_text, program, refusal, run, run_json, white_scores, write_base

LEARN = ("--cases", 40, "--rows", 16, "--passes", 2)


def dataset(folder, samples):
    datasets.open_dataset(folder, {})
    datasets.write_shard(folder, 0, samples)
    return folder


@pytest.fixture(scope="module")
def planted(played, tmp_path_factory):
    """Labels from a base with one case: with no queens on, our mobility counts three times."""
    folder, samples = tmp_path_factory.mktemp("planted"), datasets.read_samples([played])
    secret = write_base(folder / "secret", case=case_text(ROOK_ENDING, ["queens = 0"], '[us]\nmobility = "300%"'))
    samples["score"] = white_scores(Evaluator(load_base(secret)), samples).clip(-3000, 3000)
    return dataset(folder / "data", samples)


@pytest.fixture(scope="module")
def learned(planted):
    return planted.parent / "learned", run_json("learn", planted, "--out", planted.parent / "learned", *LEARN)


def test_learning_finds_a_planted_case(learned):
    folder, result = learned
    assert result["cases"] == 40 and result["held_out_loss"] < 0.7 * result["root_held_out_loss"]
    assert not list(folder.glob(".*"))
    forest = load_base(folder).forest
    assert any(
        "queens" in forest.questions[question] or "phase" in forest.questions[question]
        for question in forest.nodes["question"][:2]
    )
    queens = measure_samples(forest.cases["position"], [parse_feature("queens")])[:, 0, 0]
    emphasis = np.array([LearnedCase(forest, number).emphasis.get("mobility", 0) for number in range(len(queens))])
    assert emphasis[queens == 0].mean() > emphasis[queens > 0].mean() + 10


@pytest.mark.parametrize("name", [None, "compact", "large", STORED / "learned"])
def test_the_learner_and_the_kernel_agree_and_each_case_has_its_own_position(played, learned, name):
    base, samples = load_base(name or learned[0]), datasets.read_samples([played], 1500)
    evaluator, examples = Evaluator(base), Examples(samples, base.root, base.forest.questions, 0, lambda _: None)
    scores = examples.scores + corrections_by(base.forest, examples) + corrections_by_men(base.men, base.root, samples)
    errors = scores * np.where(scores < 0, *examples.kept.T[::-1]) - white_scores(evaluator, samples)
    assert abs(errors).max() < 1.1
    for number in range(0, base.case_count, max(base.case_count // 40, 1)):
        case = learned_case(base, number)
        assert case.name in explain(evaluator, case.board).cases and case.support > 0


@pytest.mark.parametrize("name", ["compact", "large"])
def test_kept_sums_and_the_root_in_lanes_change_no_score(played, name, tmp_path):
    """Neighbouring samples share their pawns or their forces, so one evaluator recalls what a fresh one works out."""
    base, samples = load_base(name), datasets.read_samples([played], 600)
    idle = write_base(tmp_path / "idle", extends=name, case=case_text(when=["us.king"], body='[us]\npins = "100%"'))
    warm, tallying = Evaluator(base), Evaluator(load_base(idle))
    stops = [attached(warm.compiled, stand).stop for stand in ("on_forces", "on_pawns", "on_anything")]
    assert warm.compiled.root_in_lanes and stops == [6, 14, 16]
    scores = white_scores(warm, samples).tolist()
    assert scores == white_scores(tallying, samples[::-1]).tolist()[::-1]
    assert scores[::20] == [white_scores(warm.twin(), samples[n : n + 1])[0] for n in range(0, 600, 20)]


def test_each_stand_asks_only_what_its_key_settles(played):
    samples = datasets.read_samples([played], 20_000)
    texts, boards = useful_questions(samples), unpack_boards(samples)
    answers = np.unpackbits(answer(samples, texts), axis=1, bitorder="little")[::2, : len(texts)]
    light = np.array([bool(chess.BB_LIGHT_SQUARES >> square & 1) for square in range(64)])
    forces = np.sort(boards + 16 * light * (boards & 7 == chess.BISHOP), axis=1)
    keys = np.c_[forces, boards * (boards & 7 == chess.KING), samples["side"]], boards * (boards & 7 == chess.PAWN)
    for key, allowed in zip(keys, kinds_of(parse_questions(texts)), strict=False):
        _, firsts, groups = np.unique(key.astype(np.uint8).view(f"V{key.shape[1]}"), True, True)
        settled = (answers == answers[firsts[groups.ravel()]]).all(axis=0)
        assert allowed.sum() > 100 and settled[allowed].all()


def test_a_learned_case_edited_by_number_keeps_its_name(learned, tmp_path):
    run("init", tmp_path / "mine", "--extends", learned[0])
    for percentage in (150, 120):
        run("case", "edit", 1, "--base", tmp_path / "mine", "--set", f"us.mobility={percentage}%")
    (case,) = load_base(tmp_path / "mine").cases
    assert case.name == LearnedCase(load_base(learned[0]).forest, 1).name
    assert [setting.amounts for setting in case.function.settings] == [(1.2, 1.2)]


def test_a_learned_base_is_listed_shown_and_explained(learned):
    cases = run_json("case", "list", "--base", learned[0])
    assert len({case["name"] for case in cases}) == 40
    shown = run_json("case", "show", cases[0]["name"], "--base", learned[0])
    assert shown["when"] and shown["weights"] and shown["summary"].startswith("Here ")
    found = run_json("explain", shown["positions"][0], "--base", learned[0])
    assert cases[0]["name"] in found["cases"]
    assert sum(line["score"] for line in found["lines"][:-1]) == pytest.approx(found["score"], abs=1.01)
    assert sum(
        subtree["share"] for subtree in run_json("index", "--base", learned[0])["learned"][0]["children"]
    ) == pytest.approx(1)


@pytest.mark.parametrize("steps", [1, 3, 4, 6])
def test_stopped_learning_resumes_to_the_same_base(planted, learned, tmp_path, monkeypatch, steps):
    real, allowed = Checkpoint.write, iter(range(steps - 1))

    def write_then_stop(checkpoint, arrays):
        real(checkpoint, arrays)
        if next(allowed, None) is None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "write", write_then_stop)
        refusal("learn", planted, "--out", tmp_path, *LEARN)
    assert "other data or settings" in refusal("learn", planted, "--out", tmp_path, *LEARN, "--seed", 2)
    assert "Resuming" in run("learn", planted, "--out", tmp_path, *LEARN).stderr
    assert (tmp_path / "learned.npz").read_bytes() == (learned[0] / "learned.npz").read_bytes()


def test_unfit_data_gets_a_clear_message(planted, tmp_path):
    samples = datasets.read_samples([planted])

    def cause(name, some, cases=4):
        return refusal("learn", dataset(tmp_path / name, some), "--out", tmp_path / "out", "--cases", cases)

    assert "too few for 50,000 cases" in cause("few", samples, 50_000)
    assert "holds no positions" in cause("empty", samples[:0])
    assert "too alike" in cause("alike", samples[:1].repeat(3000), 50)
    assert "not a shard" in cause("other", np.zeros(5000))
    assert not (tmp_path / "out" / "base.toml").exists()


def test_the_other_trees_grow_where_the_forces_never_vary(played, tmp_path):
    samples = datasets.read_samples([played])
    whole = samples[((unpack_boards(samples) > 0).sum(axis=1) == 32) & (samples["castling"] > 0).all(axis=1)]
    data = dataset(tmp_path / "data", np.resize(whole, 30_000))
    assert run_json("learn", data, "--out", tmp_path / "out", "--cases", 200, "--passes", 1)["cases"] == 200


def test_a_damaged_or_foreign_learned_file_is_refused(learned, tmp_path):
    path = shutil.copytree(learned[0], tmp_path / "b") / "learned.npz"
    whole, files = path.read_bytes(), read_zip(path)
    about, nodes = json.loads(files["about.json"]), parse_array(files["nodes.npy"]).copy()
    nodes["next"][0] = 0

    def cause(name, content):
        path.write_bytes(zip_bytes(files | {name: content}) if name else content)
        return refusal("explain", "startpos", "--base", path.parent)

    def told(**changes):
        return cause("about.json", json.dumps(about | changes).encode())

    assert "truncated or damaged" in cause("", whole[:-200])
    assert "format 4" in told(format=4)
    assert "other components" in told(terms=["magic.wand", *about["terms"][1:]])
    assert "other families" in told(families=about["families"][::-1])
    assert "basis has the wrong form" in cause("themes.npy", files["root.npy"])
    assert "cannot ask" in told(questions=["us.knights@e5 >= 1"] * len(about["questions"]))
    assert "trees are damaged" in cause("nodes.npy", array_bytes(nodes))
    assert "not what its header says" in cause("rows.npy", files["rows.npy"][:-2])
    with zipfile.ZipFile(path, "w") as archive, archive.open("root.npy", "w") as member:
        np.save(member, np.array([print], object))
    assert "damaged" in refusal("explain", "startpos", "--base", path.parent)


def test_prune_finds_each_kind_and_can_be_undone(played, handcrafted, tmp_path):
    samples = datasets.read_samples([played], 1500)
    samples["score"] = white_scores(handcrafted, samples).clip(-3000, 3000)
    data, base = dataset(tmp_path / "data", samples), tmp_path / "base"
    cases = {"idle": case_text(when=["us.pawns@d4"]), "wrong": case_text(when=["us.knights@f3"], body="bonus = 200")}
    cases |= {"rare": case_text("k7/8/8/8/8/8/2QQQQ2/7K b - - 0 1", ["us.queens = 4"], "bonus = 1")}
    write_base(base, **cases, slight=case_text(when=["us.bishops@c4", "us.pawns@d4"], body="bonus = 1"))
    found = run_json("prune", data, "--base", base, "--dry-run")["cases"]
    assert {each["case"]: each["reason"] for each in found} == {
        "idle": "redundant",
        "wrong": "harmful",
        "rare": "unreachable",
    }
    assert "rare" not in run("prune", "--base", base, "--dry-run").stdout and load_base(base).case_count == 4
    run("prune", data, "--base", base, "--case", "idle", "--case", "wrong", "--case", "rare")
    assert load_base(base).case_count == 1
    run("case", "undo", "--base", base)
    assert load_base(base).case_count == 4


def test_prune_merges_learned_cases_that_the_data_does_not_support(played, learned, handcrafted, tmp_path):
    samples, base = datasets.read_samples([played], 20_000), shutil.copytree(learned[0], tmp_path / "base")
    samples["score"] = white_scores(handcrafted, samples).clip(-3000, 3000)
    removed = len(run_json("prune", dataset(tmp_path / "data", samples), "--base", base)["cases"])
    before, after = Evaluator(load_base(learned[0])), Evaluator(load_base(base))
    assert 0 < removed == 40 - after.base.case_count
    assert after.base.forest.cases["support"].sum() == before.base.forest.cases["support"].sum()
    assert abs(white_scores(after, samples[:500]) - white_scores(before, samples[:500])).mean() < 10


def test_imitation_moves_toward_the_player(tmp_path):
    """The player is a base that likes its knights on the rim."""
    rim = '[both]\nplace = [{ piece = "knight", on = "a,h", bonus = 120 }]'
    player = Searcher(Evaluator(load_base(write_base(tmp_path / "rim", case=case_text(when=["us.king"], body=rim)))), 1)
    games = []
    for number in range(60):
        board = chess.Board()
        for step in (number, number // 3, number // 7):
            board.push(list(board.legal_moves)[step % 15])
        while board.ply() < 44 and not board.is_game_over():
            board.push(player.search(board, Limits(2)).move)
        games.append(f'[White "Rim, Ann"]\n[Black "Rimmer"]\n\n{chess.Board().variation_san(board.move_stack)} *\n')
    (tmp_path / "g.pgn").write_text("\n".join(games))
    options = (tmp_path / "g.pgn", "--base", "handcrafted", "--out", tmp_path / "ann", "--nodes", 100)
    assert "did you mean Rim" in refusal("learn", "--imitate", "Rym", *options)
    result = run_json("learn", "--imitate", "rim", *options)
    assert 600 < result["moves"] <= 48 * 16 and result["agreement"] > 0.3
    # So few unseen moves cannot show a gain in agreement, so the taste itself is checked.
    on_the_rim = chess.Board("r1bqkb1r/pppppppp/2n2n2/8/8/N6N/PPPPPPPP/R1BQKB1R w KQkq")
    learned, usual = (Evaluator(load_base(base)).score(on_the_rim) for base in (tmp_path / "ann", "handcrafted"))
    assert learned > usual + 30


def test_an_ending_is_learned_from_the_tables(data, tmp_path):
    options = ("--syzygy", data / "syzygy", "--out", tmp_path, "--positions", 4000, "--nodes", 30)
    assert "do not cover" in refusal("learn", "--ending", "KBBvKN", *options)
    result = run_json("learn", "--ending", "KRvKN", *options)
    assert result["cases"] == 32 and result["kept"] > result["base_kept"]
    assert run_json("explain", ISOLANI, "--base", tmp_path)["cases"] == []


def test_only_misjudged_positions_are_kept(tmp_path, handcrafted):
    run("label", "--self-play", 3, "--teacher", program("stockfish"), "--misjudged", 0.1, "--out", tmp_path)
    samples = datasets.read_samples([tmp_path])
    assert abs(white_scores(handcrafted, samples) - samples["score"]).min() >= 75
    assert not any(to_board(sample).is_check() for sample in samples)


def test_a_base_that_is_no_better_than_its_root_is_said_to_be(played, tmp_path):
    samples = datasets.read_samples([played])
    samples["score"] = white_scores(Evaluator(load_base("handcrafted")), samples).clip(-3000, 3000)
    samples["score"] += np.where(
        samples["game"] % 20 == 19, 0, np.random.default_rng(0).integers(-300, 300, len(samples))
    )
    said = run("learn", dataset(tmp_path / "data", samples), "--out", tmp_path / "out", *LEARN).stderr
    assert "no better than handcrafted's function alone" in said


def test_cases_about_one_man_can_be_pruned_and_refined(learned, planted, tmp_path):
    folder = tmp_path / "refined"
    flags = ("--refine", "--base", learned[0], "--cases", 450, "--passes", 1)
    assert run_json("learn", planted, planted, planted, "--out", folder, *flags)["cases"] == 450
    base = load_base(folder)
    below_roots = base.men.node_trees[base.men.trees :]
    assert len(set(below_roots)) > 1 and (np.diff(below_roots) >= 0).all(), "each tree has its nodes together"
    twins = pruning._twins(base.men)[1]
    fewer = pruning.merged_men(base.men, twins[:, 0].tolist())
    fewer.check()
    assert 0 < len(twins) == len(base.men.cases) - len(fewer.cases)
    removed = run_json("prune", planted, "--base", folder)["cases"]
    assert load_base(folder).case_count == 450 - len(removed)


def test_progress_never_passes_its_total(learned, planted, tmp_path, monkeypatch):
    stages = []

    def stage(_meter, title, total, done=0):
        stages.append((title, total, amounts := [done]))
        return amounts.append

    monkeypatch.setattr(Meter, "stage", stage)
    monkeypatch.setattr(pipeline, "_BATCH", 256)
    monkeypatch.setattr(joint, "_DESCRIBED_FROM", 256)
    flags = ("--refine", "--base", learned[0], "--cases", 450, "--passes", 1)
    run("learn", planted, planted, planted, "--out", tmp_path / "refined", *flags)
    assert stages[-1][0] == "Looking for the rarest cases"
    assert not [title for title, total, amounts in stages if total and sum(amounts) > total]
