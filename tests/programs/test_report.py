"""The report in headless Chromium."""
import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from support import needs, run, table, wait_until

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
    options.add_argument("--window-size=1200,1600")
    options.add_experimental_option("prefs", {"download.default_directory": str(Path().resolve())})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


def find(where, selector):
    return where.find_element("css selector", selector)


def every(where, selector):
    return where.find_elements("css selector", selector)


def visit(browser, command):
    run(f"ddtool report {command} --out page.html")
    browser.get(Path("page.html").resolve().as_uri())
    return find(browser, "figure")


def choose(figure, name, text):
    next(option for option in every(figure, f"select[name={name}] option") if option.text == text).click()


def texts(where):
    return [node.text for node in every(where, ".chart text")]


def saved(figure, kind):
    path = Path(f"figure.{kind}")
    path.unlink(missing_ok=True)
    find(figure, f"button[name={kind}]").click()
    wait_until(lambda: path.exists() and path.stat().st_size > 0 and not list(Path().glob("*.crdownload")))
    return pd.read_csv(path) if kind == "csv" else ElementTree.parse(path)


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
    assert any(find(browser, "#tip").text.startswith(f"training loss {value:.6g}\nwidth 5") for value in medians)

    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {"width": 360, "height": 700, "deviceScaleFactor": 2, "mobile": True})
    browser.refresh()
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360

    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent" and event["params"]["documentURL"] == address}
    assert requests - {"data:,"} == {address}


def test_any_axis_goes_along_x_or_upwards_and_the_saved_numbers_are_those_of_curves(browser):
    run("ddsweep run ridge.ini")
    figure = visit(browser, "ridge.h5")
    assert [option.text for option in every(figure, "select[name=along] option")] == [
        "width", "penalty λ", "radius R", "width / threshold", "parameters"]
    choose(figure, "along", "penalty λ")
    choose(figure, "curves", "radius R")
    assert len(every(figure, ".chart")) == 7 and {"penalty λ", "width = 160"} <= set(texts(figure))
    numbers = saved(figure, "csv").assign(width=lambda rows: rows.panel.str[8:].astype(int))
    expected = table("ddtool curves ridge.h5").sort_values(["width", "radius", "penalty"])
    np.testing.assert_allclose(
        numbers[["width", "radius R", "penalty λ", "median", "band_low", "band_high", "seeds"]],
        expected[["width", "radius", "penalty", "test_mse_median", "test_mse_q25", "test_mse_q75", "count"]], rtol=1e-5)

    choose(figure, "along", "width")
    choose(figure, "curves", "penalty λ")
    choose(figure, "kind", "heat map")
    assert len(every(figure, ".cell")) == 42 and len(every(figure, ".marker")) == 2
    words = {node.text for node in saved(figure, "svg").iter() if node.tag.endswith("}text")}
    assert {"penalty λ", "test loss", "threshold", "radius R = 100", "Median of 3 seeds."} <= words
    assert browser.get_log("browser") == []


def test_curves_are_hidden_and_zoomed_and_back_brings_the_same_page(browser):
    run("ddsweep run ridge.ini --sweep.radius=0")
    figure = visit(browser, "ridge.h5")
    find(figure, ".legend button").click()
    assert len(every(figure, "polyline")) == 2 and set(saved(figure, "csv")["penalty λ"]) == {1e-8, 1}
    left, right = (every(figure, ".chart circle")[i] for i in (1, 5))
    (webdriver.ActionChains(browser).move_to_element_with_offset(left, 5, 0).click_and_hold()
     .move_by_offset(right.location["x"] - left.location["x"] - 10, 0).release().perform())
    assert set(saved(figure, "csv").width) == {39, 40, 41}
    choose(figure, "metric", "weight norm")

    browser.get("about:blank")
    browser.back()
    for _ in range(2):
        figure = find(browser, "figure")
        assert find(figure, "select[name=metric] option:checked").text == "weight norm" in texts(figure)
        assert len(saved(figure, "csv")) == 6
        browser.refresh()
    figure = find(browser, "figure")
    find(figure, "button[name=reset]").click()
    assert len(saved(figure, "csv")) == 21
    find(figure, "button[name=in]").click()
    assert len(saved(figure, "csv")) < 21


