import csv

import numpy as np
import pyarrow as pa

from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.prediction.output import answer_table, known_tables, write_predictions
from gcnpipe.tasks.classes.calibration import Calibration
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.params import CalibrateParams, Objective


def test_the_threshold_decides_and_confidence_is_the_predicted_classs():
    calibration = Calibration([1, 1], 0, [0.5, 0.5], [0.9, 0.1], 0.5, 0.9)
    target = Classes(names=["stays", "quits"], calibration=calibration)
    calibrated = np.array([[0.95, 0.05], [0.75, 0.25]])
    table = answer_table(
        pa.array(["a", "b"]), target, target.decide(calibrated), *[pa.nulls(2)] * 2
    )
    assert table["predicted"].to_pylist() == ["stays", "quits"]
    assert table["confidence"].to_pylist() == [0.95, 0.25]
    assert table["set"].to_pylist() == ["stays", "stays|quits"]


def test_text_comes_back_as_typed_and_formulas_stay_text(tmp_path):
    ids, classes = ["007", "=1+1", "@x", "-5", 'a,"b"\n', "中"], ["-1", "=cmd|x"]
    logits = np.float32([[[3, 0], [0, 3]] * 3])
    scores, part = Predictions(logits, logits[0]), Examples(np.arange(4), np.array([0, 1, 0, 1]))
    target = Classes(names=classes).calibrate(scores, part, part, Objective(), CalibrateParams())
    tables = known_tables(
        pa.array(ids), np.arange(len(ids)), target, scores, {"validation": part}, part
    )
    write_predictions(tmp_path / "out.csv", tables)
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert header == ["id", "predicted", "confidence", "set", "split", "p_-1", "p_=cmd|x", "label"]
    assert columns["id"] == ("007", "'=1+1", "'@x", "-5", 'a,"b"\n', "中")
    assert columns["predicted"] == ("-1", "'=cmd|x") * 3
    assert columns["split"] == ("validation",) * 4 + ("none",) * 2
    assert columns["label"] == ("-1", "'=cmd|x") * 2 + ("",) * 2
    assert not any(cell.startswith("=") for cell in columns["set"])
    assert columns["confidence"][0] == columns["p_-1"][0]
