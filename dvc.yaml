# A stage reruns when its deps or its sections of params.yaml change. docs/pipeline.md has more.
# DVC follows no imports, so each stage's last line of deps is its code.

stages:
  software: # the code and package versions that every stage shares
    cmd: python -m stages.software
    deps: [stages/software.py, stages/__init__.py, src/gcnpipe/__init__.py, src/gcnpipe/steps.py,
      src/gcnpipe/core, src/gcnpipe/data, src/gcnpipe/inputs, src/gcnpipe/tasks,
      stages/links.py, requirements.lock]
    outs: [data/software.json]

  download:
    cmd: python -m stages.download
    params: [data]
    deps: [data/software.json, stages/download.py]
    outs: [data/raw/dataset]

  watch: # a checksum of each of the user's own files; no stage at all for a named data set
    foreach: ${data.files}
    do:
      cmd: python -m stages.watch ${key}
      always_changed: true # as deps, files outside git would be missing from experiments
      outs: ["data/raw/${key}.sha256"]

  prepare:
    cmd: python -m stages.prepare
    params: [data, prepare, split.test_from]
    deps: [data/raw,
      data/software.json, stages/prepare.py, src/gcnpipe/features]
    outs: [data/prepared]
    metrics:
      - metrics/data.json: {cache: false}

  split:
    cmd: python -m stages.split
    params: [split]
    deps: [data/prepared,
      data/software.json, stages/split.py]
    outs: [data/split]

  normalize: # a split of nodes hides no edge, so a new split.seed does not rerun this
    cmd: python -m stages.normalize
    params: [normalize]
    deps: [data/prepared/edges.npz, data/split/hidden_edges.npz, data/prepared/features.npz,
      data/software.json, stages/normalize.py]
    outs: [data/normalized]

  context: # reads the training labels only; of links, the validation ones too
    cmd: python -m stages.context
    params: [context]
    deps: [data/prepared/edges.npz, data/split/hidden_edges.npz, data/prepared/features.npz,
      data/prepared/feature_names.json, data/prepared/trained_sets, data/prepared/task.json,
      data/split/train.npz, data/split/validation.npz,
      data/software.json, stages/context.py, src/gcnpipe/context, src/gcnpipe/features,
      src/gcnpipe/nn/kernels, src/gcnpipe/pairs]
    outs: [data/context]

  train: # depends on no file that holds a test label
    cmd: python -m stages.train
    params: [model, train, blend]
    deps: [data/normalized, data/context,
      data/prepared/features.npz, data/prepared/feature_names.json, data/prepared/trained_sets,
      data/split/train.npz, data/split/validation.npz, data/prepared/task.json,
      data/software.json, stages/train.py, src/gcnpipe/models, src/gcnpipe/nn, src/gcnpipe/training,
      src/gcnpipe/pairs]
    outs: [data/model.safetensors, data/blend, data/scores]
    metrics:
      - metrics/train.json: {cache: false}
    plots:
      - metrics/plots/curves.csv: {cache: false, x: epoch} # y is the validation score

  calibrate: # nor does this
    cmd: python -m stages.calibrate
    params: [train, calibrate]
    deps: [data/scores, data/split/train.npz, data/split/validation.npz, data/prepared/task.json,
      data/software.json, stages/calibrate.py, src/gcnpipe/training]
    outs: [data/calibration.json]

  advance: # scores the later nodes or the test links, as `gcnpipe predict` would
    cmd: python -m stages.advance
    deps: [data/prepared, data/normalized, data/context, data/split, data/blend,
      data/model.safetensors,
      data/software.json, stages/advance.py, src/gcnpipe/prediction, src/gcnpipe/context,
      src/gcnpipe/pairs, src/gcnpipe/settings,
      src/gcnpipe/features, src/gcnpipe/models, src/gcnpipe/nn, src/gcnpipe/training]
    outs: [data/later_scores]

  visualize:
    cmd: python -m stages.visualize
    deps: [data/scores, data/later_scores, data/prepared,
      data/software.json, stages/visualize.py, src/gcnpipe/reports]
    outs: [data/embedding_map.npz]

  evaluate: # draws every picture, so that `dvc plots diff` never mixes two models'
    cmd: python -m stages.evaluate
    deps: [data/scores, data/later_scores, data/calibration.json, data/split,
      data/prepared/edges.npz, data/prepared/features.npz, data/prepared/task.json,
      data/embedding_map.npz, metrics/train.json, metrics/plots/curves.csv,
      data/software.json, stages/evaluate.py, src/gcnpipe/evaluation, src/gcnpipe/reports]
    metrics:
      - metrics/test.json: {cache: false}
      - metrics/compare.json: {cache: false}
    plots:
      - metrics/plots/confusion.csv: {cache: false, template: stages/confusion.json}
      - metrics/plots/confusion.png: {cache: false}
      - metrics/plots/curves.png: {cache: false}
      - metrics/plots/tsne.png: {cache: false}

  predict:
    cmd: python -m stages.predict
    deps: [data/scores, data/calibration.json, data/split, data/prepared, data/context, data/blend,
      data/normalized, data/model.safetensors, data/later_scores,
      data/software.json, stages/predict.py, src/gcnpipe/prediction, src/gcnpipe/context,
      src/gcnpipe/pairs,
      src/gcnpipe/features, src/gcnpipe/models, src/gcnpipe/nn, src/gcnpipe/training]
    outs: [data/predictions.csv, data/queue.csv, data/embeddings.parquet, data/cards.json]

  baselines:
    cmd: python -m stages.baselines
    params: [train, calibrate]
    deps: [data/normalized, data/context, data/split, data/prepared,
      data/software.json, stages/baselines.py, src/gcnpipe/evaluation, src/gcnpipe/models,
      src/gcnpipe/nn, src/gcnpipe/training, src/gcnpipe/settings, src/gcnpipe/context,
      src/gcnpipe/pairs, src/gcnpipe/features, src/gcnpipe/prediction]
    metrics:
      - metrics/baselines.json: {cache: false}

  cross_validate: # a second opinion on the settings; the project's model does not depend on it
    cmd: python -m stages.cross_validate
    params: [folds, split, normalize, context, model, train, blend, calibrate]
    deps: [data/prepared, data/split/hidden_edges.npz, data/normalized,
      data/software.json, stages/cross_validate.py, src/gcnpipe/context,
      src/gcnpipe/models, src/gcnpipe/nn, src/gcnpipe/training, src/gcnpipe/settings]
    metrics:
      - metrics/folds.json: {cache: false}

  report:
    cmd: python -m stages.report
    params: [data, prepare, split, normalize, context, model, train, blend, calibrate]
    deps: [data/prepared, data/normalized, data/split, data/scores, data/later_scores, data/blend,
      data/calibration.json, data/embedding_map.npz, data/cards.json,
      metrics/data.json, metrics/train.json,
      metrics/test.json, metrics/baselines.json, metrics/folds.json, metrics/plots/curves.csv,
      data/software.json, stages/report.py, src/gcnpipe/reports, src/gcnpipe/evaluation,
      src/gcnpipe/training, src/gcnpipe/context, src/gcnpipe/prediction]
    outs: [data/report.html, data/lists]

plots:
  - Loss:
      x: epoch
      y: {metrics/plots/curves.csv: [train_loss, validation_loss]}
      y_label: loss
