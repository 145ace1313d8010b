"""What holds for a file of any format."""

import csv
import os
from pathlib import Path

import layout_score
import pytest
from harness import FIXTURES, Picture, error, files_under, graphviz, output, run, stats
from test_snapshot import assert_round_trip

FILES = [
    pytest.param(path, id=str(path.relative_to(FIXTURES)))
    for pattern in (
        "*.pt?",
        "*.bpte",
        "*.etrecord",
        "*.tosa",
        "*.txt",
        "*.tflite",
        "*.hlo",
        "*.mlir*",
    )
    for path in sorted(FIXTURES.glob(f"*/{pattern}"))
    if not path.parent.name.startswith("bundle")
]
FOLDERS = ("executorch", "fx", "hlo", "lazy", "pt2", "tensorrt", "tflite", "tosa")


def expected_rows():
    corpus = os.environ.get("IRLENS_CORPUS")
    if not corpus:
        return files_under("IRLENS_CORPUS", "")
    with Path(corpus, "EXPECTED.tsv").open() as table:
        rows = [
            row
            for row in csv.DictReader(table, delimiter="\t")
            if row["file"].startswith(FOLDERS) and row["format"] != "fx-tabular"
        ]
    assert rows
    return [pytest.param(row | {"file": Path(corpus, row["file"])}, id=row["file"]) for row in rows]


def assert_well_drawn(path, directory):
    score = layout_score.score(layout_score.read_drawing(Picture(path, directory, "--flat").json))
    assert (score.node_overlaps, score.edges_through_nodes, score.upward_edges) == (0, 0, 0)


@pytest.mark.parametrize("path", FILES)
def test_every_command_works_and_a_snapshot_gives_the_same(path, save, tmp_path):
    assert_round_trip(path, save, "--weights")
    assert_well_drawn(path, tmp_path)
    graphviz(path, tmp_path)


@pytest.mark.parametrize("path", FILES)
def test_a_pipe_gives_the_same(path):
    arguments = "--attrs", "--ignore-external-data"
    assert output("show", "-", *arguments, input=path.read_bytes()) == output(
        "show", path, *arguments
    )


@pytest.mark.parametrize("row", expected_rows())
def test_public_files_have_the_expected_counts(row, save, tmp_path):
    counts = stats(row["file"])
    assert (counts["format"], counts["nodes"]) == (row["format"], int(row["nodes"]))
    if row["format"] != "tflite":  # The table does not count those; test_tflite.py does.
        assert counts["delegate_calls"] == int(row["delegate_calls"] or 0)
    if "file_parts" in counts:
        assert sum(part["bytes"] for part in counts["file_parts"]) == row["file"].stat().st_size
    assert "elided" in row["file"].name or "nothing defines" not in run(row["file"]).stderr
    assert_round_trip(row["file"], save)
    assert_well_drawn(row["file"], tmp_path)


@pytest.mark.parametrize(
    "path",
    [
        *files_under("IRLENS_CORPUS", "executorch/old_2023_et02*"),
        *files_under("IRLENS_CORPUS", "executorch/linear_external.ptd"),
    ],
)
def test_public_files_from_before_a_frozen_schema_are_named(path):
    assert ("version ET02" if path.suffix == ".pte" else "version FT01") in error(path)
