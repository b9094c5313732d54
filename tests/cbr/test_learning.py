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
from precedent.cbr.board.samples import to_board
from precedent.cbr.cases.learned import FIRST_SQUARE, TARGETS
from precedent.cbr.codes import TREES
from precedent.cbr.components import COMPONENTS
from precedent.cbr.evaluator import Evaluator
from precedent.cbr.explain.explanation import explain
from precedent.cbr.explain.learned_cases import learned_cases
from precedent.cbr.index.compile_learned import bare_trees
from precedent.cbr.learning import growing, learner
from precedent.cbr.learning.descent import VALUE
from precedent.cbr.learning.parameters import model_of, scores_of, settings_of
from precedent.cbr.native.memory import attached
from precedent.engine.clock import Limits
from precedent.engine.searcher import Searcher
from precedent.tools.system.progress import Meter
from precedent.tools.training import pipeline
from support import ROOK_ENDING, STORED, case_text, program, refusal, run, run_json, white_scores, write_base

FEW_GAMES = ("--archive", STORED / "archive")
LEARN = ("--cases", 40, "--passes", 2, *FEW_GAMES)


def dataset(folder, samples):
    datasets.open_dataset(folder, {})
    datasets.write_shard(folder, 0, samples)
    return folder


@pytest.fixture(scope="module")
def planted(played, tmp_path_factory):
    """Labels from a base with two cases: one about our king on e1, and one about an ending with a rook each."""
    folder, samples = tmp_path_factory.mktemp("planted"), datasets.read_samples([played])
    home = case_text("startpos", ["us.king@e1"], '[us]\nplace = [{ piece = "knight", on = "f3", bonus = 80 }]')
    ending = case_text(ROOK_ENDING, ["queens = 0", "us.rooks = 1", "them.rooks = 1"], '[us]\nmobility = "300%"')
    secret = write_base(folder / "secret", home=home, ending=ending)
    samples["score"] = white_scores(Evaluator(load_base(secret)), samples).clip(-3000, 3000)
    return dataset(folder / "data", samples)


@pytest.fixture(scope="module")
def learned(planted):
    return planted.parent / "learned", run_json("learn", planted, "--out", planted.parent / "learned", *LEARN)


def test_learning_finds_the_patterns_planted_in_its_data(learned):
    folder, result = learned
    assert result["cases"] == 40 and result["held_out_loss"] < 0.7 * result["root_held_out_loss"]
    assert not list(folder.glob(".*"))
    home = run_json("case", "show", "our-king_e1", "--base", folder)["weights"]
    assert max(home, key=lambda term: home[term][0]) == "placement.knight_f3" and home["placement.knight_f3"][0] > 10
    ending = run_json("case", "show", "heavy-pieces_r_r", "--base", folder)["emphasis"]
    assert max(ending, key=ending.get).startswith("mobility.") and ending["mobility.rooks"] > 0


@pytest.mark.parametrize("name", [None, "compact"])
def test_the_learner_and_the_kernel_agree(played, learned, name):
    base, samples = load_base(name or learned[0]), datasets.read_samples([played], 1500)
    samples = samples[[not to_board(sample).is_insufficient_material() for sample in samples]]
    fitted = scores_of(model_of(base.learned, base.root), bare_trees(base.learned), samples)
    assert abs(fitted - white_scores(Evaluator(base), samples)).max() < 1.5


def test_squares_are_trimmed_so_that_their_sum_down_a_tree_fits_a_byte():
    cases = load_base("compact").learned
    child = int(np.flatnonzero((cases.depths == 1) & (cases.trees == 1))[0])
    parent, chosen = cases.nodes["parent"][child], np.zeros((len(cases.nodes), TARGETS), bool)
    model = model_of(cases, load_base("compact").root)
    model.squares[[parent, child], 0, VALUE], chosen[[parent, child], FIRST_SQUARE] = [(100, -200), (60, 20)], True
    settings = settings_of(model, cases, chosen)
    assert settings["amounts"].tolist() == [[100, -128], [27, 20]]


