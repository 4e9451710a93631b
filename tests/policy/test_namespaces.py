"""Private names, and files imported under a name."""

import pytest

import askwhy

HOUSING = """ask rent: number
private relation low
private value share(p) = 0.5
fact kind(flat, share)
rule low: if wage < 1000 then low
rule main: if low and rent * share(1) > 100 then eligible
table band:
  | rent  | low | then band |
  | > 500 | yes | "high"    |
test "its own names": given wage = 1, rent = 600 expect low, eligible, band = "high"
"""
SCHOOL = "private relation low rule poor: if wage < 5000 then low rule aid: if low then school_aid"


@pytest.fixture
def parse(tmp_path):
    (tmp_path / "housing.kb").write_text(HOUSING)
    (tmp_path / "school.kb").write_text(SCHOOL)
    return lambda text: askwhy.parse(f"ask wage: number {text}", folder=tmp_path)


def test_private_names_stay_inside_their_files(parse):
    kb = parse('import "housing.kb" import "school.kb"')
    decision = kb.decide({"wage": 3000, "rent": 900})
    assert (decision["eligible"], decision["school_aid"]) == (False, True)
    assert all(result.passed for result in askwhy.run_tests(kb).results)
    with pytest.raises(askwhy.LoadError, match="nothing defines low"):
        parse('import "housing.kb" rule: if low then mine')
    assert parse('import "housing.kb" fact low').decide({"wage": 3000, "rent": 900})["eligible"] is False


def test_an_import_under_a_name(parse):
    text = """import "housing.kb" as housing import "housing.kb" as second
        goal housing.eligible, eligible
        rule: if housing.eligible and not second.eligible then eligible
        rule cap overrides housing.main: if housing.rent > 5000 then not housing.eligible"""
    kb = parse(text)
    decision = kb.decide({"wage": 1, "housing.rent": 900, "second.rent": 1})
    assert dict(decision) == {"housing.eligible": True, "eligible": True} and decision["housing.band"] == "high"
    assert decision.session().query("housing.kind(flat, share)").status == "true"
    assert "rule housing.main applies" in str(decision.explain("housing.eligible"))
    assert kb.decide({"wage": 1, "housing.rent": 9000})["housing.eligible"] is False
    assert all(result.passed for result in askwhy.run_tests(kb).results)
    assert "housing.eligible and not second.eligible" in askwhy.format_text(text)
    assert askwhy.format_text(HOUSING).count("private ") == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('import "housing.kb" as h rule: if h.low then p', "h.low is private to housing.kb"),
        ('import "housing.kb" as h rule: if eligible then p', "nothing defines eligible"),
        ("private ask age: integer", "a question cannot be private"),
    ],
)
def test_mistakes(parse, text, message):
    with pytest.raises(askwhy.LoadError, match=message):
        parse(text)


@pytest.mark.parametrize("then", ["then ", ""])
def test_a_tables_file_is_read_by_the_types_of_its_own_namespace(tmp_path, then):
    (tmp_path / "fee.csv").write_text(f"size,code,{then}fee\n1-3,250.00,5\n")
    (tmp_path / "fees.kb").write_text(
        'ask size: integer ask code: text value fee: number default 0 table fee from "fee.csv"'
    )
    kb = askwhy.parse('import "fees.kb" as a ask code: number goal a.fee', folder=tmp_path)
    assert [kb.decide({"a.size": size, "a.code": "250.00"})["a.fee"] for size in (2, -2)] == [5, 0]


@pytest.mark.parametrize("heading", ["low", "Low"])
def test_a_tables_file_cannot_read_another_files_private_name(parse, tmp_path, heading):
    (tmp_path / "fee.csv").write_text(f"{heading},then fee\nyes,5\n")
    with pytest.raises(askwhy.LoadError, match=f"nothing defines {heading}"):
        parse('import "school.kb" table fees from "fee.csv"')
    (tmp_path / "fee.csv").write_text(f"s.{heading},then fee\nyes,5\n")
    with pytest.raises(askwhy.LoadError, match=r"s\.low is private to school\.kb"):
        parse('import "school.kb" as s table fees from "fee.csv"')


def test_a_tables_file_may_use_another_files_private_word(parse, tmp_path):
    (tmp_path / "level.csv").write_text("wage,then level,then low\n< 9000,low,yes\n")
    decision = parse('import "school.kb" table levels from "level.csv"').decide({"wage": 7000})
    assert (decision["level"], decision["low"], decision["school_aid"]) == ("low", True, False)


@pytest.mark.parametrize(("heading", "name"), [("fee", "fee"), ("Fee", "Fee"), ("late fee", "late_fee")])
def test_what_a_tables_file_concludes_gets_the_prefix(parse, tmp_path, heading, name):
    (tmp_path / "fee.csv").write_text(f"size,then {heading},then Shared\n> 0,5,1\n<= 0,6,1\n")
    (tmp_path / "fees.kb").write_text(f'ask size: integer table fees from "fee.csv" rule: then twice = 2 * {name}')
    kb = parse('import "fees.kb" as a import "fees.kb" as b value shared rule: then fee = 7')
    decision = kb.decide({"a.size": 1, "b.size": 0})
    assert [decision[each] for each in (f"a.{name}", f"b.{name}", "a.twice", "fee", "shared")] == [5, 6, 10, 7, 1]
