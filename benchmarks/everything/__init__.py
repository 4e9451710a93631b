"""Every feature through every interface, at two sizes: `python -m benchmarks.everything --help`."""

from benchmarks.everything import engine, modules, policy, tools

JOBS = [*engine.JOBS, *tools.JOBS, *policy.JOBS, *modules.JOBS]
