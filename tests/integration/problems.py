from pathlib import Path

_LINES = Path(__file__).with_name("integrands.txt").read_text(encoding="utf-8").splitlines()
INTEGRANDS = [line for line in _LINES if not line.startswith("#")]
