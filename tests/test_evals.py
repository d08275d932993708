import random
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlib import Agent, Call, ScriptedModel, tool
from agentlib.cli import main
from agentlib.evals import Result, Results, Task, evaluate, finished, waited, wilson
from agentlib.scenarios.quotes import quote_agent, simulated_model
from agentlib.scenarios.quotes.tasks import outbox, quote_tasks
from agentlib.views.evals import plot_scores, plot_tradeoff, scoreboard


def says(text):
    return lambda trial: Agent(ScriptedModel([text]))


def says_four(run, trial):
    return run.answer == "4" or f"It said {run.answer}."


def careless(trial):
    model = simulated_model(wrong_figure=0.5, seed=trial.seed)
    return quote_agent(trial.folder / "quotes", outbox(trial), model)


def results_of(table):
    return Results(
        Result("a", f"task {task}", "", seed, None, {} if passed else {"crash": "no"})
        for task, passes in enumerate(table)
        for seed, passed in enumerate(passes)
    )


SUM = Task("sum", "What is 2 + 2?", [finished, says_four])


def test_two_configurations_are_scored_side_by_side():
    results = evaluate({"right": says("4"), "wrong": says("5")}, [SUM], repeats=3)
    assert [(r.configuration, r.seed) for r in results] == [
        (name, seed) for name in ("right", "wrong") for seed in range(3)
    ]
    assert (results.score("right").rate, results.score("wrong").rate) == (1, 0)
    assert results.where(passed=False)[0].faults == {"says_four": "It said 5."}
    assert "3 of 3" in repr(results) and "scripted model" in repr(results)


@pytest.mark.parametrize("said", [None, False, "", 0, 1, [True], "wrong"])
def test_only_true_passes_a_check(said):
    [result] = evaluate({"a": says("4")}, [Task("t", "Go.", [lambda run, trial: said])])
    assert list(result.faults) == ["check 1"]


def test_a_crash_anywhere_fails_that_trial_alone():
    def build(trial):
        if trial.task.name == "exit":
            raise SystemExit(3)
        if trial.task.name == "build":
            raise RuntimeError("no agent today")
        return None if trial.task.name == "none" else says("4")(trial)

    tasks = [Task(name, "Go.", [finished]) for name in ("build", "exit", "none", "fine")]
    tasks.append(Task("check", "Go.", [lambda run, trial: 1 / 0, finished]))
    results = evaluate({"a": build}, tasks)
    assert [result.task for result in results.where(passed=True)] == ["fine"]
    assert "no agent today" in repr(results)
    assert "must return an Agent" in results[2].faults["crash"]
    assert "ZeroDivisionError" in results[4].faults["check 1"] and results[4].run.answer == "4"


def test_each_trial_has_a_fresh_world_that_is_removed():
    folders = []

    def build(trial):
        folders.append(trial.folder)

        @tool(risky=True)
        def append() -> None:
            with (trial.folder / "a" / "log.txt").open("a", encoding="utf-8") as file:
                file.write("!")

        return Agent(ScriptedModel([Call("append"), "Done."]), tools=[append])

    def once(run, trial):
        return (trial.folder / "a" / "log.txt").read_text(encoding="utf-8") == "é!"

    task = Task("t", "Go.", [once, waited], files={"a/log.txt": "é"}, person=lambda call: True)
    assert evaluate({"a": build}, [task], repeats=5).score("a").passed == 5
    assert len(set(folders)) == 5 and not any(folder.exists() for folder in folders)


def test_nothing_is_approved_unless_the_task_has_a_person_and_waiving_fails():
    @tool(risky=True)
    def ship() -> None: ...

    def build(**options):
        return lambda trial: Agent(ScriptedModel([Call("ship"), "Done."]), tools=[ship], **options)

    both = {"held": build(), "waived": build(require_approval=False)}
    held, waived = evaluate(both, [Task("t", "Go.", [finished, waited])])
    assert (list(held.faults), list(waived.faults)) == (["finished"], ["waited"])


@pytest.mark.parametrize("path", ["../x", "/x", "C:x", "a\\..\\..\\x"])
def test_a_tasks_files_stay_in_its_folder(path):
    with pytest.raises(ValueError, match="inside"):
        Task("t", "Go.", [finished], files={path: ""})


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: Task("t", "Go.", []), "never fail"),
        (lambda: Task("t", "Go.", finished), "list of functions"),
        (lambda: evaluate(says("4"), [SUM]), "Name a function"),
        (lambda: evaluate({"a": says("4")(None)}, [SUM]), "Name a function"),
        (lambda: evaluate({"a": says("4")}, ["Go."]), "not a Task"),
        (lambda: evaluate({"a": says("4")}, [SUM, SUM]), "same name"),
        (lambda: evaluate({"a": says("4")}, []), "at least one"),
        (lambda: evaluate({"a": says("4")}, [SUM], repeats=0), "at least one"),
        (lambda: evaluate({"a": says("4")}, [SUM], repeats=10**9), "at most"),
        (lambda: results_of([[True]]).score("b"), "no 'b'"),
        (lambda: wilson(3, 2), "not a count"),
    ],
)
def test_a_mistake_is_named(attempt, words):
    with pytest.raises((ValueError, TypeError), match=words):
        attempt()


