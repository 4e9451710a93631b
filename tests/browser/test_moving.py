"""Back, Forward and Reload, and replies that are late or fail."""

import json

import pytest

from tests.browser.bases import EIGHT
from tests.browser.visitor import UNKNOWN, check_accessible, expect

FLIGHT = {
    "origin": "AMS",
    "destination": "BCN",
    "flight_date": "2026-05-04",
    "ticket": "public_fare",
    "trouble": "delay",
    "checked_in": True,
    "travelled": True,
    "departure_delay": 6,
    "arrival_delay": 6,
    "cause": "technical_fault",
    "overnight": False,
    "vulnerable": False,
    "fare": 100,
    "court": "Spain",
}


def finish(page, visitor):
    """Any further question is not known."""
    while True:
        page.wait_for_selector('body[aria-busy="false"]')
        if not page.locator("#asking").is_visible():
            return visitor.document.inner_text()
        visitor.press("I don’t know")


def test_an_open_outcome_lists_the_questions_still_needed(page, visitor):
    visitor.open("flight_rights", **FLIGHT | {"arrival_delay": UNKNOWN, "cause": UNKNOWN})
    needed = finish(page, visitor).partition("What we still need to know")[2]
    assert "How many hours late did you reach your destination?" in needed
    assert "What cause did the airline give?" in needed


def test_a_partial_list_shows_what_is_unsettled(page, visitor):
    visitor.open("flight_rights", **FLIGHT | {"overnight": UNKNOWN})
    outcome, _, needed = finish(page, visitor).partition("What we still need to know")
    assert "cannot decide yet whether you are owed a hotel" in outcome
    assert "Did you have to wait overnight?" in needed


def test_an_assumption_is_stated_with_the_outcome(visitor):
    visitor.open("shares", people=3)
    visitor.press("I don’t know")
    visitor.reads("Your share is 700")
    visitor.reads("Are you a member? We had no answer, so we assumed: yes.")


def test_quick_moves_with_replies_late_and_out_of_order_lose_nothing(page, visitor):
    visitor.open("eight")
    for name in EIGHT:
        visitor.chooses(name, "Yes")
    visitor.reads("You qualify")
    for name in EIGHT[:3:-1]:
        page.go_back()
        visitor.at(name)
    expect(visitor.field("Yes")).to_be_checked()
    held = []
    page.route("**/consult", lambda route: held.append(route))
    for _ in range(4):
        with page.expect_request("**/consult"):
            page.go_forward()
    page.wait_for_function("document.body.ariaBusy === 'true'")
    for route in reversed(held):
        with page.expect_event("requestfinished"):
            route.continue_()
    page.unroute("**/consult")
    visitor.reads("You qualify")
    expect(visitor.answers).to_have_count(8)
    page.reload()
    expect(visitor.answers).to_have_count(8)
    page.go_back()
    expect(visitor.answers).to_have_count(7)


@pytest.mark.parametrize("button", ["Continue", "I don’t know"])
def test_a_double_tap_gives_one_answer(page, visitor, button):
    visitor.open("eight", q1=True, q2=True, q3=True)
    for name in ("q3", "q2"):
        visitor.press("Back")
        visitor.at(name)
    # The next question is filled in too, so a tap on either button would answer it.
    visitor.field("Yes").dblclick()
    expect(visitor.answers).to_have_count(1)
    box = page.get_by_role("button", name=button).bounding_box()
    # A loaded machine must not let the moment pass between the taps.
    page.evaluate("() => { window.setTimeout = () => {}; }")
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    visitor.at("q3")
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    visitor.at("q3")
    expect(visitor.answers).to_have_count(2)


def test_a_reload_while_the_server_is_busy_keeps_the_answers(page, visitor):
    visitor.open("eight", q1=True, q2=True)
    visitor.at("q3")
    busy = {"error": {"code": "busy", "message": "too many requests", "hint": None}}
    page.route("**/consult", lambda route: route.fulfill(status=429, json=busy), times=2)
    for _ in range(2):
        page.reload()
        expect(page.locator("#trouble")).to_contain_text("The service is busy")
    check_accessible(page)
    visitor.press("Try again")
    visitor.at("q3")
    expect(visitor.answers).to_have_count(2)


def test_after_a_question_is_renamed_the_other_answers_stay(page, visitor):
    visitor.open("eight", q1=True, formerly_q2=True, q3=True)
    visitor.at("q2")
    expect(page.locator("#news")).to_contain_text("kept the answers that still fit")

    def renamed(route):
        route.continue_(post_data=route.request.post_data.replace('"q1"', '"formerly_q1"'))

    page.route("**/consult", renamed, times=2)
    visitor.chooses("q2", "Yes")
    visitor.chooses("q1", "Yes")
    visitor.at("q4")


def test_a_lost_connection_keeps_what_was_typed(page, visitor):
    visitor.open("shares")
    visitor.at("How many")
    page.route("**/consult", lambda route: route.abort(), times=1)
    page.route("**/notice", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1)
    visitor.types("How many", "3")
    expect(page.locator("#trouble")).to_contain_text("cannot reach the server")
    visitor.press("Try again")
    visitor.chooses("member", "Yes")
    expect(page.locator("#trouble")).to_contain_text("could not work this out")
    visitor.press("Try again")
    visitor.reads("Your share is 700")
    page.go_back()
    visitor.at("member")


def test_a_failing_rule_gets_an_apology_and_the_answer_can_be_changed(page, visitor):
    visitor.open("shares", member=True)
    visitor.types("How many", "0")
    expect(page.locator("#trouble")).to_contain_text("Sorry")
    assert not any(word in page.locator("main").inner_text() for word in ("rule", "split", "divi"))
    visitor.field("How many people share it?").fill("2")
    visitor.press("Continue")
    visitor.reads("Your share is 1,050")


def test_a_case_that_the_base_refuses_gets_the_reason_and_no_offer_to_try_again(page, visitor):
    visitor.open("parcel")
    visitor.types("What does it weigh", "31")
    expect(page.locator("#cause")).to_have_text("We carry nothing over 30 kg")
    expect(page.locator("#trouble")).not_to_contain_text("Sorry")
    expect(page.locator("#retry")).to_be_hidden()
    visitor.field("What does it weigh?").fill("30")
    visitor.press("Continue")
    visitor.reads("The price is 5")


def test_a_damaged_link_is_said_to_be_so(page, visitor):
    page.goto(f"/eight/#{json.dumps([{'name': 'q1'}])[:-2]}")
    visitor.at("q1")
    expect(page.locator("#news")).to_contain_text("could not be read")


def test_back_fills_in_the_earlier_answer_and_closes_the_report(page, visitor):
    visitor.open("shares", people=3, member=True)
    visitor.press("See the full report")
    visitor.reads("Decision report")
    check_accessible(page)
    page.go_back()
    visitor.reads("How we worked it out")
    expect(visitor.answers).to_have_count(2)
    visitor.press("Back")
    expect(visitor.field("Yes")).to_be_checked()
    visitor.press("Back")
    expect(visitor.field("How many people share it?")).to_have_value("3")
