# Every option of the pipeline. docs/params.md explains them at length.

data:
  source: cora                # cora, citeseer, planetoid/{cora,citeseer,pubmed}, a URL, or files
  sha256: null                # the checksum, when source is a URL
  files: {}                   # when source is files: paths under nodes, edges, features or graph

prepare:
  id: null                    # the nodes' ID column; null finds it, or numbers the rows
  label: null                 # the column to predict
  unlabelled: []              # what marks an unknown label, besides a blank
  split: null                 # a column that says train, validation or test
  edge_from: null             # the edges' two ID columns; null finds them
  edge_to: null
  weight: null                # the edges' weight column
  columns: {}                 # column: number, boolean, category, date, text, list or ignore

normalize:
  adjacency: symmetric        # symmetric or random_walk
  features: sum               # each row sums to one (sum), has unit length (unit), or none
  directed: false             # keep incoming and outgoing neighbours apart

split:
  strategy: classic           # classic, per_class, by_position, fractions or given
  seed: 42
  train_per_class: 20         # classic and per_class
  validation_per_class: 30    # per_class
  train_size: 150             # by_position
  validation_size: null       # classic and by_position; null is 500 and 350
  test_size: 1000             # classic
  train_fraction: 0.6         # fractions
  validation_fraction: 0.2    # fractions; the rest is for testing
  mask: 0                     # given: which of the file's splits

model:
  kind: gcn

train:
  seed: 0

calibrate:
  coverage: 0.9               # how often a prediction's set should hold the true class

gate:
  min_accuracy: 0.8           # null for no limit
  at_least: {}                # floors on other test metrics, such as {roc_auc: 0.9}
