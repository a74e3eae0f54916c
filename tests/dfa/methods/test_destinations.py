from evogram import dfa


def switches(inputs):
    """Three switches. Each shows its own position only, when it is asked."""
    on, outputs = set(), []
    for given in inputs:
        on ^= {given} if given.islower() else set()
        outputs.append(str(given.lower() in on) if given.isupper() else "ok")
    return inputs, outputs


def test_inputs_that_commute_elsewhere_decide_a_transition_that_no_trace_can():
    ways = ["", "a", "b", "c", "ab", "ac", "bc", "abc"]
    shown = [
        way + step + ("" if way + step == "bca" else tail)
        for way in ways
        for step in "abcABC"
        for tail in ("ABC", "CBA", "BAC")
    ]
    traces = dfa.traces_of([switches(inputs) for inputs in shown])
    machine = dfa.learn(traces, track=False, workers=1, generations=4).automaton
    assert machine.outputs("bcaABC") == switches("bcaABC")[1]
