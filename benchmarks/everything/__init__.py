"""Every feature through every interface, at two sizes: `python -m benchmarks.everything --help`."""

from benchmarks.everything import engine, modules, tools

JOBS = [*engine.JOBS, *tools.JOBS, *modules.JOBS]
