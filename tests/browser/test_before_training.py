import pytest
from playwright.sync_api import expect

from benchmarks.driving import train

SPARSE = b"a,blank,b\n1.5,,7\n4,,2.5\n9,,3\n2,,8\n"


def test_a_dropped_file_is_shown_as_read_and_trains_untouched(user):
    lines = [f"k{i};{i % 7},5;{'NA' if i % 4 == 0 else i * i % 11}" for i in range(40)]
    user.drop("sales.csv", "\n".join(["id;price;stock", *lines]).encode())
    expect(user.page.get_by_role("region", name="The first rows")).to_contain_text("3,5")
    expect(user.page.locator(".notices")).to_contain_text("decimal")
    expect(user.page.locator(".columns tr", has_text="stock")).to_contain_text("25%")
    expect(user.page.get_by_role("img", name="Histogram of price")).to_be_visible()
    expect(user.field("Role of id")).to_have_value("id")
    train(user.page)
    user.button("Skip to the end").click()
    user.sees_clusters()
    expect(user.page.locator(".heading")).to_contain_text("trained on the CPU")


def test_edits_of_columns_reach_the_run(user, server, table):
    user.go(f"dataset/{server.upload(table)['id']}")
    user.field("Role of x0").select_option("ignored")
    user.field("Scaling of x1").select_option("range")
    user.field("Weight of x2").fill("2.5")
    train(user.page)
    run = server.wait({"id": user.run_id()})
    assert server.call("GET", f"/runs/{run['id']}/summary")["features"] == ["x1", "x2", "x3"]
    chosen = run["overrides"]["columns"]
    assert (chosen["x1"]["scaling"], chosen["x2"]["weight"]) == ("range", 2.5)


def test_a_refused_edit_is_explained_and_taken_back(user, server):
    user.refusals = ["status of 4"]
    user.go(f"dataset/{server.upload(SPARSE)['id']}")
    user.field("Role of blank").select_option("feature")
    expect(user.alert).to_contain_text("blank")
    expect(user.field("Role of blank")).to_have_value("ignored")
    user.field("Weight of a").fill("-1")
    user.button("Train the map").focus()
    expect(user.alert).to_contain_text("weight")
    expect(user.field("Weight of a")).to_have_value("1")


def test_a_role_goes_to_every_column_found(user, server, table):
    user.go(f"dataset/{server.upload(table)['id']}")
    user.field("Find a column").fill("X")
    user.field("Role of all 4").select_option("ignored")
    expect(user.page.locator(".heading")).to_contain_text("0 features")
    user.refusals = ["status of 4"]
    user.button("Train the map").click()
    expect(user.alert).to_contain_text("feature")


def test_a_guess_can_be_overruled(user, server):
    content = b"gene,a,b,c\ng1,1.5,2,7\ng2,4,5.5,6\ng3,9,7,8.5\ng4,3,7,1\ng5,2,2,7\n"
    user.go(f"dataset/{server.upload(content)['id']}")
    user.page.get_by_text("Reading options").click()
    user.field("Missing").fill("7; 99")
    user.page.keyboard.press("Tab")
    expect(user.page.locator(".columns tbody tr").nth(2)).to_contain_text("40%")
    user.button("Transpose").click()
    expect(user.page.locator(".heading")).to_contain_text("3 rows")
    expect(user.field("Role of g4")).to_have_value("feature")


def test_the_settings_are_the_servers(user, server, dataset):
    schema = server.call("GET", "/settings")
    user.go(f"dataset/{dataset['id']}")
    basic = [option["title"] for option in schema.values() if option["basic"]]
    expect(user.page.locator(".settings label:visible")).to_have_text(basic)
    user.page.get_by_text("More settings").click()
    for algorithm in schema["algorithm"]["enum"]:
        user.field("Algorithm").select_option(algorithm)
        offered = [option for option in schema.values() if algorithm in option["algorithms"]]
        offered.sort(key=lambda option: not option["basic"])
        hints = user.page.locator(".settings .field .hint")
        expect(hints).to_have_text([option["description"] for option in offered])


def test_a_setting_out_of_bounds_is_refused_and_nothing_is_lost(user, dataset):
    user.refusals = ["status of 4"]
    user.go(f"dataset/{dataset['id']}")
    user.field("Map columns").fill("7")
    user.field("Map rows").fill("0")
    user.page.keyboard.press("Enter")
    expect(user.alert).to_contain_text("rows")
    train(user.page, {"Map rows": 4})
    expect(user.page.locator(".heading")).to_contain_text("4×7 hexagons")


@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 8], ids=["empty", "binary"])
def test_a_bad_file_gets_the_servers_reason(user, server, content):
    user.refusals = ["status of 4"]
    user.drop("bad.csv", content)
    refusal = server.api.post("/datasets", files={"file": ("bad.csv", content)})
    expect(user.alert).to_have_text(refusal.json()["detail"])


def test_a_refused_file_is_read_again_with_options(user, table):
    user.refusals = ["status of 422"]
    refusal = {"status": 422, "json": {"detail": "Give the separator."}}
    user.page.route("**/api/datasets", lambda call: call.fulfill(**refusal), times=1)
    user.drop("pipes.csv", table.replace(b",", b"|"))
    user.page.get_by_text("Reading options").click()
    user.field("Separator").fill("|")
    user.page.keyboard.press("Enter")
    user.page.wait_for_url("**/#/dataset/*")
    user.page.get_by_text("Reading options").click()
    expect(user.field("Separator")).to_have_value("|")


@pytest.mark.parametrize("kind", ["run", "dataset"])
def test_an_unknown_id_gets_the_servers_reason(user, server, kind):
    user.refusals = ["status of 404"]
    user.go(f"{kind}/nothing")
    expect(user.alert).to_contain_text(server.api.get(f"/{kind}s/nothing").json()["detail"])


def test_the_page_says_while_the_server_warms_up(user):
    user.page.route("**/api/health", lambda call: call.fulfill(json={"ready": False}))
    user.page.reload()
    expect(user.page.get_by_text("Warming up")).to_be_visible()
    user.page.unroute("**/api/health")
    expect(user.page.get_by_text("Warming up")).to_be_hidden()
