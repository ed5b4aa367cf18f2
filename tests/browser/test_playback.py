import io
import json
import re

import numpy as np
from playwright.sync_api import expect

from benchmarks.driving import train
from somscope.analysis.results import Array

LONG_RUN = {"algorithm": "online", "rows": 40, "cols": 40, "epochs": 10_000}
WATCH_CAPTIONS = """() => {
    window.captions = [];
    new MutationObserver(() => captions.push(document.querySelector("output")?.textContent))
        .observe(document.body, { subtree: true, childList: true, characterData: true });
}"""


def test_an_example_subdivides_and_its_download_is_the_last_frame(user, server):
    user.page.get_by_role("button", name="Iris").click()
    user.page.evaluate(WATCH_CAPTIONS)
    train(user.page, {"Algorithm": "log2", "Map rows": 17})
    expect(user.page.get_by_role("img", name="The net of nodes")).to_be_visible()
    levels = [f"{side}×{side}" for side in (2, 3, 5, 9, 17)]
    expect(user.panel.locator(".plot").first.locator(".annotation")).to_have_text(levels)
    user.sees_clusters()
    played = [caption.split()[0] for caption in user.page.evaluate("captions") if caption]
    assert list(dict.fromkeys(played)) == levels

    saved = np.load(io.BytesIO(user.download(user.button("Map"))), allow_pickle=False)
    last = server.messages({"id": user.run_id()})[-2]
    np.testing.assert_allclose(saved["weights"], Array(**last["weights"]).numpy(), rtol=1e-6)


def test_any_frame_can_be_read_and_a_reload_returns_to_it(user, server, run):
    frame = server.messages(run)[9]
    user.field("Frame").fill("9")
    user.read("Feature", "x0")
    user.field("The feature shown").select_option("x3")
    expect(user.page).to_have_url(re.compile("frame=9.*feature=x3"))
    user.page.reload()
    expect(user.map).to_have_accessible_name(f"Map of {frame['rows']} × {frame['cols']} nodes: x3")
    least = float(user.page.locator(".legend .ticks span").first.inner_text())
    np.testing.assert_allclose(least, Array(**frame["weights"]).numpy()[..., 3].min(), rtol=0.01)


def test_pause_holds_a_frame_and_skip_goes_to_the_end(user, run):
    user.page.clock.install()
    user.page.clock.pause_at(2**32)
    user.button("Play the training").click()
    user.page.clock.run_for(1500)
    user.button("Pause").click()
    held = user.field("Frame").input_value()
    user.page.clock.run_for(1500)
    assert 0 < int(held) < run["epochs"] - 1
    expect(user.field("Frame")).to_have_value(held)
    user.page.clock.resume()
    user.button("Skip to the end").click()
    user.sees_clusters()


def test_new_nodes_grow_over_several_pictures(user, run):
    user.field("Frame").fill("0")
    expect(user.map).to_have_accessible_name(re.compile("2 × 2"))
    user.page.clock.install()
    user.page.clock.pause_at(2**32)
    user.field("Frame").fill(str(run["epochs"] - 2))
    pictures = []
    for _ in range(8):
        user.page.clock.run_for(100)
        pictures.append(user.map.locator("canvas").evaluate("canvas => canvas.toDataURL()"))
    assert len(set(pictures)) >= 4
    assert pictures[-1] == pictures[-2]


def test_a_dropped_socket_resumes_with_no_frame_lost_or_repeated(user, server, dataset):
    run = server.train(dataset)
    first, sockets = server.messages(run)[:5], []

    def serve(socket):
        sockets.append(socket)
        if len(sockets) > 1:
            socket.connect_to_server()
        else:
            for frame in first:
                socket.send(json.dumps(frame))

    user.page.route_web_socket("**/frames*", serve)
    user.page.reload()
    user.go(f"run/{run['id']}")
    expect(user.field("Frame")).to_have_attribute("max", "4")
    sockets[0].close()
    expect(user.page.get_by_text("The connection dropped")).to_be_visible()
    expect(user.page.get_by_text("The connection dropped")).to_be_hidden()
    expect(user.field("Frame")).to_have_attribute("max", str(run["epochs"] - 1))


def test_a_live_run_survives_a_reload_and_stop_keeps_its_map(user, server, dataset):
    run = server.start_run(dataset, **LONG_RUN)
    user.go(f"run/{run['id']}?play=1")
    expect(user.map).to_be_visible()
    user.page.reload()
    expect(user.map).to_have_accessible_name(re.compile("40 × 40"))
    user.button("Stop").click()
    expect(user.page.locator(".heading")).to_contain_text("stopped early")
    user.sees_clusters()
    assert server.wait(run)["epoch"] < LONG_RUN["epochs"]


def test_a_failed_run_says_why_and_offers_another_try(user, server, dataset):
    request = {"dataset_id": dataset["id"], "settings": {"rows": 2, "cols": 2}, "clusters": 99}
    run = server.wait(server.call("POST", "/runs", json=request))
    assert run["status"] == "failed"
    user.go(f"run/{run['id']}")
    expect(user.alert).to_have_text(run["detail"])
    expect(user.page.get_by_role("link", name="Train again")).to_be_visible()
