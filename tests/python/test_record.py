import irlens
import models
import pytest
from harness import stats


def test_snapshots_are_numbered_after_those_in_the_folder(tmp_path):
    folder = tmp_path / "out/passes"
    model = models.chain(["a", "b", "c"])
    for name in ("input", "../fold constants"):
        irlens.record(folder).save(model, name)
        del model.graph.node[0]
    paths = sorted(folder.iterdir())
    assert [path.name for path in paths] == ["0000_input.json", "0001__.._fold_constants.json"]
    assert [stats(path)["nodes"] for path in paths] == [3, 2]


def test_what_cannot_be_read_leaves_no_file(tmp_path):
    recorder = irlens.record(tmp_path)
    with pytest.raises(irlens.Error):
        recorder.save(b"no model")
    assert recorder.paths == list(tmp_path.iterdir()) == []


def test_a_block_that_recorded_nothing_says_so(tmp_path, caplog):
    with irlens.record(tmp_path):
        pass
    assert "no pass was recorded" in caplog.text
