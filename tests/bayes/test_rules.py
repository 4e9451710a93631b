"""Beliefs and diagnoses in rules and consultations."""

import math
from functools import cache

import pytest

import askwhy

QUESTIONS = {
    "short_of_breath": ("dyspnoea", 1),
    "smokes": ("smoking", 1),
    "coughs_phlegm": ("cough", 1),
    "been_to_asia": ("asia", 1),
    "xray_shows": ("xray", 10),
    "sputum_positive": ("sputum", 20),
    "scan_shows": ("scan", 50),
}
DISEASES = ["tuberculosis", "lung_cancer", "bronchitis"]

load = cache(askwhy.load)


def with_burglar(text):
    return askwhy.parse(f'import "burglar" {text}').session()


@pytest.mark.parametrize("forward", [False, True])
def test_a_changed_fact_updates_all_that_rests_on_it(forward):
    session, net = load("burglar").session(), askwhy.network("burglar")

    def standing():
        if forward:
            session.run()
        return float(next(iter(session.query("?r = risk")))["r"]), bool(session.query("call_the_police"))

    assert standing() == (pytest.approx(net.belief("burglar", {"dog_barks": True, "bin_falls": False})["yes"]), True)
    session.remove("noticed", "bin_falls", "no")
    assert standing() == (pytest.approx(net.belief("burglar", {"dog_barks": True})["yes"]), False)
    session.remove("chance", "burglar", 0.02)
    session.add("chance", "burglar", 0.5)
    assert standing() == (pytest.approx(0.98 / (0.98 + 0.3 * 0.5 + 0.7 * 0.02)), True)


def test_each_subject_has_its_own_evidence_and_a_file_can_be_the_net(tmp_path):
    askwhy.network("burglar").save(tmp_path / "net.bif")
    base = """use bayes fact report(a, dog_barks, true), report(b, dog_barks, false)
    rule: if report(?h, _, _) and bayes.belief("net.bif", burglar, given: report, about: ?h) > 0.1 then visit(?h)"""
    assert askwhy.parse(base, folder=tmp_path).session().facts("visit") == [("a",)]


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ("seen(dog_bark, yes)", r"in seen: chance has no variable dog_bark[\s\S]*Did you mean dog_barks"),
        ("seen(dog_barks, loudly)", "dog_barks has no state loudly"),
        ("seen(dog_barks, yes), seen(dog_barks, no)", "both dog_barks = yes and dog_barks = no"),
        ("seen(ann, dog_barks, yes)", "about"),
        ("x ask heard rule: if heard then seen(dog_bark, yes)", "no variable dog_bark"),
    ],
)
def test_bad_evidence_is_named(facts, message):
    with pytest.raises(askwhy.Error, match=message):
        with_burglar(f"fact {facts}").query("?p = bayes.belief(chance, burglar, given: seen)")


def test_a_belief_waits_for_an_answer_but_does_without_one_that_is_not_known():
    session = with_burglar("ask heard rule: then seen(dog_barks) = (heard)")
    query = "bayes.belief(chance, burglar, given: seen) = 0.02"
    assert session.query(query).status == "unknown"
    session.answer("heard", value=askwhy.UNKNOWN)
    assert session.query(query).status == "true"
    session.answer("heard", value=True)
    assert session.query(query).status == "false"


def information(net, disease, variable, given):
    joint, one, other = net.joint([disease, variable], given), net.belief(disease, given), net.belief(variable, given)
    return sum(p * math.log2(p / one[a] / other[b]) for (a, b), p in joint.items() if p)


@pytest.mark.parametrize("seed", range(6))
def test_each_question_tells_most_for_its_cost_and_none_is_asked_once_it_is_sure(seed):
    net = askwhy.network("chest_clinic")
    patient = next(case for case in net.sample(200, seed) if seed % 2 or case["lesion"] == "yes")
    consultation, given, left = load("chest_clinic").session().consult(), {}, dict(QUESTIONS)

    def worths():
        doubtful = [each for each in DISEASES if max(net.belief(each, given).values()) < 0.95]
        return {
            name: sum(information(net, each, variable, given) for each in doubtful) / cost
            for name, (variable, cost) in left.items()
        }

    while question := consultation.question:
        assert worths()[question.name] == pytest.approx(max(worths().values())) and any(worths().values())
        variable, _ = left.pop(question.name)
        if len(left) == seed % 7:
            consultation.answer(askwhy.UNKNOWN)
        else:
            consultation.reply(given.setdefault(variable, patient[variable]))
    assert max(worths().values(), default=0) < 1e-12
    assert consultation.outcome["diagnosis"] == sorted(
        each for each in DISEASES if net.belief(each, given)["yes"] > 0.5
    )


def test_why_back_and_knowing_nothing():
    consultation = load("chest_clinic").session().consult()
    reason = next(consultation.why().why())
    assert "cough (0.733 bits for a cost of 1)" in reason and "short of 95%" in reason
    consultation.answer(True)
    assert consultation.back().name == consultation.question.name == "coughs_phlegm"
    while consultation.question:
        consultation.answer(askwhy.UNKNOWN)
    assert consultation.outcome["advice"].startswith("The findings do not settle it")
    assert "nothing more can be asked" in str(consultation.decision.explain("advice"))


def test_a_decision_lists_every_question_that_could_help():
    decision = load("chest_clinic").decide({"coughs_phlegm": True, "smokes": True})
    assert [each.name for each in decision.missing] == ["xray_shows", "scan_shows", "short_of_breath"]


def test_findings_that_tell_only_together_are_still_asked_and_may_take_arguments():
    session = askwhy.parse("""use bayes term lamp(fault, switch)
    fact chance(fault) = 0.5, chance(switch) = 0.5, chance(weather) = 0.5
    rule: if ?f in [yes, no] and ?s in [yes, no] and ?f != ?s then chance(lamp(?f, ?s)) = 1 and chance(lamp(?f, ?f)) = 0
    ask is_on(room, thing)
    rule: if ?thing in [lamp, switch, weather] then seen(?room, ?thing) = (is_on(?room, ?thing))
    rule: then verdicts = bayes.diagnose(chance, [fault], seen, about: hall).verdicts""").session()
    consultation, asked = session.consult("verdicts"), []
    while question := consultation.question:
        asked.append(tuple(question.args))
        consultation.answer(True)
    assert asked == [("hall", "lamp"), ("hall", "switch")]
    assert consultation.outcome["verdicts"] == [["fault", "no", 1]]
