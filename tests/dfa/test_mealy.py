import itertools
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

import evogram
from evogram import dfa
from evogram.dfa.exports import mealy_dot
from evogram.errors import InputError

DOOR = """digraph door {
  // "not" -> "an edge"
  open [label="a -> b"]; shut -> locked [color=red, label="turn / click"]
  shut -> open [label="push/creak"]; shut -> shut [label="pull/nothing"];
  open -> shut [label="pull/bang"]; open -> open [label="push/nothing"];
  open -> open [label="turn/nothing"]; locked -> "locked" [label="push/nothing"];
  locked -> locked [label="pull/nothing"]; locked -> shut [label="turn/click"];
  __start0 -> shut;
}"""
TARGET, INPUTS = mealy_dot.read(DOOR, "door"), ("pull", "push", "turn")


def walks(count, seed=0):
    rng = random.Random(seed)
    inputs = [rng.choices(INPUTS, k=rng.randint(2, 8)) for _ in range(count)]
    return [(given, TARGET.outputs(given)) for given in inputs]


def garbled(traces, every):
    return [
        (given, [*outputs[:-1], "hum"] if at % every == 0 else outputs)
        for at, (given, outputs) in enumerate(traces)
    ]


def learn(traces, **given):
    return dfa.learn(dfa.traces_of(traces), track=False, workers=1, **{"generations": 3, **given})


@pytest.mark.parametrize(
    "given", [{}, {"method": "edsm"}, {"method": "sage", "population": 8}], ids=str
)
def test_random_walks_give_back_the_machine(given):
    result = learn(walks(150), **given)
    assert (len(result.automaton), result.automaton.difference(TARGET)) == (3, None)
    assert result.verdict.word == "generalises"
    assert result.automaton.outputs(["push", "kick", "push"]) == ["creak", None, None]


@pytest.mark.parametrize("given", [{}, {"method": "tb"}, {"method": "edsm"}, {"seconds": 1e-6}])
def test_arbitrary_outputs_are_all_kept_and_not_said_to_generalise(given):
    def output(inputs):
        return random.Random(" ".join(inputs)).choice("xyz")

    traces = [(i, [output(i[: n + 1]) for n in range(len(i))]) for i, _ in walks(60)]
    result = learn(traces, **given)
    assert all(result.automaton.outputs(inputs) == outputs for inputs, outputs in traces)
    assert result.verdict.word == ("uncertain" if "seconds" in given else "memorises")


def test_the_order_of_the_lines_changes_nothing():
    traces = garbled(walks(40), 20)
    files = {learn(t, noise=0.1).automaton.to_json() for t in (traces, traces[::-1])}
    assert len(files) == 1


def test_a_test_set_decides_the_verdict():
    sample = replace(dfa.traces_of(walks(150)), test=dfa.traces_of(garbled(walks(20), 2)).examples)
    assert "memorises: it gives every output of 50.0%" in str(
        dfa.learn(sample, track=False).verdict
    )


def test_contradictions_are_named_by_line_or_outvoted():
    traces = [("ab", "xy")] * 5 + [("b", "x"), ("aba", "xzx")]
    with pytest.raises(InputError, match=r"line 1: at step 2, 'b' gives 'y' here but 'z' in .* 7"):
        learn(traces)
    with pytest.raises(InputError, match=r"1 lines contradict others, .* noise of 0\.1"):
        learn(traces, noise=0.1)
    assert [example.line for example in learn(traces, noise=0.15).set_aside] == [7]


def test_noise_finds_the_machine_behind_wrong_outputs_and_never_sets_more_aside():
    traces = garbled(walks(200), 20)
    result = learn(traces, noise=0.08)
    assert result.automaton.difference(TARGET) is None
    assert [example.line for example in result.set_aside] == list(range(1, 200, 20))
    result = learn(traces, noise=0.035)
    wrong = [n for n, (i, o) in enumerate(traces, 1) if result.automaton.outputs(i) != o]
    assert 0 < len(wrong) <= 7 and wrong == [example.line for example in result.set_aside]


