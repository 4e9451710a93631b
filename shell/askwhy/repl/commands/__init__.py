"""The commands of the shell. `askwhy.repl.table` lists these modules."""
