"""Finding what the base gets wrong, fitting the draft's numbers, and judging whether the draft helps."""

from collections.abc import Callable
from dataclasses import replace

from ...cbr.errors import InputError
from ...cbr.explain.learned_cases import find_case
from ...cbr.explain.words.material import colour_name
from ..authoring.improving.causes import own_cases
from ..authoring.improving.diagnosis import Finding, diagnose
from ..authoring.improving.fitting import CaseFit, fit_case, with_settings
from ..authoring.improving.setup import Setup
from ..authoring.improving.trials import try_case
from ..reports import improvements
from ..reports.pages import Report, body_html
from . import jobs
from .drafts import Drafting, free_name
from .notices import sentence
from .requests import Answer, Request, fragment, joined
from .running import Job
from .teaching import begun, editor_of, given_draft, redrafted, start_trial


def _reporting_to(job: Job, setup: Setup) -> Setup:
    def stage(title: str, total: int | None) -> Callable[[int], None]:
        job.advance()
        job.doing, job.done, job.total = f"{title}.", 0, total or 0
        return job.advance

    return replace(setup, stage=stage)


def _told(finding: Finding, setup: Setup) -> tuple[object, ...]:
    examples = [
        (each.board.fen(), f"We are {colour_name(each.us)}: {improvements.example_words(each, setup)}.")
        for each in finding.examples
    ]
    settings = improvements.settings_words(finding.draft.settings)
    return finding, improvements.headline(finding), improvements.extent_words(finding), settings, examples


def find_faults(request: Request) -> Answer:
    base, layer, setup = request.shared.base, request.shared.layer, request.shared.setup

    def work(job: Job) -> None:
        found = diagnose(base, own_cases(layer, base), None, _reporting_to(job, setup))
        lines = list(map(sentence, improvements.diagnosis_lines(found, setup, False)))
        job.outcome = {finding.name: finding for finding in found.findings}
        told = [_told(finding, setup) for finding in found.findings]
        job.found = {"html": {"diagnosis-result": fragment("findings", lines, told)}}

    return jobs.start(request, "diagnosis", Job(), work)


def take_finding(request: Request) -> Answer:
    job, editor = jobs.current(request, "diagnosis"), editor_of(request)
    if not (finding := job and job.outcome and job.outcome.get(request.text("finding"))):
        raise InputError("that finding is no longer there; look for faults again")
    return joined(begun(request, free_name(editor, finding.name), editor.text_for(finding.draft)), {"reveal": "draft"})


def fit_draft(request: Request) -> Answer:
    def work(job: Job, drafting: Drafting, text: str) -> str:
        base, setup = drafting.base_with(text), _reporting_to(job, request.shared.setup)
        job.outcome = fit = fit_case(drafting.layer, base, drafting.name, text, setup)
        lines = list(map(sentence, improvements.fit_lines(drafting.name, fit, setup)))
        report = body_html(Report("", lines, {}, [improvements.fit_table(fit)]))
        return fragment("fit", report, bool(fit.settings), fit.offers)

    return start_trial(request, work)


def take_fit(request: Request) -> Answer:
    """Write the best values into the draft, or those and one of the settings that were offered."""
    drafting, job = given_draft(request), jobs.current(request, "trial")
    if not (job and job.about == drafting.text and isinstance(fit := job.outcome, CaseFit)):
        raise InputError("the draft has changed since it was fitted; fit it again")
    offered = (offer.setting.partition("=") for offer in fit.offers if offer.setting == request.text("offer"))
    settings = fit.settings | {key: value for key, _, value in offered}
    return redrafted(request, drafting, with_settings(drafting.text, settings))


def judge_draft(request: Request) -> Answer:
    def work(job: Job, drafting: Drafting, text: str) -> str:
        base = drafting.base_with(text)
        trial = try_case(base, find_case(base, drafting.name), _reporting_to(job, request.shared.setup))
        return fragment("words", improvements.trial_lines(drafting.name, trial))

    return start_trial(request, work)


ACTIONS = (find_faults, take_finding, fit_draft, take_fit, judge_draft)
