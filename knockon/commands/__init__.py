"""One module for each command. They import the work only when they run, so that `--help` is instant."""
