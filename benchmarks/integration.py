"""Integration beside SymPy's manualintegrate, on the tests' integrands."""

from __future__ import annotations

from statistics import median

from benchmarks.harness import Benchmark, Clock, Side

_SECONDS = 2.0


def side(peer: bool) -> Side:
    def run(clock: Clock) -> None:
        from benchmarks.integration_conformance import ours, sympys, timed
        from tests.integration.problems import INTEGRANDS

        solve = sympys if peer else ours()
        with clock:
            results = [timed(solve, integrand, _SECONDS) for integrand in INTEGRANDS]
        answered = sum(answer is not None for answer, _ in results)
        middle = median(seconds for _, seconds in results)
        clock.notes.append(f"{answered} of {len(results)} answered, median {middle * 1000:,.0f} ms")

    return run


BENCHMARKS = [
    Benchmark(
        "integration",
        "Integrals of every kind, 2 s each at most",
        {"askwhy": side(peer=False), "manualintegrate": side(peer=True)},
        faster={"manualintegrate": 2},
        peer_seconds=180,
    )
]
