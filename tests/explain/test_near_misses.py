import askwhy


def test_one_thing_taken_for_two_is_not_shown_beside_a_real_miss():
    session = askwhy.parse("""
        fact post(s, a), post(s, b), touch(a, b), touch(b, a)
        rule gate: if post(?s, ?l) and post(?s, ?r) and ?l != ?r and not touch(?l, ?r) then gate(?s)
    """).session()
    text = str(session.explain("gate(s)"))
    assert "touch(a, b)" in text
    assert "would have to differ" not in text