@pytest.mark.parametrize("name", ["compact", "large"])
def test_a_shipped_base_needs_no_second_table_of_squares(name):
    assert len(attached(Evaluator(load_base(name)).compiled, "carries")) == 0


@pytest.mark.parametrize("title", ["Carlsbad structure", "Maróczy bind", "Hanging pawns"])
def test_a_pawn_structure_is_shown_with_the_pieces_still_on(title):
    board = chess.Board(run_json("case", "show", title, "--base", "large")["positions"][0])
    assert chess.popcount(board.occupied & ~board.pawns) >= 12


def test_a_learned_case_that_is_edited_keeps_its_name(learned, tmp_path):
    run("init", tmp_path / "mine", "--extends", learned[0])
    name = max((case.name for case in learned_cases(load_base(learned[0]))), key=len)
    for percentage in (150, 120):
        run("case", "edit", name, "--base", tmp_path / "mine", "--set", f"us.pins={percentage}%")
    (case,) = load_base(tmp_path / "mine").cases
    assert case.name == case.replaces == name and "unknown case" in refusal("case", "show", 1, "--base", learned[0])
    assert [each.amounts for each in case.function.settings if each.terms == COMPONENTS["pins"].span] == [(1.2, 1.2)]


def test_two_copies_of_a_learned_case_each_add_only_what_they_change(learned, tmp_path):
    mine, board = tmp_path / "mine", chess.Board("rnbq1rk1/ppppbppp/4pn2/8/2PP4/5N2/PP2PPPP/RNBQKB1R w KQ")

    def seen():
        found = explain(Evaluator(load_base(mine)), board)
        assert abs(found.lines[-1].score) < 1.5
        return [found.score, sum(path.worth(chess.KNIGHT, chess.F3) for path in found.paths if path.us)]

    run("init", mine, "--extends", learned[0])
    score, knight = seen()
    for name in ("one", "other"):
        run("case", "copy", "our-king_e1", name, "--base", mine)
    assert seen() == pytest.approx([score, knight], abs=1.5) and knight > 20
    run("case", "remove", "our-king_e1", "--base", mine)
    assert seen() == pytest.approx([score, knight], abs=1.5)
    bonus = next(case.function.bonus for case in load_base(mine).cases if case.name == "one")
    for name in ("one", "other"):
        run("case", "edit", name, "--base", mine, "--set", f"bonus={bonus + 30}")
    assert seen() == pytest.approx([score + 60, knight], abs=4)


def test_a_tree_mixes_subjects_where_that_gains_much(played, tmp_path):
    samples = datasets.read_samples([played])
    both = case_text("startpos", ["us.king@e1", "us.pawns@d2", "them.pawns@d7"], "bonus = 300")
    secret = Evaluator(load_base(write_base(tmp_path / "secret", both=both)))
    samples["score"] = white_scores(secret, samples).clip(-3000, 3000)
    run("learn", dataset(tmp_path / "data", samples), "--out", tmp_path / "mixed", *LEARN)
    assert any("+" in case.name for case in learned_cases(load_base(tmp_path / "mixed")))


def test_a_learned_base_is_listed_shown_and_explained(learned):
    cases = run_json("case", "list", "--base", learned[0])
    assert len({case["name"] for case in cases}) == 40
    shown = run_json("case", "show", "our-king_e1", "--base", learned[0])
    assert shown["when"] == ["us.king@e1"] and shown["title"] == "King in the centre"
    assert shown["games"] > 0 and shown["origin"] and 'replaces = "our-king_e1"' in shown["file"]
    found = run_json("explain", shown["positions"][0], "--base", learned[0], "--case", "our-king_e1", "--nodes", 1)
    assert found["case"]["retrieved"]
    assert sum(line["score"] for line in found["lines"][:-1]) == pytest.approx(found["score"], abs=1.01)
    trees = {tree["question"]: tree for tree in run_json("index", "--base", learned[0])["learned"]}
    kings = {child["cases"][0]: child["share"] for child in trees["Where is our king?"]["children"]}
    assert trees["Where is our king?"]["share"] == 1 and 0.05 < kings["our-king_e1"] < 0.4


