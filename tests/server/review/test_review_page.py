import csv
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from linkwright.review import Review


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector("main[aria-busy=false]")


def click(page, name):
    page.get_by_role("button", name=name).click()
    page.wait_for_selector("main[aria-busy=false]")


def find(page, query):
    press(page, "f")
    page.keyboard.type(query)
    press(page, "Enter")


def on_show(page):
    """The ids of the source and of the candidate."""
    return tuple(page.locator(".side .eyebrow bdi").all_text_contents())


def exported(path):
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return list(csv.DictReader(lines, delimiter="\t"))


def test_a_killed_server_loses_nothing(tables, tmp_path, start, visit):
    output = tmp_path / "links.tsv"
    server = start(*tables, "-o", output)
    page = visit(server.address)
    status = page.locator("#status")

    find(page, "S04")
    accepted = on_show(page)
    press(page, "a")
    expect(status).to_contain_text("Saved. Accepted")
    find(page, "S05")
    unmatched = on_show(page)
    press(page, "n")
    find(page, "S02")
    press(page, "/")
    page.keyboard.type("jigsaw")
    press(page, "Enter")
    expect(page.locator(".side h3").last).to_have_text("BJ-650 jigsaw 650 watt")
    searched = on_show(page)
    press(page, "a")
    find(page, "S01")
    undone = on_show(page)
    press(page, "n", "u")
    assert on_show(page) == undone
    find(page, "S03")
    rejected = on_show(page)
    expect(page.locator(".badge")).to_have_text("linked")
    press(page, "r", "f", "Escape")
    expect(page.locator("#counts")).to_contain_text("4 decided")

    # The heartbeat is held back, so that it is the decision that meets the dead server.
    held = []
    page.route("**/api/run*", lambda route: held.append(route))
    server.stop(signal.SIGKILL)
    unsaved = on_show(page)
    press(page, "a")
    expect(status).to_contain_text("Not confirmed")
    assert on_show(page) == unsaved
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    for heartbeat in held:
        heartbeat.abort()
    page.unroute("**/api/run*")

    with Path(tables[0]).open("a") as shop:
        shop.write("S21,Lumeno Desk Lamp - LD8,Dimmable LED,$29.00\n")
    server = start(*tables, "-o", output, port=server.port)
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(status).to_contain_text("The server is back")
    expect(page.locator("#counts")).to_contain_text("4 decided")
    press(page, "l")
    expect(status).to_contain_text("Relinked")
    press(page, "e")
    expect(status).to_contain_text("Exported")

    links = {(r["source_id"], r["target_id"]): r["reviewed"] == "true" for r in exported(output)}
    assert {pair for pair, reviewed in links.items() if reviewed} == {accepted, searched}
    assert rejected not in links
    assert unmatched[0] not in {source for source, _ in links}
    assert {undone, ("S21", "7006")} <= links.keys()

    press(page, "t")
    page.get_by_label("Sample size").fill("4")
    press(page, "Enter")
    expect(page.locator("#audit")).to_contain_text("0 of 4 judged")
    press(page, "a", "r", "a", "a")
    expect(page.locator("#audit")).to_contain_text(
        "picked at random, and 3 were right. So with 95%"
    )

    assert server.stop(signal.SIGTERM) == 0
    assert sum(row["reviewed"] == "true" for row in exported(output)) == 5
    denied = exported(tmp_path / "links.rejected.tsv")
    assert {rejected, (unmatched[0], "")} <= {(r["source_id"], r["target_id"]) for r in denied}


