"""What the workers of a pool run. It imports nothing, since each new process imports it."""


def outcomes(kb, cases):
    decisions = [kb.decide(case) for case in cases]
    return [(repr(decision), decision.missing) for decision in decisions] + [decisions[0].reason("eligible")]