@pytest.mark.parametrize("steps", [1, 2, 3])
def test_stopped_learning_resumes_to_the_same_base(planted, learned, tmp_path, monkeypatch, steps):
    real, allowed = Checkpoint.write, iter(range(steps - 1))

    def write_then_stop(checkpoint, arrays):
        real(checkpoint, arrays)
        if next(allowed, None) is None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "_WORK_A_CHECKPOINT", 0)
        patch.setattr(Checkpoint, "write", write_then_stop)
        refusal("learn", planted, "--out", tmp_path, *LEARN)
    monkeypatch.delattr(growing.Grower, "grow")
    assert "other data or settings" in refusal("learn", planted, "--out", tmp_path, *LEARN, "--seed", 2)
    assert "Resuming" in run("learn", planted, "--out", tmp_path, *LEARN).stderr
    assert (tmp_path / "learned.npz").read_bytes() == (learned[0] / "learned.npz").read_bytes()


def test_unfit_data_gets_a_clear_message(planted, tmp_path):
    samples = datasets.read_samples([planted])

    def cause(name, some, cases=4):
        return refusal("learn", dataset(tmp_path / name, some), "--out", tmp_path / "out", "--cases", cases)

    assert "too few for 50,000 cases" in cause("few", samples, 50_000)
    assert "holds no positions" in cause("empty", samples[:0])
    assert "agree on no case" in cause("alike", samples[:1].repeat(3000), 50)
    assert "not a shard" in cause("other", np.zeros(5000))
    assert not (tmp_path / "out" / "base.toml").exists()


def test_a_limit_on_positions_takes_them_from_all_through_the_data(played, tmp_path):
    samples = datasets.read_samples([played])[:100].copy()
    datasets.open_dataset(tmp_path, {})
    for number in range(10):
        samples["game"] = number
        datasets.write_shard(tmp_path, number, samples)
    games, counts = np.unique(datasets.read_samples([tmp_path], 250)["game"], return_counts=True)
    assert (games.tolist(), counts.tolist()) == ([0, 4, 8], [100, 100, 50])


def test_a_damaged_or_foreign_learned_file_is_refused(learned, tmp_path):
    path = shutil.copytree(learned[0], tmp_path / "b") / "learned.npz"
    whole, files = path.read_bytes(), read_zip(path)
    about = json.loads(files["about.json"])

    def cause(name, content):
        path.write_bytes(zip_bytes(files | {name: content}) if name else content)
        return refusal("explain", "startpos", "--base", path.parent)

    def told(**changes):
        return cause("about.json", json.dumps(about | changes).encode())

    def with_last(name, field, value, place=-1):
        array = parse_array(files[name]).copy()
        array[field][place] = value
        return cause(name, array_bytes(array))

    assert "truncated or damaged" in cause("", whole[:-200])
    assert "format 6" in told(format=6)
    assert "other questions" in told(questions=["magic", *about["questions"][1:]])
    assert "other components" in told(terms=["magic.wand", *about["terms"][1:]])
    assert "other components" in told(targets=["magic.wand", *about["targets"][1:]])
    assert "nodes.npy has the wrong form" in cause("nodes.npy", files["root.npy"])
    for change in (
        ("nodes.npy", "parent", 9999),
        ("nodes.npy", "answer", -(2**63), TREES),
        ("nodes.npy", "question", 999),
        ("settings.npy", "amounts", 30_000),
    ):
        assert "cases are damaged" in with_last(*change)
    assert "cases are damaged" in with_last("facts.npy", "source", 9999)
    assert "not what its header says" in cause("settings.npy", files["settings.npy"][:-2])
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
    assert "never reached in this data" in run("prune", data, "--base", base, "--dry-run").stdout
    assert "rare" not in run("prune", "--base", base, "--dry-run").stdout and load_base(base).case_count == 4
    run("prune", data, "--base", base, "--case", "idle", "--case", "wrong", "--case", "rare")
    assert load_base(base).case_count == 1
    run("case", "undo", "--base", base)
    assert load_base(base).case_count == 4