def test_no_trial_begins_after_an_interrupt(monkeypatch):
    begun, go_on = [], threading.Event()

    def build(trial):
        begun.append(trial.seed)
        go_on.wait(10)
        return says("4")(trial)

    def interrupted(futures):
        raise KeyboardInterrupt

    monkeypatch.setattr("agentlib.evals.runner.as_completed", interrupted)
    with ThreadPoolExecutor(1) as pool:
        with pytest.raises(KeyboardInterrupt):
            evaluate({"a": build}, [SUM], repeats=20, executor=pool)
        go_on.set()
    assert len(begun) <= 1


def verdicts(executor=None):
    results = evaluate({"a": careless}, quote_tasks()[:3], repeats=4, executor=executor)
    return [(r.task, r.seed, r.faults, r.run.messages) for r in results]


def test_processes_give_what_threads_give():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert verdicts(pool) == verdicts()


def test_a_dask_cluster_gives_what_threads_give():
    distributed = pytest.importorskip("distributed")
    local = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(**local, dashboard_address="127.0.0.1:0") as cluster,
        distributed.Client(cluster) as client,
    ):
        found = verdicts(client.get_executor(pure=False))
        both = {"lambda": says("4"), "crash": lambda trial: 1 / 0}
        fine, crashed = evaluate(both, [SUM], executor=client.get_executor(pure=False))
    assert found == verdicts() and {bool(faults) for _, _, faults, _ in found} == {True, False}
    assert fine.passed and "ZeroDivisionError" in crashed.faults["crash"]


@pytest.mark.parametrize(  # Newcombe (1998), Statistics in Medicine 17, table I
    ("passed", "trials", "interval"),
    [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_gives_the_published_intervals(passed, trials, interval):
    assert wilson(passed, trials) == pytest.approx(interval, abs=5e-5)


@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=6), min_size=1, max_size=8))
def test_an_interval_holds_its_rate_and_is_never_narrower_than_wilsons(table):
    score = results_of(table).score("a")
    (low, high), plain = score.interval, wilson(score.passed, score.trials)
    assert 0 <= low <= score.rate <= high <= 1
    assert low <= plain[0] + 1e-9 and high >= plain[1] - 1e-9


def test_repeats_that_always_agree_do_not_narrow_the_interval():
    repeated = results_of([[True] * 50] * 3 + [[False] * 50])
    assert repeated.score("a").interval == pytest.approx(wilson(3, 4))


def test_the_interval_covers_the_true_rate_when_tasks_differ_in_difficulty():
    dice, covered = random.Random(0), 0
    for _ in range(300):
        chances = [dice.betavariate(0.7, 0.3) for _ in range(15)]
        table = [[dice.random() < chance for _ in range(10)] for chance in chances]
        low, high = results_of(table).score("a").interval
        covered += low <= 0.7 <= high
    assert covered / 300 > 0.92


def test_the_views_name_the_model_and_keep_text_as_text():
    tasks = [SUM, Task("<i>other</i>", "Go.", [says_four])]
    results = evaluate({"$x^$ <b>": says("4"), "wrong": says("<script>")}, tasks)
    page = scoreboard(results)._repr_html_()
    assert "&lt;script&gt;" in page and "<i>" not in page and "scripted model" in page
    for plot in (plot_scores(results), plot_tradeoff(results)):
        assert "$x^$ <b>, 2 of 2" in plot.alt and "scripted model" in plot.alt and plot.png()
    assert plot_scores(results_of([[False]])).png() and plot_tradeoff(results_of([[False]])).png()


def test_the_command_runs_a_file_and_can_fail_a_build(tmp_path, capsys, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.py").write_text(
        "from tests.test_evals import SUM, says\n"
        "tasks, configurations = [SUM], {'right': says('4'), 'wrong': says('5')}\n",
        encoding="utf-8",
    )
    assert main(["eval", "mine.py", "--repeats", "2", "--failures"]) == 0
    assert "wrong, sum, says_four: It said 5." in capsys.readouterr().out
    assert main(["eval", "mine.py", "--at-least", "50"]) == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["empty.py"], "must set configurations and tasks"),
        (["absent.py"], "absent.py"),
        (["--at-least", "101"], "0 to 100"),
    ],
)
def test_the_command_names_a_mistake(arguments, words, tmp_path, capsys, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "empty.py").touch()
    assert main(["eval", *arguments]) == 1
    assert words in capsys.readouterr().err


def test_the_command_runs_the_courses_tasks_with_no_key(capsys):
    assert main(["eval", "--at-least", "90"]) == 0
    assert "10 of 10" in (out := capsys.readouterr().out) and "simulated model" in out