def test_values_are_read_by_keyboard_and_by_touch(browser):
    run("ddsweep run ridge.ini --sweep.radius=0")
    figure, keys = visit(browser, "ridge.h5"), webdriver.Keys
    medians = table("ddtool curves ridge.h5").set_index(["width", "penalty"]).test_mse_median
    find(figure, ".chart").send_keys(keys.RIGHT, keys.RIGHT, keys.UP, keys.UP)
    assert find(browser, "#tip").text.startswith(f"test loss {medians[20, 1]:.6g}\nwidth 20\npenalty λ 1\n")
    browser.switch_to.active_element.send_keys(keys.END)
    assert "width 160" in find(browser, "#tip").text
    browser.switch_to.active_element.send_keys("+")
    assert 5 not in set(saved(figure, "csv").width)

    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})
    find(figure, "button[name=reset]").click()
    spot = browser.execute_script("return arguments[0].getBoundingClientRect()", every(figure, ".chart circle")[3])
    for kind, points in (("touchStart", [{"x": spot["x"] + 2, "y": spot["y"] + 2}]), ("touchEnd", [])):
        browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert "\nwidth 40\n" in find(browser, "#tip").text


def test_the_report_describes_what_it_draws(browser):
    for shard in range(2):
        run(f"ddsweep run ridge.ini --shard {shard}/2 --out part{shard}.h5")
    visit(browser, "part0.h5 part1.h5")
    assert [node.text for node in every(browser, "h2")] == ["part0.h5, part1.h5"]
    assert "126 of 126 cells done" in find(browser, "section").text

    for folder, job in (("a", "ridge.ini"), ("a", "ridge.ini --sweep.width=7 --sweep.seed=9"),
                        ("b", "network.ini --measure.history=true")):
        os.makedirs(folder, exist_ok=True)
        run(f"ddsweep run {job} --out {folder}/results.h5")
    visit(browser, "a/results.h5 b/results.h5")
    ridge, network = every(browser, "section")[-2:]
    assert ridge.text.startswith("a/results.h5\nridge on images: 132 of 132 cells") and network.text.startswith("b/results.h5")
    assert "sweep.seed = 0, 1, 2, 9" in find(ridge, "pre").get_attribute("textContent")
    assert "anchor near the origin" in ridge.text and "anchor near the origin" not in network.text

    figure = visit(browser, "a/results.h5 --where penalty=1 --where seed=0..1")
    assert "28 of 28 selected cells" in find(browser, "section").text
    assert "where penalty=1 and seed=0..1" in find(figure, "figcaption").text
    figure = visit(browser, "b/results.h5 --where epoch=2")
    numbers = table("ddtool curves b/results.h5 --where epoch=2").test_mse_median
    np.testing.assert_allclose(sorted(saved(figure, "csv")["median"]), sorted(numbers), rtol=1e-5)


def test_failures_and_dead_networks_are_marked_and_a_log_scale_has_no_plateau(browser):
    run("ddsweep run network.ini --sweep.switch_point=0 --network.step=0.01,1e6 --network.init_scale=0,1", 1)
    figure = visit(browser, "network.h5")
    assert every(figure, ".chart .failure") and every(figure, ".chart .caveat")
    assert "failed seeds" in find(figure, ".legend").text and "every unit is dead" in find(figure, ".legend").text

    run("ddsweep run ridge.ini --sweep.radius=0 --sweep.penalty=1e-8")
    figure = visit(browser, "ridge.h5")
    choose(figure, "metric", "training loss")
    choose(figure, "y", "logarithmic")
    heights = [float(point.split(",")[1]) for point in find(figure, "polyline").get_attribute("points").split()]
    assert min(heights[-2:]) > find(figure, ".chart").size["height"]


def test_an_infinite_width_is_a_level_line(browser):
    run("ddsweep run ridge.ini --sweep.width=5,20,90,inf --sweep.penalty=1e-8 --sweep.radius=0")
    level = saved(visit(browser, "ridge.h5"), "csv").query("metric == 'test loss at infinite width'")
    expected = table("ddtool curves ridge.h5 --where width=inf").test_mse_median[0]
    assert list(level.width) == [5, 90] and list(level["median"]) == pytest.approx([expected] * 2, 1e-5)
