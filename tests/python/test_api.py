import json
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import remat
from remat import Operator

COMMAND = Path(__file__).parents[2] / "build" / "bin" / "remat"
WORKED = """F 350 rule=overlap
0 A 0 100 100 10
1 B 0 100 100 5
2 C 0 100 100 5
3 D 3 0 1 2 50 100 2
4 E 1 3 100 100 2
5 F 3 0 4 2 50 100 2
"""


def command(*args, text=None):
    return subprocess.run([COMMAND, *args], input=text, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def worked():
    return remat.parse(WORKED, "worked")


def test_importing_needs_no_torch():
    script = "import sys, remat; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_solve_gives_the_commands_plan():
    text = command("generate", "attention", "--size", "2")
    expected = json.loads(command("solve", "-", "--budget", "70%", "--effort", "quick", "--json", text=text))
    plan = remat.solve(remat.parse(text), budget="70%", effort="quick")
    for field in ("status", "time", "peak", "lower_bound", "budget"):
        assert getattr(plan, field) == expected[field]
    assert [step._asdict() for step in plan.steps] == expected["steps"]


def test_settings_override_the_file(worked):
    assert remat.solve(worked).time == 31
    assert remat.solve(worked, 1000).time == 26
    assert remat.solve(worked, 1000, lanes=3).time == 16
    assert remat.solve(worked, 1000, output="D").time == 22
    assert remat.solve(worked, once="C").time == 36
    assert not remat.solve(worked, recompute=False)
    assert remat.solve(worked, start=list("ABCDEAF"), gap=0.5).time == 31
    with pytest.raises(TypeError, match="budgte"):
        remat.solve(worked, budgte=5)
    with pytest.raises(remat.InputError, match="additive or overlap"):
        remat.solve(worked, rule="strict")


def test_without_a_plan(worked):
    plan = remat.solve(worked, 300)
    assert (bool(plan), plan.status, plan.least_budget, plan.bottleneck in "DF") == (False, "infeasible", 350, True)
    with pytest.raises(remat.NoPlanError) as raised:
        plan.link()
    assert raised.value.least_budget == 350


def test_check(worked, tmp_path):
    assert remat.check(worked, list("ABCDECF")).time == 31
    plan = remat.solve(worked, 1000, lanes=2)
    plan.save(tmp_path / "plan.json")
    for given in (plan, tmp_path / "plan.json", plan.text()):
        assert remat.check(worked, given, 1000).steps == plan.steps
    with pytest.raises(remat.InvalidPlanError, match="budget") as raised:
        remat.check(worked, [0, 1, 2, 3, 4, 5])
    assert raised.value.diagnostics[0].line == 5


def test_a_version_1_plan_keeps_its_peak_and_its_buffers():
    plans = Path(__file__).parents[1] / "fixtures" / "plans"
    with pytest.warns(remat.InputWarning, match="version 1"):
        plan = remat.check(remat.read(plans / "marks.txt"), plans / "v1-marks.json")
    assert plan.peak == 270
    assert "3. relu: in place" in remat.allocate(plan).report


def test_min_memory_and_sweep(worked):
    assert remat.min_memory(worked).peak == 350
    plans = remat.sweep(worked, [1000, "350", 300])
    assert [(plan.budget, plan.time if plan else None) for plan in plans] == [(300, None), (350, 31), (1000, 26)]
    assert remat.sweep(worked)[-1].time == 26


def test_the_knee_is_offered_beside_the_least_budget():
    graph = remat.parse("Return 5000\n0 A 0 0 1 1000\n1 B 1 0 0 1 1\n2 C 1 1 10000 1 1\n3 Return 2 0 2 0 1 1\n")
    least = remat.min_memory(graph)
    assert (least.peak, least.time, least.knee) == (10_002, 2003, remat.Knee(budget=10_003, time=1003))
    failed = remat.solve(graph)
    assert (failed.least_budget, failed.knee) == (10_002, least.knee)
    assert remat.solve(graph, 10_003).knee is None


def test_allocate(worked, tmp_path):
    buffers = [remat.Buffer("a", 0, 2, 8), remat.Buffer("b", 1, 3, 4), remat.Buffer("c", 2, 4, 8)]
    layout = remat.allocate(buffers)
    a, b, c = layout.buffers
    assert (layout.arena, a.offset == c.offset != b.offset) == (12, True)
    assert remat.allocate(buffers, capacity=11).status == "infeasible"
    (tmp_path / "table.csv").write_text("id,lower,upper,size\na,0,2,8\nb,1,3,4\nc,2,4,8\n")
    assert remat.allocate(tmp_path / "table.csv") == layout
    assert remat.allocate(remat.solve(worked)).lower_bound == 350
    with pytest.raises(remat.InputError):
        remat.allocate([remat.Buffer("a", 2, 1, 8)])


def test_partition(worked):
    found = remat.partition(worked, 2)
    assert found.bottleneck == max(stage.cost for stage in found.stages) == 15
    assert sorted(op for stage in found.stages for op in stage.ops) == list(range(6))
    with pytest.raises(remat.NoPlanError, match="partition"):
        remat.partition(worked, 2, stage_budget=10)


def test_a_bandwidth_may_be_a_rate():
    graph = remat.Graph([Operator(0, "a", (), (50,), 9), Operator(1, "b", (0,), (1,), 9)], time_unit="ns")
    assert [remat.partition(graph, 2, bandwidth=rate).bottleneck for rate in ("25 GB/s", 25)] == [11, 11]
    with pytest.warns(remat.InputWarning, match="B/s"):
        remat.partition(graph, 2, bandwidth=25e9)
    with pytest.raises(remat.InputError, match="bandwidth 'fast'"):
        remat.partition(graph, 2, bandwidth="fast")


def test_a_built_graph_survives_files_and_pickling(tmp_path):
    operators = (
        Operator(0, "conv", (), (100,), 9, scope="encoder.0", shapes=("f32[25]",)),
        Operator(1, "norm", (0,), (100, 4), 3),
        Operator(2, "flat", ((1, 0),), (100,), 0, identity=(1, 0)),
        Operator(3, "relu", (2,), (100,), 1, inplace=2, once=True),
    )
    graph = remat.Graph(operators, outputs=[(1, 1), 3], resident=400, budget="1KiB", time_unit="ns")
    graph.save(tmp_path / "graph.json.gz")
    for copy in (remat.read(tmp_path / "graph.json.gz"), pickle.loads(pickle.dumps(graph))):
        assert (copy.operators, copy.outputs, copy.resident, copy.budget) == (operators, ((1, 1), 3), 400, 1024)
    assert remat.solve(graph).peak == 604


def test_errors_and_warnings_carry_their_places(tmp_path):
    (tmp_path / "bad.txt").write_text("B 10\n0 A 0 0 1 1\n1 B 1 7 0 1 1\n")
    with pytest.raises(remat.InputError, match=r"bad\.txt:3:") as raised:
        remat.read(tmp_path / "bad.txt")
    assert [found.line for found in raised.value.diagnostics] == [3]
    with pytest.raises(remat.InputError, match="7"):
        remat.Graph([Operator(0, "a", [7])])
    with pytest.warns(remat.InputWarning, match="unlimited") as warned:
        remat.solve(remat.Graph([Operator(0, "a")]))
    assert warned[0].filename == __file__


@pytest.mark.filterwarnings("ignore::remat.InputWarning")
def test_missing_sizes_are_never_made_up():
    partial = "digraph { a [output_mem=100]; a -> b }"
    with pytest.raises(remat.InputError, match="'b' has no size"):
        remat.parse(partial)
    assert remat.solve(remat.parse(partial, default_size="1KiB", default_time=0.5)).peak == 1124
    bare = remat.parse("app lib\napp main", reverse_edges=True)
    assert (bare.input_format, bare.memory_unit, bare.operators[-1].name) == ("edge-list", "slots", "app")
    assert "3 slots" in str(remat.solve(pickle.loads(pickle.dumps(bare))))
    with pytest.raises(remat.InputError, match="counts slots"):
        remat.solve(bare, "4MiB")
    with pytest.raises(remat.InputError):
        remat.parse(partial, input_format="json", default_size=1)


def test_ctrl_c_ends_a_search_that_shows_its_progress(monkeypatch, request):
    # A job in a shell's background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    graph = remat.parse(command("generate", "unet", "--size", "200"))
    shown = []

    class Terminal:
        def write(self, text):
            # This runs only if the search has let go of the GIL.
            if text.strip() and not shown:
                shown.append(text)
                signal.raise_signal(signal.SIGINT)

        def flush(self):
            pass

        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr("remat.progress._QUIET_SECONDS", 0)
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        remat.solve(graph, "20%", effort="thorough", threads=1)
    assert "Planning" in shown[0]
    assert threading.active_count() == threads
