# Every option of the pipeline. docs/params.md explains them at length.

data:
  source: cora                # cora, citeseer, planetoid/{cora,citeseer,pubmed}, a URL, or files
  sha256: null                # the checksum of a URL
  files: {}                   # when source is files: paths under nodes, edges, features, graph, graphs, folds or table names

prepare:
  id: null                    # the nodes' ID column; null finds it, or numbers the rows
  label: null                 # the column to predict, or a list of 0/1 columns
  task: null                  # classification, multilabel, regression or links; null finds it
  classes: []                 # labels that are classes, whatever they look like
  unlabelled: []              # what marks an unknown label, besides a blank
  split: null                 # a column that says train, validation or test
  edge_from: null             # the edges' two ID columns; null finds them
  edge_to: null
  weight: null                # the edges' weight column; null finds it, false reads none
  relation: null              # links: the edges to predict, as a table's name or COLUMN=VALUE
  directed: null              # links: is the one from a to b another than from b to a? null finds it
  edge_only_nodes: null       # nodes with no row: drop, add, or check for mistakes and then add
  graph_id: {}                # many small graphs: the column that names the graph, in each table
  tables: {}                  # several tables: each one's kind, id and links; see docs/tables.md
  link: []                    # more columns that link rows, as COLUMN or TABLE.COLUMN=SET
  columns: {}                 # column: number, boolean, category, date, text, list, time or ignore
  edge_columns: null          # column: number, boolean, date, category, type, time, split or ignore; null guesses
  keep: []                    # columns that may nearly give the label, as they are known before it
  text_model: null            # a Hugging Face name or a folder, to embed text; init adds @revision
  date_order: null            # day_first or month_first, for dates that do not show it
  encodings: {}               # of text files that are not UTF-8, such as {nodes: cp1252}
  shape: null                 # the columns that init found; a change in them or the classes stops a run

normalize:
  adjacency: symmetric        # symmetric or random_walk
  features: unit              # each row sums to one (sum), has unit length (unit), or none
  directed: false             # keep incoming and outgoing neighbours apart
  weight_unit: null           # the edge weight that counts as one; null is the median

split:
  strategy: classic           # classic, per_class, by_position, fractions, given, time or none
  seed: 42
  train_per_class: 20         # classic and per_class
  validation_per_class: 30    # per_class
  train_size: 150             # by_position
  validation_size: null       # classic and by_position; null is 500 and 350
  test_size: 1000             # classic
  train_fraction: 0.6         # fractions
  validation_fraction: 0.2    # fractions; the rest is for testing
  mask: 0                     # given: which of the file's splits
  validation_from: null       # time: the date or number at which the validation period starts
  test_from: null             # time: from here on, training sees no node, edge or label

context:                      # the neighbourhood as named columns, for the members of a blend
  evidence: []                # any of features, edges, structure and labels
  positions: true             # structure: where the neighbours lie in a spectral embedding

model:
  kind: gcn                   # gcn, gat, sage, gin, cheb, sgc, appnp, grand, gcnii or mlp
  layers: 2
  hidden: 32                  # the width of each hidden layer
  dropout: 0.5                # of hidden values
  input_dropout: 0.7          # of single features
  node_dropout: 0.3           # of all of a node's features at once
  skip: 0.0                   # the weight of a node's own linear path around each layer
  residual: false             # add each layer's input to its output
  jumping: false              # classify from the sum of all layers
  norm: none                  # none, batch or layer
  heads: 8                    # gat: attention heads, which share the hidden width
  order: 1                    # cheb: hops in each layer
  hops: 10                    # sgc, appnp, grand: steps of propagation
  teleport: 0.1               # appnp, grand, gcnii: the share of the start that each step keeps
  identity: 0.5               # gcnii: the smaller, the closer each layer stays to the identity

train:
  seed: 0
  runs: 1                     # seeds to train; predictions come from their ensemble
  epochs: 400
  patience: 200               # stop after this many epochs with no better one; 0 never stops
  select: accuracy            # the best epoch's measure: loss, or a metric of the task
  lr: 0.01
  weight_decay: 0.003
  layer_decay: null           # another weight decay for the hidden layers
  class_weights: none         # none, or balanced to make every class count the same
  consistency: 2.0            # pull all nodes toward their noise-free prediction; 0 is off
  temperature: 0.3            # consistency: the lower, the sharper that target
  confidence: 0.5             # consistency: leave out nodes that are less sure than this
  warmup: 50                  # consistency: epochs over which it grows to full weight
  device: cpu                 # cpu, cuda or auto
  memory_gb: 4.0              # a graph that needs more than this is sampled
  sampling: auto              # auto or always
  fanout: 10                  # sampling: neighbours of each node; more if the first hop is exact
  batch_size: 1024            # sampling: labelled nodes in a step
  steps: 10                   # sampling: steps in an epoch
  checkpoint_seconds: 60.0    # how often to save what a killed run resumes from

blend:
  members: []                 # beside the GNN: linear, votes, trees, trees_without_labels, forest, gnn_on_context

calibrate:
  coverage: 0.9               # how often a prediction's set or interval should hold the truth
  threshold: null             # the probability from which the rarer class is predicted; null chooses
  precision: null             # or the threshold that gives the queue's class this precision,
  recall: null                # or this recall
  queue_class: null           # the class or label that data/queue.csv ranks by; null is the rarest
  queue_sizes: []             # each k for precision and recall at k; [] suits them to the test nodes

folds:
  count: 0                    # cross-validate on so many folds, into metrics/folds.json

tune:                         # for `gcnpipe tune`
  seed: 0
  trials: 24
  minutes: 5.0                # stop by then, even with trials left
  redraws: 3                  # fresh train and validation splits on which the leaders meet again
  runs: 4                     # the winner's train.runs

gate:
  min_accuracy: 0.8           # null for no limit
  at_least: {}                # floors on other test metrics, such as {roc_auc: 0.9}
  at_most: {}                 # ceilings, such as {rmse: 2.5}
  tolerance: 0.02             # how far another machine's scores may lie from the committed ones