def test_a_mention_shows_in_its_sentence_and_markup_stays_text(tmp_path, start, visit):
    markup = "<img src=x onerror=alert(1)>"
    sentence = f"😀 {markup} We flew to Paris in spring."
    (tmp_path / "trip.txt").write_text(sentence, "utf-8")
    (tmp_path / "places.csv").write_text(f"id,name,description\nK1,Paris,{markup}\nK2,Rome,city\n")
    inputs = tmp_path / "trip.txt", tmp_path / "places.csv", "--encoder", "none"
    server = start(*inputs, "--task", "el", "-o", tmp_path / "links.tsv")
    page = visit(server.address)

    expect(page.locator("blockquote")).to_have_text(sentence)
    expect(page.locator("blockquote mark")).to_have_text("Paris")
    expect(page.locator(".side").last).to_contain_text(markup)
    assert page.locator("img").count() == 0

    press(page, "?", "a")
    expect(page.get_by_role("dialog")).to_contain_text("Undo the last step")
    press(page, "Escape")
    expect(page.locator("#counts")).to_contain_text("0 decided")
    page.get_by_role("button", name="Accept A").click()
    expect(page.locator("#pair")).to_contain_text("Nothing is left to review")
    assert server.stop(signal.SIGINT) == 0
    assert [row["reviewed"] for row in exported(tmp_path / "links.tsv")] == ["true"]


@pytest.fixture
def review(tables, tmp_path):
    return Review(*tables, tmp_path / "review.sqlite", match="one-to-one")


def test_a_taken_target_and_an_accepted_link_are_asked_about(review, serve, visit):
    page = visit(serve(review))
    dialog = page.get_by_role("dialog")
    find(page, "kettle 1.7")
    press(page, "a", "n")
    expect(dialog).to_contain_text("This source has a confirmed link")
    click(page, "Keep it")
    expect(page.locator("#status")).to_contain_text("No other match")
    assert ("S01", "7005") in review.links().pairs()

    find(page, "S02")
    press(page, "/")
    page.keyboard.type("7005")
    press(page, "Enter")
    expect(page.locator(".side h3").last).to_contain_text("Kettle NK-170")
    assert on_show(page) == ("S02", "7005")
    expect(page.locator(".holders")).to_contain_text("NK170 (S01, confirmed)")
    press(page, "a")
    expect(dialog.get_by_role("button")).to_have_text(["Move it here", "Cancel"])
    press(page, "Escape")
    assert review.item("S02")["decision"] is None
    press(page, "a")
    click(page, "Move it here")
    expect(page.locator(".badge")).to_have_text("accepted")
    assert [s for s, t in review.links().pairs() if t == "7005"] == ["S02"]
    press(page, "u")
    assert [s for s, t in review.links().pairs() if t == "7005"] == ["S01"]


def test_a_fast_reviewer_loses_no_click_and_decides_nothing_unseen(review, serve, visit):
    page = visit(serve(review))
    no_match, first = page.get_by_role("button", name="No match"), on_show(page)
    no_match.hover()
    for count in 1, 2, 3:  # as the clicks of a quick hand are counted
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_selector("main[aria-busy=false]")
    press(page, "Space")
    assert review.progress()["no_match"] == 3

    held = []
    page.route("**/api/screen*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/screen*"):
        no_match.click()
    no_match.click()
    expect(page.get_by_role("alert")).to_contain_text("was not on show yet")
    page.keyboard.press("u")  # waits its turn
    held[0].continue_()
    expect(page.locator("#status")).to_contain_text("Undone: the last step")
    assert review.progress()["no_match"] == 3

    for _ in range(5):
        click(page, "Back")
    assert on_show(page)[0] == first[0]


def test_a_second_tab_follows_and_never_decides_on_an_old_view(review, serve, visit):
    address = serve(review)
    one, two = visit(address), visit(address)
    press(one, "n")
    expect(two.locator(".badge")).to_have_text("no match")
    expect(two.locator("#counts")).to_contain_text("1 decided")

    for tab in one, two:
        find(tab, "S04")
    two.route("**/api/run*", lambda _: None)
    two.wait_for_event("request")
    press(one, "a")
    press(two, "r")
    expect(two.get_by_role("alert")).to_contain_text("another tab changed this")
    assert review.item("S04")["decision"]["status"] == "accepted"