def test_pruning_keeps_names_and_a_copy_never_counts_twice(played, learned, handcrafted, tmp_path):
    samples, base = datasets.read_samples([played], 20_000), shutil.copytree(learned[0], tmp_path / "base")
    samples["score"] = white_scores(handcrafted, samples).clip(-3000, 3000)
    everything = {case["name"] for case in run_json("case", "list", "--base", base)}
    run("init", tmp_path / "mine", "--extends", base)
    for name in everything:
        run("case", "copy", name, "--base", tmp_path / "mine")
    removed = {each["case"] for each in run_json("prune", dataset(tmp_path / "data", samples), "--base", base)["cases"]}
    assert removed and {case["name"] for case in run_json("case", "list", "--base", base)} == everything - removed
    scores = [white_scores(Evaluator(load_base(each)), samples[::40]) for each in (learned[0], tmp_path / "mine", base)]
    assert abs(scores[0] - scores[1]).max() <= 1 < abs(scores[0] - scores[2]).max()


def test_with_plenty_of_data_small_settings_are_dropped(planted, learned, tmp_path, monkeypatch):
    monkeypatch.setattr(learner, "_PLENTY", 1)
    run("learn", planted, "--out", tmp_path, *LEARN)
    few, many = (len(load_base(folder).learned.settings) for folder in (tmp_path, learned[0]))
    assert (
        few < many / 2
        and "placement.knight_f3" in run_json("case", "show", "our-king_e1", "--base", tmp_path)["weights"]
    )


def test_refining_keeps_every_case(learned, planted, tmp_path):
    flags = ("--refine", *FEW_GAMES, "--base", learned[0])
    assert "cannot be fewer" in refusal("learn", planted, "--out", tmp_path / "a", *flags, "--cases", 39)
    assert "no patterns to refine" in refusal("learn", planted, "--out", tmp_path / "a", *flags[:-1], STORED / "men")
    assert (
        run_json("learn", planted, "--out", tmp_path / "a", *flags, "--cases", 60, "--positions", 9000)["cases"] == 60
    )
    before, after = ({c["name"] for c in run_json("case", "list", "--base", b)} for b in (learned[0], tmp_path / "a"))
    assert before < after


def test_a_base_is_compared_with_the_one_it_started_from_and_keeps_its_steering(learned, planted, tmp_path):
    base = write_base(tmp_path / "steered", learned[0])
    controls = 'first = ["us.queens >= 1"]\nignore = ["king"]\nweights = { us.pawns = 2.5 }\ndepth = 2'
    (base / "base.toml").open("a").write(f"[induction]\n{controls}")
    done = run("learn", planted, "--out", tmp_path / "new", "--base", base, "--cases", 2, *FEW_GAMES)
    assert f"against {learned[1]['held_out_loss']:.6f} for steered" in done.stdout
    assert "no better than steered" in done.stderr
    assert load_base(tmp_path / "new").induction == load_base(base).induction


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
    assert "no better than handcrafted, since" in said


def test_progress_never_passes_its_total(planted, tmp_path, monkeypatch):
    stages = []

    def stage(_meter, title, total, done=0):
        stages.append((title, total, amounts := [done]))
        return amounts.append

    monkeypatch.setattr(Meter, "stage", stage)
    run("learn", planted, "--out", tmp_path, *LEARN)
    assert len(stages) == 4 and all(0.8 * total < sum(amounts) <= total for _, total, amounts in stages)
