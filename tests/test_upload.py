from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentlib.documents.folders import MAX_FILE_BYTES
from agentlib.runtime.paths import data
from agentlib.views.upload import Upload

NORTH, SOUTH = ("North.txt", b"Total: $960"), ("South.txt", b"Total: $840")


def everything(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def test_the_sample_stands_in_until_there_are_files_and_they_outlive_the_widget():
    upload = Upload("mine", sample=data("quotes"))
    assert upload.folder == data("quotes")
    assert "sample" in upload.static()
    upload.add([NORTH, SOUTH, (".DS_Store", b"x")])
    again = Upload("mine", sample=data("quotes"))
    assert again.folder == Path("mine").resolve()
    assert again.names == ["North.txt", "South.txt"]
    assert "South is cheapest at $840." in again.static()


def test_a_file_never_pushes_out_another_of_its_name_and_set_aside_can_be_undone():
    upload = Upload("mine")
    for name, total in (("a.txt", b"1"), ("a.txt", b"2"), ("a.txt", b"2"), ("A.txt", b"3")):
        upload.add([(name, b"Total: $" + total)])
    assert upload.names == ["A (3).txt", "a (2).txt", "a.txt"]
    assert "at $1." in upload.findings.value
    upload.form.which.label = "a, in a.txt"
    upload.form.aside.click()
    assert "at $2." in upload.findings.value
    upload.form.which.label = "a, in a.txt"
    upload.form.undo.click()
    assert "at $1." in upload.findings.value


def test_the_likely_total_has_a_button_of_its_own():
    upload = Upload("mine")
    upload.add([NORTH, ("Oak.txt", b"Total: $900\nShipping: call us")])
    assert upload.form.agree.description == "$900 is right"
    upload.form.agree.click()
    assert "Oak is cheapest at $900." in upload.findings.value


def test_a_doubt_is_settled_in_the_form_and_a_slip_loses_nothing():
    upload = Upload("mine")
    upload.add([NORTH, ("RE.txt", b"Total: $900\nDelivery is <b>another</b> $95")])
    form = upload.form
    assert "&lt;b&gt;another" in form.lines.value
    assert (form.supplier.value, form.total.value) == ("RE", "")
    form.confirm.click()
    assert "Type the total first" in form.problem.value
    form.supplier.value, form.total.value = "Oak", "about 995"
    form.confirm.click()
    assert "one amount" in form.problem.value
    upload.add([("Elm.txt", b"Total: $2,000")])
    assert form.supplier.value == "Oak"
    assert "is cheapest" not in upload.findings.value
    form.total.value = "995"
    form.confirm.click()
    shown = Upload("mine").findings.value
    assert "North is cheapest at $960." in shown
    assert "total confirmed by you; named by you" in shown


@pytest.mark.parametrize(
    "name",
    ["../a.txt", "..\\a.txt", "in/a.txt", "C:a.txt", "..", "", "NUL.txt", "a\0", "a" * 300],
)
def test_a_name_that_is_not_plain_refuses_the_whole_batch(name):
    with pytest.raises(ValueError, match="not a plain file name"):
        Upload("deep/mine").add([NORTH, (name, b"Total: $1")])
    assert everything(".") == {}


@given(st.text("./\\:a ~\n", max_size=8))
def test_no_name_writes_outside_the_folder(name):
    with TemporaryDirectory() as place:
        home = Path(place, "one", "two", "three", "mine")
        with suppress(ValueError):
            Upload(home).add([(name, b"Total: $1")])
        assert {file.parent for file in everything(place)} <= {home}


def test_limits_are_refused_before_anything_is_saved(monkeypatch):
    upload = Upload("mine")
    with pytest.raises(ValueError, match=r"big\.pdf is over the limit of 10 MB"):
        upload.add([NORTH, ("big.pdf", bytes(MAX_FILE_BYTES + 1))])
    with pytest.raises(ValueError, match="Two files are named"):
        upload.add([NORTH, ("north.TXT", b"Total: $5")])
    monkeypatch.setattr("agentlib.views.upload.MAX_FILES", 1)
    with pytest.raises(ValueError, match="at most 1 files"):
        upload.add([NORTH, SOUTH])
    assert everything(".") == {}


def test_the_readers_errors_show_and_no_winner_does():
    upload = Upload("mine", sample=data("quotes"))
    upload.add([NORTH, ("R&D.txt", b"We will call you.")])
    assert "R&amp;D.txt" in upload.findings.value
    assert "is cheapest" not in upload.findings.value


def test_one_table_can_stand_for_the_folder():
    Path("all.csv").write_text("Supplier,Total\nEast,$5\nWest,$4\n", encoding="utf-8")
    assert "West is cheapest" in Upload("all.csv", sample=data("quotes")).static()
