"""Runs one reader on odd input, and keeps the shortest input for each fault."""

from __future__ import annotations

import argparse
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NoReturn

from benchmarks.fuzz.mutation import Mutator
from benchmarks.fuzz.seeds import usable
from benchmarks.fuzz.sentences import Sentences

if TYPE_CHECKING:
    from benchmarks.fuzz.targets import Target

_HANG_SECONDS = 4
_MEMORY = 3 << 30
_LONGEST = 20_000
_WAYS = "mutations guided by coverage; unguided ones, which run several times as fast; or sentences of the grammar"


class Campaign:
    def __init__(self, name: str, target: Target, seconds: float, folder: Path) -> None:
        self.name, self.target, self.folder = name, target, folder
        self.end = time.process_time() + seconds
        self.counts: Counter[str] = Counter()
        self.accepted: list[bytes] = []
        self.faults: dict[str, tuple[int, Path]] = {}

    def attempt(self, data: bytes) -> None:
        from benchmarks.fuzz.trial import Hang, kind_of, outcome

        def stop(*_: object) -> NoReturn:
            raise Hang

        signal.signal(signal.SIGPROF, stop)
        try:
            signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
            found = outcome(self.target, data, self.folder)
            self.counts[found] += 1
            self.accepted += [data] * (found == "read")
        except (Exception, Hang) as fault:
            signal.setitimer(signal.ITIMER_PROF, 0)
            self.counts["faulty"] += 1
            self._keep(kind_of(fault), data, "".join(traceback.format_exception(fault, limit=-25)))
        signal.setitimer(signal.ITIMER_PROF, 0)
        if time.process_time() > self.end:
            self.finish()

    def _keep(self, kind: str, data: bytes, trace: str) -> None:
        new = self.folder / f"{self.name}-{len(self.faults) + 1}{self.target.ending}"
        size, path = self.faults.get(kind, (sys.maxsize, new))
        if len(data) < size:
            self.faults[kind] = len(data), path
            path.write_bytes(data)
            path.with_suffix(".trace").write_text(trace, encoding="utf-8", errors="backslashreplace")

    def finish(self) -> NoReturn:
        print(
            f"{self.name}: {self.counts.total():,} inputs",
            *(f"{n:,} {how}" for how, n in self.counts.items()),
            sep=", ",
        )
        for kind, (_, path) in self.faults.items():
            print(f"  {kind}: {path}")
        sys.stdout.flush()
        os._exit(bool(self.faults))  # atheris cannot be told to stop


def with_atheris(campaign: Campaign, seeds: list[str], seed: int) -> None:
    import atheris

    mutated = Mutator(seeds)

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        random = Random(seed)
        if random.random() < 0.1:
            return bytes(atheris.Mutate(data, longest))
        if campaign.accepted and random.random() < 0.7:  # the corpus fills with syntax errors
            data = random.choice(campaign.accepted)
        return mutated(data.decode(errors="replace"), random).encode(errors="replace")[:longest]

    corpus = campaign.folder / f"corpus-{campaign.name}"
    corpus.mkdir(exist_ok=True)
    for number, text in enumerate(seeds):
        (corpus / f"seed{number}").write_bytes(text.encode(errors="replace"))
    flags = [f"-seed={seed}", f"-max_len={_LONGEST}", "-verbosity=0", "-rss_limit_mb=0", "-mutate_depth=2"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], campaign.attempt, custom_mutator=mutate)
    atheris.Fuzz()


def blindly(campaign: Campaign, seeds: list[str], seed: int) -> None:
    mutated, random = Mutator(seeds), Random(seed)
    while True:
        is_fresh = not campaign.accepted or random.random() < 0.5
        text = random.choice(seeds) if is_fresh else random.choice(campaign.accepted).decode()
        campaign.attempt(mutated(text, random)[:_LONGEST].encode(errors="replace"))


def from_grammar(campaign: Campaign, grammar: tuple[str, str], seeds: list[str], seed: int) -> None:
    sentence, random = Sentences(*grammar, seeds), Random(seed)
    while True:
        campaign.attempt(sentence(random).encode(errors="replace"))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.fuzz", description=__doc__)
    parser.add_argument("target", help="a name in benchmarks/fuzz/targets.py, such as rules or tptp")
    parser.add_argument("--seconds", type=float, default=30, help="of CPU time")
    parser.add_argument("--by", choices=["atheris", "mutation", "grammar"], default="atheris", help=_WAYS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="for the faults, and a corpus that the next run goes on from")
    options = parser.parse_args()
    if options.by == "atheris":
        import atheris

        atheris.instrument_imports(include=["askwhy"]).__enter__()  # for good, since askwhy imports lazily
    from benchmarks.fuzz.targets import TARGETS

    names = [name for name, target in TARGETS.items() if target.grammar or options.by != "grammar"]
    if options.target not in names:
        parser.error(f"the targets are {', '.join(names)}")
    target = TARGETS[options.target]
    seeds = usable(target.seeds())
    folder = options.folder or Path(tempfile.mkdtemp(prefix="fuzz-"))
    folder.mkdir(parents=True, exist_ok=True)
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    _warm_up(target, seeds, folder)
    campaign = Campaign(options.target, target, options.seconds, folder)
    if options.by == "grammar" and target.grammar:
        from_grammar(campaign, target.grammar, seeds, options.seed)
    else:
        (with_atheris if options.by == "atheris" else blindly)(campaign, seeds, options.seed)


def _warm_up(target: Target, seeds: list[str], folder: Path) -> None:
    """Importing must not look like a hang. A seed's faults are found again later."""
    from benchmarks.fuzz.trial import outcome

    for text in seeds[:6]:
        with suppress(Exception):
            outcome(target, text.encode(errors="replace"), folder)


if __name__ == "__main__":
    main()
