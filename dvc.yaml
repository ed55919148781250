# A stage reruns when its deps or its sections of params.yaml change. docs/pipeline.md has more.
# DVC follows no imports, so deps go on after the data: the stage's own code, then a last line
# that is the same everywhere, with the shared code and the package versions.

stages:
  download:
    cmd: python -m stages.download
    params: [data]
    deps: [stages/download.py, src/gcnpipe/sources,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    outs: [data/raw/dataset]

  watch: # a checksum of each of the user's own files; no stage at all for a named data set
    foreach: ${data.files}
    do:
      cmd: python -m stages.watch ${key}
      always_changed: true # as deps, files outside git would be missing from experiments
      outs: ["data/raw/${key}.sha256"]

  prepare:
    cmd: python -m stages.prepare
    params: [data, prepare]
    deps: [data/raw,
      stages/prepare.py, src/gcnpipe/readers, src/gcnpipe/graph, src/gcnpipe/preprocessing,
      src/gcnpipe/sources,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    outs: [data/prepared]
    metrics:
      - metrics/data.json: {cache: false}

  normalize:
    cmd: python -m stages.normalize
    params: [normalize]
    deps: [data/prepared/edges.npz, data/prepared/features.npz,
      stages/normalize.py, src/gcnpipe/preprocessing/normalize.py,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    outs: [data/normalized]

  split:
    cmd: python -m stages.split
    params: [split]
    deps: [data/prepared/labels.npz, data/prepared/ids.parquet,
      stages/split.py, src/gcnpipe/preprocessing/split.py, src/gcnpipe/graph,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    outs: [data/split]

  train: # depends on no file that holds a test label
    cmd: python -m stages.train
    params: [model, train]
    deps: [data/normalized, data/split/train.npz, data/split/validation.npz,
      data/prepared/classes.json,
      stages/train.py, src/gcnpipe/models, src/gcnpipe/training,
      src/gcnpipe/evaluation/calibration.py, src/gcnpipe/evaluation/decision.py,
      src/gcnpipe/preprocessing/normalize.py, src/gcnpipe/graph/part.py,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    outs: [data/model.safetensors, data/scores]
    metrics:
      - metrics/train.json: {cache: false}
    plots:
      - metrics/plots/curves.csv: {cache: false, x: epoch, y: validation_accuracy}

  calibrate: # nor does this
    cmd: python -m stages.calibrate
    params: [train, calibrate]
    deps: [data/scores, data/split/train.npz, data/split/validation.npz, data/prepared/classes.json,
      stages/calibrate.py,
      src/gcnpipe/evaluation/calibration.py, src/gcnpipe/evaluation/decision.py,
      src/gcnpipe/training/params.py, src/gcnpipe/training/scores.py, src/gcnpipe/graph/part.py,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    outs: [data/calibration.json]

  evaluate:
    cmd: python -m stages.evaluate
    deps: [data/scores, data/calibration.json, data/split, data/prepared/classes.json,
      data/prepared/edges.npz, data/prepared/features.npz,
      metrics/train.json, metrics/plots/curves.csv,
      stages/evaluate.py, src/gcnpipe/evaluation/metrics.py, src/gcnpipe/evaluation/record.py,
      src/gcnpipe/evaluation/calibration.py, src/gcnpipe/evaluation/decision.py,
      src/gcnpipe/evaluation/intervals.py, src/gcnpipe/evaluation/reliability.py,
      src/gcnpipe/training/params.py,
      src/gcnpipe/reports/plots.py, src/gcnpipe/training/scores.py, src/gcnpipe/graph/part.py,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    metrics:
      - metrics/test.json: {cache: false}
      - metrics/compare.json: {cache: false}
    plots:
      - metrics/plots/confusion.csv: {cache: false, template: stages/confusion.json}
      - metrics/plots/confusion.png: {cache: false}
      - metrics/plots/curves.png: {cache: false}

  visualize:
    cmd: python -m stages.visualize
    deps: [data/scores, data/calibration.json, data/prepared/classes.json,
      stages/visualize.py, src/gcnpipe/reports/embedding.py, src/gcnpipe/reports/plots.py,
      src/gcnpipe/evaluation/reliability.py, src/gcnpipe/training/scores.py,
      src/gcnpipe/evaluation/calibration.py, src/gcnpipe/evaluation/decision.py,
      src/gcnpipe/training/params.py, src/gcnpipe/graph/part.py,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    outs: [data/embedding_map.npz]
    plots:
      - metrics/plots/tsne.png: {cache: false}

  predict:
    cmd: python -m stages.predict
    deps: [data/scores, data/calibration.json, data/split,
      data/prepared/ids.parquet, data/prepared/classes.json,
      stages/predict.py, src/gcnpipe/prediction/table.py, src/gcnpipe/training/params.py,
      src/gcnpipe/evaluation/calibration.py, src/gcnpipe/evaluation/decision.py,
      src/gcnpipe/training/scores.py, src/gcnpipe/graph/part.py, src/gcnpipe/graph/idmap.py,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    outs: [data/predictions.csv, data/embeddings.parquet]

  baselines:
    cmd: python -m stages.baselines
    params: [train, calibrate]
    deps: [data/normalized, data/split, data/prepared/classes.json,
      stages/baselines.py, src/gcnpipe/evaluation/baselines.py, src/gcnpipe/models,
      src/gcnpipe/evaluation/calibration.py, src/gcnpipe/evaluation/decision.py,
      src/gcnpipe/training, src/gcnpipe/preprocessing/normalize.py, src/gcnpipe/graph/part.py,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    metrics:
      - metrics/baselines.json: {cache: false}

  report:
    cmd: python -m stages.report
    params: [data, prepare, normalize, split, model, train, calibrate]
    deps: [data/prepared, data/normalized/adjacency.npz, data/split, data/scores,
      data/calibration.json, data/embedding_map.npz, metrics/data.json, metrics/train.json,
      metrics/test.json, metrics/baselines.json, metrics/plots/curves.csv,
      stages/report.py, src/gcnpipe/reports, src/gcnpipe/evaluation, src/gcnpipe/graph,
      src/gcnpipe/training/params.py, src/gcnpipe/training/scores.py,
      stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/core, requirements.lock]
    outs: [data/report.html]

plots:
  - Loss:
      x: epoch
      y: {metrics/plots/curves.csv: [train_loss, validation_loss]}
      y_label: loss
  - Accuracy:
      x: epoch
      y: {metrics/plots/curves.csv: [train_accuracy, validation_accuracy]}
      y_label: accuracy
