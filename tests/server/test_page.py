"""The page in a real browser, served by the real command."""

import re
import shutil
from contextlib import ExitStack

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.scripted import ScriptedServer
from tests.server.serving import FOREVER, PATIENCE, PLOT, Client, obedient, serve_command, until

KEY = "a-key-for-tests"
QUIET = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


def reply_to(request):
    _, say, words = request["messages"][-1]["content"].partition("Say:")
    return words if say else obedient(request)


@pytest.fixture(scope="module")
def server():
    with (
        ScriptedServer(reply_to) as model,
        serve_command(
            "--base-url", model.url, "--sandbox", "docker", "--timeout", "600", "--encoding", "gbk", ABACIST_API_KEY=KEY
        ) as server,
    ):
        yield server


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE * 1000)
    chromium = shutil.which("chromium")
    assert chromium, "These tests need Debian's chromium."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(server, browser):
    """Opens the page as a new visitor, and checks afterwards that it asked for nothing from elsewhere."""
    requested, faults = [], []

    def open_page(width=1200):
        viewport, credentials = {"width": width, "height": 850}, {"username": "", "password": KEY}
        context = opened.enter_context(browser.new_context(viewport=viewport, http_credentials=credentials))
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
        page.on("requestfailed", lambda request: print(request.url, request.failure))  # Shown if the test fails.
        page.goto(server.url)
        return page

    with ExitStack() as opened:
        yield open_page
    assert [url for url in requested if not url.startswith((f"{server.url}/", "data:", "blob:"))] == []
    assert faults == []
    assert "Traceback" not in server.log()


def ask(page, question):
    expect(page.locator("#question .submit-button")).to_be_visible()
    page.locator("#question textarea").fill(question)
    page.locator("#question .submit-button").click()
    return page.locator("#messages")


def test_a_chat_with_an_upload_its_code_a_plot_and_a_download(visit, tmp_path):
    page = visit()
    (upload := tmp_path / "my data.csv").write_bytes("数\n20\n22\n".encode("gbk"))
    page.locator("#question input[type=file]").set_input_files(upload)
    expect(page.locator("#question .thumbnail-item")).to_be_visible()
    code = f"{PLOT}\ntotal = sum(df['数'])\nopen('sum.txt', 'w').write(str(total))\nprint(total)"
    messages = ask(page, f"Run: {code} # end")

    expect(messages.locator(".abacist-prose .katex")).to_contain_text("42")
    page.wait_for_function("document.querySelector('#messages img[src*=png]')?.naturalWidth > 100")
    expect(messages.get_by_role("button", name="Share")).to_have_count(0)
    expect(messages.locator(".abacist-python")).to_be_visible()
    assert messages.locator(".abacist-python").inner_text().strip() == code
    with page.expect_download() as download:
        messages.locator("a[download='sum.txt']").click()
    assert download.value.path().read_text() == "42"

    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    assert code in [cell.source for cell in nbformat.read(download.value.path(), 4).cells]


def test_examples_retry_and_edit(visit):
    page = visit()
    page.get_by_role("button", name="Check my working: 3").click()
    expect(page.locator("#messages li.wrong .katex")).to_contain_text("3x−2=12")
    expect(page.locator(".abacist-verdict.exact")).to_be_visible()
    values = page.locator(".abacist-verdict .value")
    ask(page, "Run: n = 10; print(n)")
    expect(page.locator(".abacist-verdict.unconfirmed .value")).to_have_text(["10"])
    ask(page, second := "Run: import random; n += 1; print(f'{n}.{random.randrange(10**9)}') # <b> & $a$")
    expect(values).to_have_text(["10", re.compile(r"^11\.")])

    first_try = values.last.inner_text()
    page.get_by_label("Retry").click()
    expect(values).to_have_text(["10", re.compile(rf"^(?!{first_try})11\.")])
    ask(page, "Run: n = 99; print(n)")
    expect(values).to_have_count(3)
    expect(page.locator("#question .submit-button")).to_be_visible()
    page.get_by_label("Edit").nth(2).click()
    expect(page.locator("#messages textarea")).to_have_value(second)
    page.locator("#messages textarea").fill("Run: print(n * 2)")
    page.locator("#messages").get_by_label("Submit").click()
    expect(values).to_have_text(["10", "20"])


