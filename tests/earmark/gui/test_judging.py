import mutagen
import pytest
from mutagen.flac import Picture
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication


def accepted(library):
    return [sorted(tag.name for tag in track.accepted) for track in library.tracks()]


def test_a_track_shows_its_scores_thresholds_and_main_genre(person):
    rows = person.tag_rows()
    assert (person.pane.title.text(), person.pane.byline.text()) == ("Alpha", "Zed · Blue")
    assert rows["Jazz"].accessibleName() == "Jazz: suggested. It scores 90%, and is suggested from 50%."
    assert rows["Rock"].accessibleName().startswith("Rock: not suggested. It scores 30%")
    assert person.pane.main_genre.shares[:2] == [("Jazz", 0.5), ("Rock", 0.125)]
    assert "Pop" not in rows
    person.click(person.pane.sections[0].more)
    assert "Pop" in person.tag_rows()


def test_the_cover_is_shown(music, fill, open_window):
    image, buffer, picture = QImage(200, 100, QImage.Format.Format_RGB32), QBuffer(), Picture()
    image.fill(QColor("#ff0000"))
    image.save(buffer, "PNG")
    picture.data = buffer.data().data()
    file = mutagen.File(music / "blue/1.flac")
    file.add_picture(picture)
    file.save()
    fill(music)
    shown = open_window().pane.cover.pixmap().toImage()
    assert (shown.size().toTuple(), shown.pixelColor(5, 5).name()) == ((60, 30), "#ff0000")


def test_clicks_accept_reject_and_take_back(person):
    person.click(person.tag_rows()["Jazz"].accept)
    person.click(person.tag_rows()["Calm"].reject)
    person.click(person.tag_rows()["Happy"])
    assert person.column("Genre")[0] == "Jazz (accepted)"
    assert person.column("Mood")[0] == "Happy (accepted), Calm (rejected)"
    person.click(person.tag_rows()["Calm"].reject)
    assert person.column("Mood")[0] == "Happy (accepted), Calm (suggested)"


def test_a_value_in_the_file_is_removed_by_its_own_button(person):
    person.click_row(2)
    assert person.tag_rows()["Pop"].reject.accessibleName().startswith("Remove Pop from the file")
    person.click(person.tag_rows()["Pop"].reject)
    assert person.column("Genre")[2] == "Pop (to be removed), Rock (suggested)"


def test_keys_review_a_queue_faster_than_the_window_can_show_it(person, library):
    person.click_entry("To review")
    person.press("Alt+2", "A", "1", "3", "3", "R", "A", wait=False)
    person.rest()
    assert accepted(library) == [["Jazz", "Piano"], ["Jazz"], ["Happy", "Rock"], []]
    assert person.column("Title") == ["loud/4.flac"]
    assert person.pane.title.text() == "4.flac"


def test_undo_goes_back_to_the_track_and_redo_decides_again(person, library):
    person.click_entry("To review")
    person.press("A", "A", "9")
    assert person.menus.undo.text() == "&Undo Accept All"
    person.press("Ctrl+Z")
    assert accepted(library) == [["Calm", "Jazz", "Piano"], [], [], []]
    assert person.pane.title.text() == "Bravo"
    person.press("Ctrl+Shift+Z")
    assert accepted(library)[1] == ["Happy", "Jazz", "Piano"]
    person.press("C", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z", wait=False)
    person.rest()
    assert accepted(library) == [[], [], [], []]


def test_rejecting_never_takes_a_value_out_of_a_file(music, fill, open_window):
    file = mutagen.File(music / "blue/1.flac")
    file["genre"] = "Jazz"
    file.save()
    fill(music)
    person = open_window()
    person.press("Alt+1", "R", "P", "L")
    for state in ("rejected", "suggested"):
        person.click(person.tag_rows()["Jazz"].reject)
        assert person.column("Genre")[:2] == ["Jazz (in the file)", f"Jazz ({state})"]
    assert person.count("Ready to write") == 0


def test_next_and_previous_move_through_the_tracks(person):
    person.press("N", "N", "P")
    assert person.pane.title.text() == "Bravo"


def test_typing_adds_a_known_tag_or_a_new_one(person):
    person.press("T")
    person.type("fem")
    person.press("Return", "T")
    person.type("Peak Time")
    person.press("Down", "Return")
    assert person.column("Instrument")[0] == "Female Vocals (accepted), Piano (suggested)"
    assert person.column("Mood")[0] == "Peak Time (accepted), Calm (suggested)"
    assert person.table.hasFocus()


def test_a_name_that_cannot_be_written_is_refused_in_a_sentence(person, library):
    person.press("T")
    person.type("a;b")
    person.press("Return")
    assert ";" in person.notice
    assert accepted(library)[0] == []
    assert not person.menus.undo.isEnabled()


def test_an_album_shows_what_it_agrees_on_and_takes_one_decision(person, library):
    person.press("L")
    rows = person.tag_rows()
    assert person.pane.title.text() == "2 tracks"
    assert {name: row.row.figure for name, row in rows.items()} == {
        "Jazz": "all",
        "Happy": "1",
        "Calm": "1",
        "Piano": "all",
    }
    person.click(rows["Calm"].accept)
    assert accepted(library) == [["Calm"], ["Calm"], [], []]
    assert list(person.tag_rows()) == list(rows)


def test_a_tags_menu_removes_it_from_a_mixed_selection(person):
    person.click_row(2, Qt.KeyboardModifier.ControlModifier)
    row = person.tag_rows()["Pop"]
    QApplication.sendEvent(row, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, row.pos(), row.pos()))
    person.pick("Remove from Files")
    assert person.column("Genre")[2].startswith("Pop (to be removed)")


def test_accepting_by_confidence_shows_its_count_first(person, library):
    person.press("Ctrl+A", "A")
    dialog = person.dialog
    assert dialog.total.text() == "10 suggestions on 4 tracks"
    dialog.above.setValue(84)
    person.rest()
    assert dialog.total.text() == "4 suggestions on 3 tracks"
    person.click(dialog.add)
    assert dialog.total.text() == "5 suggestions on 4 tracks"
    assert accepted(library) == [[], [], [], []]
    person.answer("Accept")
    assert accepted(library) == [["Jazz"], ["Happy", "Piano"], ["Rock"], ["Female Vocals"]]
    assert person.notice.startswith("Accepted 5 tags on 4 tracks.")


def test_strictness_takes_effect_without_analysing(person, library):
    person.choose(person.menus.strictness)
    person.window.strictness.sliders["genre"].setValue(10)
    person.until(lambda: person.column("Genre")[1] == "")
    person.rest()
    assert person.tag_rows()["Jazz"].row.threshold == pytest.approx(0.8)
    assert library.counts().pending == 0


def test_a_tag_is_hidden_and_shown_again(person):
    person.entry_menu("Calm", "Never Suggest This")
    assert person.column("Mood")[0] == ""
    person.choose(person.menus.tags)
    person.dialog.filter.setText("calm")
    person.dialog.table.selectRow(0)
    person.answer("Show")
    assert person.column("Mood")[0] == "Calm (suggested)"


def test_a_tag_is_renamed_for_the_whole_library(person):
    person.entry_menu("Calm", "Rename Everywhere…")
    person.type("Chill")
    person.press("Return")
    assert person.column("Mood")[::3] == ["Chill (suggested)"] * 2
    assert person.count("Chill") == 2
