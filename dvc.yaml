# A stage reruns when its deps or its sections of params.yaml change. docs/pipeline.md has more.
# DVC follows no imports, so after its data each stage lists its code and the package versions.

stages:
  download:
    cmd: python -m stages.download
    params: [data]
    deps: [stages/download.py, src/gcnpipe/sources, src/gcnpipe/core, requirements.lock]
    outs: [data/raw/dataset]

  watch: # one for each of the user's own files; none for a named data set
    foreach: ${data.files}
    do:
      cmd: python -m stages.watch ${key}
      deps: ["${item}", stages/watch.py, src/gcnpipe/sources, src/gcnpipe/core]
      outs: ["data/raw/${key}.sha256"]

  prepare:
    cmd: python -m stages.prepare
    params: [data, prepare]
    deps: [data/raw, stages/prepare.py, src/gcnpipe/preprocessing, src/gcnpipe/readers, src/gcnpipe/graph]
    outs: [data/prepared]
    metrics:
      - metrics/data.json: {cache: false}

  normalize:
    cmd: python -m stages.normalize
    params: [normalize]
    deps: [data/prepared/edges.npz, data/prepared/features.npz, stages/normalize.py, src/gcnpipe/preprocessing]
    outs: [data/normalized]

  split:
    cmd: python -m stages.split
    params: [split]
    deps: [data/prepared/labels.npz, data/prepared/ids.parquet, stages/split.py, src/gcnpipe/preprocessing]
    outs: [data/split]

  train: # no file that it depends on holds a test label
    cmd: python -m stages.train
    params: [model, train]
    deps: [data/normalized, data/split/train.npz, data/split/validation.npz, data/prepared/classes.json, stages/train.py, src/gcnpipe/models, src/gcnpipe/training]
    outs: [data/model.safetensors, data/scores]
    metrics:
      - metrics/train.json: {cache: false}
    plots:
      - metrics/plots/curves.csv: {cache: false, x: epoch, y: validation_loss}

  calibrate: # nor here
    cmd: python -m stages.calibrate
    params: [calibrate]
    deps: [data/scores, data/split/validation.npz, stages/calibrate.py, src/gcnpipe/evaluation]
    outs: [data/calibration.json]

  evaluate:
    cmd: python -m stages.evaluate
    deps: [data/scores, data/calibration.json, data/split, data/prepared, metrics/train.json, metrics/plots/curves.csv, stages/evaluate.py, src/gcnpipe/evaluation, src/gcnpipe/reports]
    metrics:
      - metrics/test.json: {cache: false}
      - metrics/compare.json: {cache: false}
    plots:
      - metrics/plots/confusion.csv: {cache: false, template: stages/confusion.json}
      - metrics/plots/confusion.png: {cache: false}
      - metrics/plots/curves.png: {cache: false}

  visualize:
    cmd: python -m stages.visualize
    deps: [data/scores, data/prepared/classes.json, stages/visualize.py, src/gcnpipe/reports]
    outs: [data/embedding_map.npz]
    plots:
      - metrics/plots/tsne.png: {cache: false}

  predict:
    cmd: python -m stages.predict
    deps: [data/scores, data/calibration.json, data/split, data/prepared/ids.parquet, data/prepared/classes.json, stages/predict.py]
    outs: [data/predictions.csv, data/embeddings.parquet]

  baselines:
    cmd: python -m stages.baselines
    params: [train]
    deps: [data/normalized, data/split, data/prepared/classes.json, stages/baselines.py, src/gcnpipe/evaluation]
    metrics:
      - metrics/baselines.json: {cache: false}

  report:
    cmd: python -m stages.report
    params: [data, prepare, normalize, split, model, train, calibrate]
    deps: [data/prepared, data/normalized/adjacency.npz, data/split, data/scores, data/calibration.json, data/embedding_map.npz, metrics/data.json, metrics/train.json, metrics/test.json, metrics/baselines.json, metrics/plots/curves.csv, stages/report.py, src/gcnpipe/reports]
    outs: [data/report.html]
