import askwhy


def test_a_module_is_called_again_for_each_set_of_answers_that_is_tried():
    decision = askwhy.parse("""
        use probability ask wet "Wet?" goal safe
        rule with probability 0.9: if wet then skid
        rule: if probability.of(skid) < 0.5 then safe
    """).decide({"wet": True})
    assert len(decision.what_would_it_take("safe")) == 1
