import errno
import json
import os
import signal
import threading

import pytest

from evogram.corpus import Corpus, Example
from evogram.errors import EvogramError
from evogram.search import Progress, SearchSettings
from evogram.tracking import Run, Subject, configure
from evogram.tracking.record import MemoryRecorder

CORPUS = Corpus("tiny", "words", (Example("a b"),))
SUBJECT = Subject("cfg", CORPUS)


class Counting:
    """A search that counts to five."""

    def __init__(self, run, at_step):
        self.count = run.resumed["count"] if run.resumed else 0
        self.stop, self.at_step = run.stop, at_step

    def prepare(self):
        pass

    def __iter__(self):
        while self.count < 5 and not self.stop.is_set():
            self.count += 1
            self.at_step(self.count)
            yield Progress(self.count, {"count": self.count}, f"at \x1b[2J{self.count}")

    def checkpoint(self):
        return {"count": self.count}

    def outcome(self):
        return str(self.count)


def count(at_step=lambda step: None, **keywords):
    settings, options = configure(SearchSettings, {"track": False, **keywords})
    with Run(SUBJECT, settings, options) as run:
        search = Counting(run, at_step)
        run.save({"count.json": run.drive(search)})
        return run.finish("stopped" if run.stop.is_set() else "converged", search.count, {"x": 1})


def stopped_at_two(**keywords):
    stop = threading.Event()
    return count(lambda step: step == 2 and stop.set(), stop=stop, **keywords)


def test_a_record_holds_settings_steps_and_files():
    recorder = MemoryRecorder()
    count(recorder=recorder, seed=7)
    record = json.loads(json.dumps(recorder.record))
    assert record["opening"]["params"]["seed"] == "7"
    assert record["opening"]["tags"]["digest"] == CORPUS.digest
    assert [step["metrics"]["count"] for step in record["steps"]] == [1, 2, 3, 4, 5]
    assert record["closing"]["status"] == "FINISHED"
    assert record["closing"]["files"] == {"count.json": "5"}


def test_ctrl_c_keeps_the_result_so_far_and_gives_the_signal_back(tmp_path):
    recorder = MemoryRecorder()
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    count(lambda n: n == 2 and signal.raise_signal(signal.SIGINT), recorder=recorder, out=tmp_path)
    assert (tmp_path / "count.json").read_text() == "2"
    assert recorder.record["closing"]["status"] == "KILLED"
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def test_sigterm_reaches_the_program_after_the_result_is_saved(tmp_path):
    saved = []
    before = signal.signal(signal.SIGTERM, lambda *_: saved.extend(tmp_path.iterdir()))
    try:
        count(lambda step: step == 2 and signal.raise_signal(signal.SIGTERM), out=tmp_path)
    finally:
        signal.signal(signal.SIGTERM, before)
    assert saved == [tmp_path / "count.json"]


def test_an_error_ends_the_record_as_failed():
    recorder = MemoryRecorder()
    with pytest.raises(ZeroDivisionError):
        count(lambda step: 1 / 0, recorder=recorder)
    assert recorder.record["closing"]["status"] == "FAILED"


def test_a_resumed_run_goes_on_where_it_stopped(tmp_path):
    path, recorder, done = tmp_path / "state.json", MemoryRecorder(), []
    stopped_at_two(checkpoint=path)
    count(done.append, checkpoint=path, recorder=recorder)
    assert done == [3, 4, 5]
    assert [step["step"] for step in recorder.record["steps"]] == [1, 2, 3, 4, 5]
    assert not path.exists()


@pytest.mark.parametrize(
    ("spoil", "seed", "cause"),
    [
        (lambda text: text, 1, r"other examples or settings \(it differs in seed"),
        (lambda text: text[:30], 0, "damaged"),
        (lambda text: "[]", 0, "damaged"),
        (lambda text: text.replace('"count": 2}}', '"count": 4}}'), 0, "damaged"),
        (lambda text: '{"version": 99}', 0, "newer"),
    ],
)
def test_an_unfit_checkpoint_is_refused_and_left_alone(tmp_path, spoil, seed, cause):
    path = tmp_path / "state.json"
    stopped_at_two(checkpoint=path)
    path.write_text(text := spoil(path.read_text()))
    with pytest.raises(EvogramError, match=cause):
        count(checkpoint=path, seed=seed)
    assert path.read_text() == text


def test_no_earlier_result_is_overwritten(tmp_path):
    first, second = stopped_at_two(keep=True, runs=tmp_path), count(keep=True, runs=tmp_path)
    assert [(r.folder / "count.json").read_text() for r in (first, second)] == ["2", "5"]


def test_an_unusable_folder_is_refused_before_the_search(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(EvogramError, match="cannot write"):
        count(lambda step: pytest.fail("it searched"), out=tmp_path / "file" / "out")


def test_a_full_disk_sends_the_result_to_a_temporary_folder(tmp_path, monkeypatch, caplog):
    faults = [OSError(errno.ENOSPC, "No space left on device")]

    def sync(_):
        if faults:
            raise faults.pop()

    monkeypatch.setattr(os, "fsync", sync)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    receipt = count(out=tmp_path / "out")
    assert receipt.misplaced and (receipt.folder / "count.json").read_text() == "5"
    assert list((tmp_path / "out").iterdir()) == []
    assert "no space left" in caplog.text


def test_a_corrupt_store_costs_only_the_record(tmp_path, caplog):
    (tmp_path / "mlflow.db").write_text("not a database" * 100)
    receipt = count(track=True, keep=True, runs=tmp_path)
    assert receipt.run_id is None and (receipt.folder / "count.json").exists()
    assert "not in MLflow" in caplog.text and "not a database" in caplog.text


def test_progress_in_a_pipe_is_plain_lines(capsys):
    count(progress=True)
    assert capsys.readouterr().err.startswith("generation 1: at \\x1b[2J1\n")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"secnods": 1}, "did you mean 'seconds'"), ({"seconds": -1}, "seconds cannot be -1")],
)
def test_a_bad_setting_gets_one_line(keywords, message):
    with pytest.raises(EvogramError, match=message):
        count(**keywords)


def test_a_new_setting_leaves_old_checkpoints_usable(tmp_path):
    class Later(SearchSettings):
        novelty: int = 1

    stopped_at_two(checkpoint=(path := tmp_path / "state.json"))
    settings, options = configure(Later, {"checkpoint": path, "track": False})
    assert Run(SUBJECT, settings, options).resumed == {"count": 2}
    with pytest.raises(EvogramError, match="differs in novelty"):
        Run(SUBJECT, Later(novelty=2), options)


def test_a_used_folder_gets_the_new_result_and_keeps_the_earlier_one(tmp_path, caplog):
    caplog.set_level("INFO", "evogram")
    count(out=tmp_path), count(out=tmp_path), stopped_at_two(out=tmp_path)
    files = {str(p.relative_to(tmp_path)): p.read_text() for p in tmp_path.rglob("*.json")}
    assert files == {"count.json": "2", "earlier-1/count.json": "5"}
    assert "earlier-1" in caplog.text