def test_accepting_many_listing_and_changing_a_decision(review, serve, visit):
    page = visit(serve(review))
    likely = sorted(link.source_id for link in review.links() if link.probability >= 0.9)
    assert "S04" in likely
    page.get_by_label("Least probability").fill("90")
    listed = page.locator("#queue li")
    expect(listed).to_have_count(len(likely))

    click(page, "Accept many")
    page.get_by_label("At least").fill("90")
    expect(page.get_by_role("dialog")).to_contain_text(f"{len(likely)} undecided links")
    click(page, "Accept them")
    expect(page.locator("#pair")).to_contain_text("No source fits")
    assert sorted(review.sources("accepted")) == likely

    page.get_by_label("Show").select_option("decided")
    expect(listed).to_have_count(len(likely))
    click(page, "4-Slice Toaster")
    press(page, "r")
    expect(listed.first).to_contain_text("4-Slice Toaster")
    expect(listed.first.get_by_role("img")).to_have_accessible_name("rejected")
    press(page, "u", "u")
    assert review.sources("decided") == []


def test_classes_can_be_judged_in_a_small_dark_window(tmp_path, serve, visit):
    for side in "ab":
        (tmp_path / f"{side}.obo").write_text(
            f"default-namespace: internal\n\n[Term]\nid: {side}:1\nname: bone\n\n"
            f'[Term]\nid: {side}:2\nname: kneecap\nsynonym: "patella" EXACT []\nis_a: {side}:1\n'
            f"namespace: internal\n\n[Term]\nid: {side}:3\nname: left kneecap\nis_a: {side}:2\n"
        )
    page = visit(serve(Review(tmp_path / "a.obo", tmp_path / "b.obo", tmp_path / "review.db")))
    page.set_viewport_size({"width": 800, "height": 600})
    page.emulate_media(color_scheme="dark")
    find(page, "patella")
    for side in page.locator(".side").all():
        expect(side.locator("dt")).to_have_text(["synonyms", "parents", "children"])
        expect(side.locator("dd")).to_have_text(["patella", "bone", "left kneecap"])
        expect(side).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Reject")).to_be_in_viewport(ratio=1)
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 26)")
    click(page, "List")
    expect(page.get_by_label("Find")).to_be_in_viewport()


def test_clusters_are_explained_split_merged_and_confirmed(root, tmp_path, start, visit):
    output, text = tmp_path / "clusters.tsv", (root / "examples/data/contacts.csv").read_bytes()
    (tmp_path / "a.csv").write_bytes(text.replace(b"Long Tarn", b"Eskerby"))  # beyond all doubt
    server = start(tmp_path / "a.csv", "-o", output)
    page = visit(server.address)
    rows, status = page.locator("#own-rows tr"), page.locator("#status")
    find(page, "brandvold")
    expect(rows).to_have_count(3)
    press(page, "x")
    expect(status).to_contain_text("First tick")
    for id_ in "38":
        page.get_by_label(f"Tick {id_}").click()
    expect(page.locator("#evidence")).to_contain_text("Why 3 and 8 are together")
    page.get_by_label("Tick 3").click()
    click(page, "Take out")
    expect(rows).to_have_count(2)
    press(page, "a")
    expect(page.locator(".badge")).to_have_text("confirmed")

    find(page, "solheim")
    press(page, "/")
    page.keyboard.type("thackeray")
    press(page, "Enter")
    expect(page.locator(".other")).to_contain_text("Margaret Thackeray")
    press(page, "m")
    expect(rows).to_have_count(2)

    assert server.stop(signal.SIGTERM) == 0
    written = {row["id"]: (row["cluster"], row["reviewed"]) for row in exported(output)}
    assert written["1"] == written["3"] != written["8"]
    assert written["11"] == written["13"]
    assert [written[id_][1] for id_ in ("1", "8", "11")] == ["true", "false", "true"]