def test_words_with_slashes_stay_plain_if_asked_or_if_they_fit_no_machine():
    paths = dfa.sample_of([f"api/{name}", "api/logout"] for name in "abcd")
    steps = dfa.sample_of([["a/x", "b/y"]])
    assert type(dfa.learn(paths, track=False).automaton) is dfa.Automaton
    assert type(dfa.learn(steps, track=False).automaton) is dfa.MealyMachine
    assert type(dfa.learn(steps, evidence="frequencies", track=False).automaton) is dfa.Automaton
    with pytest.raises(InputError, match="line 2: 'b' is no input/output word"):
        dfa.learn(dfa.sample_of([["a/x"], ["b"]]), evidence="outputs", track=False)


FILES = {
    "t.jsonl": '{"inputs": ["a", 1], "outputs": ["x", "y"]}\n{"inputs": "b", "outputs": "z"}\n',
    "traces.csv": "id,Inputs,Outputs\n1,a 1,x y\n2,b,z\n",
    "steps.csv": "session,time,input,output\nk,2,1,y\nk,1,a,x\nm,1,b,z\n",
    "steps.jsonl": "".join(
        json.dumps({"trace": trace, "input": given, "output": output}) + "\n"
        for trace, given, output in ("kax", "mbz", "k1y")
    ),
    "words.txt": "a/x 1/y\nb/z\n",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_traces(command, name):
    Path(name).write_text(FILES[name])
    assert [example.text for example in dfa.read_sample(name).examples] == ["a/x 1/y", "b/z"]
    assert "(a Mealy machine)" in command("dfa", "learn", name, "--no-track", "--out", "o").out
    assert command("check", "o", name, "--strict").status == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"inputs": ["a", "b"], "outputs": ["x"]}', "2 inputs but 1 outputs"),
        ('{"inputs": ["a"]}', "'outputs' must be a list"),
        ('{"inputs": ["a"], "outputs": [["x"]]}', "'outputs' must be a list"),
        ('{"inputs": [""], "outputs": ["x"]}', "an input is empty"),
    ],
)
def test_a_bad_trace_gets_a_message(command, line, cause):
    Path("t.jsonl").write_text('{"inputs": [], "outputs": []}\n' + line)
    assert f"t.jsonl, line 2: {cause}" in command("dfa", "learn", "t.jsonl", "--no-track").err


def test_symbols_stay_text_in_json_and_dot(tmp_path):
    inputs = ["GET /a", '"', "\\N", "%20", "&amp;", " a\n", "{", "__start0 -> s"]
    outputs = ["", *inputs[:-1]]
    machine = learn([(inputs, outputs)], method="edsm").automaton
    for format in ("json", "dot"):
        (tmp_path / f"m.{format}").write_text(machine.export(format))
        assert evogram.load(tmp_path / f"m.{format}").outputs(inputs) == outputs
    edges = [line for line in machine.export("dot").splitlines() if "/" in line]
    assert len(edges) == len(inputs) and all(line.count('"') == 2 for line in edges)
    assert not any(risky in line for line in edges for risky in ("\\", "&", "__start0"))


def test_a_damaged_machine_is_refused():
    with pytest.raises(InputError, match="line 4: 'shut' has another edge for the input 'push'"):
        mealy_dot.read(DOOR.replace("pull/nothing", "push/nothing", 1), "door")
    with pytest.raises(InputError, match=r"line 3: .* not 'turn'"):
        mealy_dot.read(DOOR.replace(" / click", ""), "door")
    with pytest.raises(InputError, match="one input/output word for an input"):
        dfa.Automaton.from_json(TARGET.to_json().replace("pull/bang", "push/bang"))


def test_the_difference_is_a_shortest_one():
    for seed in range(20):
        machine = learn(walks(4, seed), method="edsm").automaton
        tried = (i for n in range(1, 6) for i in itertools.product(INPUTS, repeat=n))
        answers = ((i, machine.outputs(i)[-1], TARGET.outputs(i)[-1]) for i in tried)
        assert machine.difference(TARGET) == next((a for a in answers if a[1] != a[2]), None)


def test_evaluate_shows_where_a_machine_differs_from_a_reference(command):
    Path("door.dot").write_text(DOOR)
    mealy_dot.read(DOOR.replace("bang", "thud"), "door").save("m.json")
    out = command("evaluate", "m.json", "door.dot").out
    assert "wrongly rejected: 'push/creak pull/bang'" in out
    assert "wrongly accepted: 'push/creak pull/thud'" in out
    figures = json.loads(command("evaluate", "door.dot", "--reference", "door.dot", "--json").out)
    assert figures == {"agreement": 1, "equivalent": 1, "disagreements": []}
