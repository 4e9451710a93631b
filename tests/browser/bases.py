"""Small bases for the browser tests."""

from pathlib import Path

from tests.server.serving import EVERY_TYPE

EIGHT = [f"q{number}" for number in range(1, 9)]
DAN, RUTH = "דן", "רות"

BASES = {
    "types": EVERY_TYPE,
    "household": (Path(__file__).parents[1] / "entities" / "household.kb").read_text(encoding="utf-8"),
    "eight": "\n".join(f'ask {name} "Is {name} so?"' for name in EIGHT)
    + f'\nrelation ok "you qualify" goal ok rule: if {" and ".join(EIGHT)} then ok',
    "units": """currency USD
        ask sent: time "When?"  ask opens: time of day "From?"  ask pay: money per week from 0 "Pay?"
        ask rate: percent "Rate?"  ask state: one of [IL "Illinois", VA "Virginia"] "Where?"  ask miles_driven: number
        value summary = concat(sent, " ", opens, " ", pay * rate, " ", state, " ", miles_driven)  goal summary""",
    "shares": """ask people: integer "How many people share it?"  ask member "Are you a member?" default true
        value share "your share"  goal share  rule split: if people < 10 and member then share = 2100 / people""",
    "parcel": """ask weight: number "What does it weigh?"
        value price "the price" = (if weight <= 30 then 5 else refuse("we carry nothing over 30 kg"))  goal price""",
    "rent": """currency GBP  ask today: date "What is the date?"  as of today
        ask rent: money from 0 varies "What is your rent?"
        value rise: money "the rise" = rent - rent on 2026-01-01  goal rise""",
    "expenses": """currency GBP  entity person
        ask people: list of person "Who travelled?"
        relation travel_expense(who: person, kind: one of [train_fare, hotel], cost: money from 0)
          "{who} paid {cost} for a {kind}"
        value each: money "the cost for each" = sum(?cost for travel_expense(?who, ?kind, ?cost)) / length(people)
        goal each""",
    "income": """currency GBP  ask works "Do you have any income?"  ask lets "Do you let a room?"
        ask wages: money from 0 "Wages" default 0  ask tips: money from 0 "Tips" help "Before tax." default 0
        ask pension: money optional "Pension"  ask lodger: money "Rent from the room" default 0
        value income: money "your income" default 0  goal income
        rule: if works then income = wages + tips + (if pension = null then 0 else pension)
          + (if lets then lodger else 0)""",
    "family": """ask child: text "Who is the child?"  ask adult: text "Who is the adult?"
        ask parent(adult: text, child: text)  relation ok "they may travel"  goal ok
        rule: if adult != child and parent(adult, child) then ok""",
}
