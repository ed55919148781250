"""The `gcnpipe` command."""