def test_visitors_keep_their_own_variables(visit, server):
    first, second = visit(), visit()
    expect(ask(first, "Run: mine = 123; print('kept')").locator(".katex")).to_contain_text("kept")
    expect(ask(second, "Run: print('mine' in dir())").locator(".katex")).to_contain_text("False")
    expect(ask(first, "Run: print(mine + 1)").locator(".katex").nth(1)).to_contain_text("124")
    assert server.busy_containers() == 0

    first.get_by_label("Clear", exact=True).click()
    expect(first.locator(".katex")).to_have_count(0)
    expect(ask(first, "Run: print('mine' in dir())").locator(".katex")).to_contain_text("False")


def test_steps_are_streamed_and_stopping_or_leaving_frees_the_container(visit, server):
    page = visit()
    expect(ask(page, f"Run: {FOREVER}")).to_contain_text("I will compute it.")
    until(server.busy_containers)
    page.locator("#question .stop-button").click()
    expect(page.locator("#messages")).to_contain_text("Stopped.")
    assert server.busy_containers() == 0

    expect(ask(page, f"Run: {FOREVER}").get_by_text("Code", exact=True)).to_have_count(2)
    until(server.busy_containers)
    page.close()
    until(lambda: server.busy_containers() == 0)


def test_text_stays_text(visit):
    words = "<b>a</b> <img src=x> ![p](/p.png) $$<i>c</i>$$ costs $5 or $10, and 2*3*4 is \\boxed{yes}"
    messages = ask(visit(), f"Say: {words}")
    expect(messages.locator(".abacist-prose .katex")).to_have_count(2)
    for shown in (messages.locator(".abacist-typed"), messages.locator(".abacist-prose")):
        expect(shown).to_contain_text("<b>a</b> <img src=x> ![p](/p.png)")
        expect(shown).to_contain_text("costs $5 or $10, and 2*3*4 is")
        assert shown.locator("b, i, em, img, a").count() == 0


def test_the_solver_tab_on_a_phone(visit):
    page = visit(width=375)
    page.get_by_role("tab", name="Solver").click()
    page.get_by_role("button", name="x^2 - 5x + 6 = 0").click()
    expect(page.locator("#working .answer .katex")).to_contain_text(re.compile("x=2.*x=3"))
    expect(page.locator("#working li").first).to_contain_text(re.compile("[Ff]actor|formula|square|both sides"))
    expect(page.locator("img.sides")).to_have_attribute("alt", re.compile("Roots: 2, 3"))
    expect(page.locator(".tree g.chosen").nth(1)).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    page.get_by_role("button", name="factor 2x^3").click()
    expect(page.locator("#working .formula").first).to_contain_text("Factor")
    expect(page.locator("img.sides")).to_have_count(0)

    page.get_by_role("textbox", name="Problem").fill("x + = (")
    page.get_by_role("button", name="Solve", exact=True).click()
    expect(page.locator("#working .abacist-error")).to_be_visible()

    page.get_by_role("tab", name="Check my working").click()
    page.get_by_role("textbox", name="Your working").fill("2x + 6 = 10\n2x = 4\nx = 8")
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator("#checked .answer.wrong")).to_contain_text("Line 3")


def test_the_key_guards_the_page(server):
    with Client(server.url) as stranger:
        for method, path in [("GET", "/"), ("POST", "/gradio_api/queue/join"), ("POST", "/gradio_api/upload")]:
            assert stranger.request(method, path).status_code == 401
    assert KEY not in server.log()


def test_gradio_reads_no_path_and_fetches_no_address_for_a_caller(server, tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    [uploaded] = server.post("/gradio_api/upload", files={"files": ("a.txt", b"mine")}).json()
    assert server.get(f"/gradio_api/file={uploaded}").text == "mine"
    for path in (str(private), f"{uploaded}/../../../..{private}", f"{server.url}/healthz"):
        assert server.get(f"/gradio_api/file={path}".replace("..", "%2E%2E")).status_code == 404
        typed = {"text": "Say: hi", "files": [{"path": path, "meta": {"_type": "gradio.FileData"}}]}
        body = {"data": [typed], "fn_index": 0, "session_hash": "abc"}
        assert server.post("/gradio_api/queue/join", json=body).status_code == 403
    assert server.get(f"/gradio_api/proxy={server.url}").status_code == 404
    assert server.get("/exec").status_code == 405
    assert server.get("/nowhere").json()["error"]["code"] == "not_found"


def test_an_open_tab_does_not_hold_up_a_shutdown(server, visit):
    """The last test, since it ends the server."""
    expect(ask(visit(), "x + 1 = 3").locator(".answer")).to_contain_text("x=2")
    server.process.terminate()
    assert server.process.wait(PATIENCE) == 0
    assert "ERROR" not in server.log()
