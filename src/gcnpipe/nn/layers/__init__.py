"""One file for each paper's layer. gcnpipe.nn.architectures gives each its `model.kind`."""
