"""The report in headless Chromium."""
import json
import os
import shutil
from pathlib import Path

import pytest
from support import needs, run, table

webdriver = pytest.importorskip("selenium.webdriver")
pytestmark = needs("chromium", "chromedriver")
ODD = "=<script>alert(`1`)<!-- \"'&amp; <img src=x>"


@pytest.fixture
def browser(monkeypatch):
    monkeypatch.setenv("no_proxy", "localhost,127.0.0.1")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


def find(where, selector):
    return where.find_element("css selector", selector)


def test_the_report_works_offline_and_keeps_text_as_text(browser):
    shutil.copytree("images", ODD)
    run(["ddsweep", "run", "ridge.ini", f"--data.source={ODD}", "--out", f"{ODD}.h5", "--measure.diagnostics=true",
         "--sweep.radius=0"])
    run("ddsweep run network.ini --measure.history=true --measure.predictions=9 --shard 0/2")
    run("ddsweep run network.ini --network.step=1e6 --out failed.h5", 1)
    run(["ddtool", "report", f"{ODD}.h5", "network.h5", "failed.h5", "--title", f"</script>{ODD}"])
    address = Path("report.html").resolve().as_uri()
    browser.get(address)

    assert find(browser, "h1").text == f"</script>{ODD}" and find(browser, "section + section h2").text == f"{ODD}.h5"
    assert f"data.source = {ODD}" in find(browser, "pre").get_attribute("textContent")
    assert not browser.find_elements("css selector", "img")
    for text in ("training diverged", "leave-one-out picks", "During training", "Predictions"):
        assert text in find(browser, "main").text

    assert find(browser, "h2").text == "All files"
    figure = find(browser, "section + section figure")
    shapes = {find(figure, "polyline").get_attribute("points")}
    for name, option in (("y", "[value=linear]"), ("x", "[value=log]"), ("metric", ":nth-child(2)")):
        find(figure, f"select[name={name}] option{option}").click()
        shapes.add(find(figure, "polyline").get_attribute("points"))
    assert len(shapes) == 4
    webdriver.ActionChains(browser).move_to_element(find(figure, ".chart circle")).perform()
    medians = table(["ddtool", "curves", f"{ODD}.h5", "--where", "width=5"]).train_mse_median
    assert any(find(browser, "#tip").text.startswith(f"training loss {value:.5g}\nwidth 5") for value in medians)

    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {"width": 360, "height": 700, "deviceScaleFactor": 2, "mobile": True})
    browser.refresh()
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360

    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent" and event["params"]["documentURL"] == address}
    assert requests - {"data:,"} == {address}
