"""`/docs`, in a real browser."""

import json


def test_a_newcomer_reads_what_a_field_means_and_tries_the_route(browser, port):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{port}/docs")
        form = page.locator("form", has_text="POST /v1/score")
        cells = form.locator("tr", has_text="results[].matches[].start").locator("td").all_inner_texts()
        assert cells[1:] == ["integer", "Where it begins in the text, in code points from 0.", "7"]
        page.fill("#key", "sesame")
        form.locator("button").click()
        status, reply = form.locator("pre:not(:empty)").text_content().split("\n")
    assert (status, json.loads(reply)["results"][0]["matches"][0]["start"]) == ("200", 7)
