import pytest
from hypothesis import HealthCheck, settings
from precedent.casebase.formats import archives
from precedent.casebase.loading import load_base
from precedent.cbr.evaluator import Evaluator
from precedent.tools.cli import learn
from precedent.tools.system.warming import warm_up
from support import FROZEN, SHARED, run, write_base

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=600)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _compiled():
    warm_up()


@pytest.fixture(scope="session", autouse=True)
def _few_games_for_learning(tmp_path_factory):
    """Looking through the whole shipped archive would take each `learn` longer than its learning."""
    folder = tmp_path_factory.mktemp("illustrations")
    archives.write_part(folder, 1, archives.read_part(archives.part_paths(archives.SHIPPED_ARCHIVE)[-1])[:1000])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(learn, "SHIPPED_ARCHIVE", folder)
        yield


@pytest.fixture(scope="session")
def data():
    if not SHARED.is_dir():
        pytest.skip("the public chess data is not in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def handcrafted():
    return Evaluator(load_base("handcrafted"))


@pytest.fixture(scope="session")
def frozen():
    return Evaluator(load_base(FROZEN))


@pytest.fixture(scope="session")
def starter():
    return Evaluator(load_base("starter"))


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    run("label", "--self-play", 220, "--play-depth", 1, "--out", folder, "--jobs", 2)
    return folder


@pytest.fixture
def mine(tmp_path):
    return write_base(tmp_path / "mine", FROZEN)
