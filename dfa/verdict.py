"""Says whether a learned automaton generalises, or only memorises its sample."""

from evogram.verdict import Verdict

GOOD_ACCURACY, POOR_ACCURACY = 0.95, 0.65
SMALL_SHARE, LARGE_SHARE = 0.55, 0.9


def by_accuracy(accuracy: float, reason: str) -> Verdict:
    if accuracy >= GOOD_ACCURACY:
        return Verdict("generalises", reason)
    return Verdict("memorises" if accuracy < POOR_ACCURACY else "uncertain", reason)


def by_test(accuracy: float) -> Verdict:
    return by_accuracy(accuracy, f"it scores {accuracy:.1%} on the test set, both labels alike")


def by_trial(accuracy: float) -> Verdict:
    reason = f"a quick search on part of the sample scored {accuracy:.1%} on the rest"
    return by_accuracy(accuracy, f"{reason}, both labels alike")


def by_test_traces(accuracy: float) -> Verdict:
    return by_accuracy(accuracy, f"it gives every output of {accuracy:.1%} of the test traces")


def by_held_out_traces(accuracy: float | None) -> Verdict:
    if accuracy is None:
        return Verdict(
            "uncertain", "there were too few traces, or too little time, to hold any out"
        )
    reason = f"a quick search on part of the traces gave every output of {accuracy:.1%} of the rest"
    return by_accuracy(accuracy, reason)


def by_coverage(covered: float) -> Verdict:
    """For valid strings alone: a string that is the only use of a transition was not foreseen."""
    reason = f"{covered:.1%} of the distinct strings use only transitions that others use too"
    return by_accuracy(
        covered, f"{reason}; without invalid strings, nothing shows if it is too wide"
    )


def by_labels(bits: float, label_bits: float, trial: float | None) -> Verdict:
    judged = by_size(bits, label_bits)
    return judged if trial is None or judged.word == "generalises" else by_trial(trial)


def by_size(bits: float, label_bits: float) -> Verdict:
    """No automaton can be much shorter than the labels that it gives, except by real regularity."""
    reason = f"it takes {bits:,.0f} bits to state, and the labels by themselves {label_bits:,.0f}"
    if bits <= SMALL_SHARE * label_bits:
        return Verdict("generalises", reason)
    return Verdict("memorises" if bits >= LARGE_SHARE * label_bits else "uncertain", reason)
