import pytest

import askwhy


@pytest.mark.full
def test_the_cell_magic_loads_extends_and_tests(capsys, tmp_path):
    from IPython.core.error import UsageError
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell(ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "askwhy")
    shell.run_cell_magic("askwhy", "", "ask n: integer goal ok rule: if n > 1 then ok")
    shell.run_cell_magic("askwhy", "+kb", 'rule: if n < -1 then ok test "t": given n = -2 expect ok')
    assert shell.user_ns["kb"].decide({"n": -5})["ok"] is True and "1 test passed" in capsys.readouterr().out
    with pytest.raises(UsageError):
        shell.run_cell_magic("askwhy", "rules", "rule: if m then ok")
    assert "nothing defines m" in capsys.readouterr().err and "rules" not in shell.user_ns


def test_a_result_is_a_table_in_which_text_stays_text():
    kb = askwhy.parse('ask more "More?" fact p("<b>", 0.5) rule: if more then p(z, 1)')
    html = kb.session().query("p(?who, ?share)")._repr_html_()
    assert "<th>who</th><th>share</th>" in html and "<td>&lt;b&gt;</td><td>0.5</td>" in html
    assert "1 answer; still to ask: More?" in html
